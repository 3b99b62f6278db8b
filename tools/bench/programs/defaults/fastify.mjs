import Fastify from "fastify";
import pg from "pg";
import Sqlite from "../../support/better-sqlite.mjs";
import { SQL } from "./sql.mjs";

const { DATABASE } = process.env;

function onSqlite() {
  const database = new Sqlite(DATABASE);
  // As durable as Quillo: an answered write is on the disk.
  database.exec("pragma journal_mode = wal; pragma synchronous = full; pragma fullfsync = on");
  const [one, many, add, slow] = [SQL.one, SQL.many, SQL.add, SQL.slow].map((sql) => database.prepare(sql));
  return {
    one: (id) => one.get(id),
    many: () => many.all(),
    add: (text) => add.run(text).changes,
    slow: (bound) => slow.get(bound),
  };
}

function onPostgres() {
  const pool = new pg.Pool({ connectionString: DATABASE });
  const run = (name, ...values) => pool.query({ name, text: SQL[name].replace("?", "$1"), values });
  return {
    one: async (id) => (await run("one", id)).rows[0],
    many: async () => (await run("many")).rows,
    add: async (text) => (await run("add", text)).rowCount,
    slow: async (bound) => (await run("slow", bound)).rows[0],
  };
}

const store = DATABASE.startsWith("postgres") ? onPostgres() : onSqlite();
const app = Fastify({ logger: true });
app.get("/parts/:id", async ({ params }) => store.one(Number(params.id)));
app.get("/parts", async () => store.many());
app.post("/notes", async ({ body }) => ({ added: await store.add(body.text) }));
app.get("/slow/:bound", async ({ params }) => store.slow(Number(params.bound)));
console.log(`listening on ${await app.listen({ port: 0, host: "127.0.0.1" })}`);
