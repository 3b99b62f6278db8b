import { NOTES_QUERY, ROUTE_NUMBERS, ROWS } from "./data.mjs";

export const quilloSource = (manyRoutes) => `
let rows = ${JSON.stringify(ROWS)}
if env("DATABASE") { db.open(env("DATABASE"))? }

view Page(title, items) = <html lang="en"><head><title>{title}</title></head><body><table>
  {for row in items => <tr><td>{row.id}</td><td>{row.message}</td></tr>}
</table></body></html>

route GET /json = { message: "Hello, World!", n: 1 }

route GET /rows = <Page title="Rows" items={sort_by(rows, (row) => row.message)} />

route POST /visit {
  set_session({ user: "ravi" })
  end_session()
}

route POST /login {
  set_session({ user: "mia" })
  "welcome"
}

route GET /notes {
  let user = session().user ?? reply 401
  <Page title={user} items={db.query("${NOTES_QUERY}", user)?} />
}

${manyRoutes ? ROUTE_NUMBERS.map((n) => `route GET /api/things${n}/:id(int) = { kind: ${n}, id }`).join("\n") : ""}
`;
