import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { getSignedCookie, setSignedCookie } from "hono/cookie";
import pg from "pg";
import Database from "../../support/better-sqlite.mjs";
import { byMessage, NOTES_QUERY, ROUTE_NUMBERS, ROWS } from "./data.mjs";

const { DATABASE, MANY_ROUTES } = process.env;
const SECRET = "only-for-the-benchmark-0123456789abcdef";

function notesReader() {
  if (!DATABASE.startsWith("postgres")) {
    const statement = new Database(DATABASE).prepare(NOTES_QUERY);
    return (user) => statement.all(user);
  }
  const pool = new pg.Pool({ connectionString: DATABASE, max: 8 });
  const text = NOTES_QUERY.replace("?", () => "$1");
  return async (user) => (await pool.query(text, [user])).rows;
}

const notesOf = DATABASE && notesReader();

const Page = ({ title, items }) => (
  <html lang="en">
    <head>
      <title>{title}</title>
    </head>
    <body>
      <table>
        {items.map((row) => (
          <tr key={row.id}>
            <td>{row.id}</td>
            <td>{row.message}</td>
          </tr>
        ))}
      </table>
    </body>
  </html>
);

const app = new Hono();

app.get("/json", (c) => c.json({ message: "Hello, World!", n: 1 }));

app.get("/rows", (c) => c.html(<Page title="Rows" items={ROWS.toSorted(byMessage)} />));

app.post("/login", async (c) => {
  await setSignedCookie(c, "user", "mia", SECRET, { httpOnly: true, sameSite: "Lax" });
  return c.text("welcome");
});

app.get("/notes", async (c) => {
  const user = await getSignedCookie(c, SECRET, "user");
  return user ? c.html(<Page title={user} items={await notesOf(user)} />) : c.body(null, 401);
});

for (const kind of MANY_ROUTES ? ROUTE_NUMBERS : []) {
  app.get(`/api/things${kind}/:id{[0-9]+}`, (c) => c.json({ kind, id: Number(c.req.param("id")) }));
}

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) =>
  console.log(`listening on http://127.0.0.1:${port}`),
);
