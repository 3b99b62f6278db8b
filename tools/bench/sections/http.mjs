import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { byMessage, ROUTE_NUMBERS, ROWS } from "../programs/http/data.mjs";
import { quilloSource } from "../programs/http/quillo.mjs";
import Database from "../support/better-sqlite.mjs";
import { bundled, testSupport } from "../support/bundled.mjs";
import { compareUnderLoad, loadRow, prepare, startQuillo, startServer } from "../support/load.mjs";
import { temporaryFolder } from "../support/temporary-folder.mjs";

const programFile = (name) => new URL(`../programs/http/${name}`, import.meta.url);

const STARTERS = {
  Quillo: (env) => startQuillo(quilloSource(env.MANY_ROUTES), { env }),
  Hono: async (env) =>
    startServer([await bundled(programFile("hono.jsx"), { jsx: "automatic", jsxImportSource: "hono/jsx" })], { env }),
  "node:http": () => startServer([fileURLToPath(programFile("bare.mjs"))]),
};

const escaped = (text) =>
  text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;")
    .replaceAll("'", "&#39;");

function page(title, rows) {
  const cells = rows.map(({ id, message }) => `<tr><td>${id}</td><td>${escaped(message)}</td></tr>`).join("");
  return `<html lang="en"><head><title>${title}</title></head><body><table>${cells}</table></body></html>`;
}

/** `exchanges` are `[path, body]`. `targets` gives each peer, and the ratio to reach against it. */
async function race(work, exchanges, targets, { env = {}, count } = {}) {
  const contenders = {};
  try {
    for (const name of ["Quillo", ...Object.keys(targets)]) {
      const server = await STARTERS[name](env);
      contenders[name] = { server };
      // On a real site someone has signed out, so Quillo has ended sessions to look through.
      if (env.DATABASE) await fetch(`${server.url}/visit`, { method: "POST" });
      const signIn = env.DATABASE && (await fetch(`${server.url}/login`, { method: "POST" }));
      const headers = signIn ? { cookie: signIn.headers.get("set-cookie").split(";")[0] } : {};
      const requests = exchanges.map(([path]) => prepare("GET", path, headers));
      contenders[name].work = async (ask, index) => {
        const { body } = await ask(requests[index % requests.length]);
        assert.equal(body.replace("<!doctype html>", ""), exchanges[index % requests.length][1]);
      };
    }
    const results = await compareUnderLoad(contenders, { count });
    return Object.entries(targets).map(([peer, atLeast]) => loadRow(work, results, peer, atLeast));
  } finally {
    await Promise.all(Object.values(contenders).map(({ server }) => server.stop()));
  }
}

const NOTES_SQL = `create table notes (id integer primary key, owner text not null, message text not null);
  create index notes_by_owner on notes (owner, id);
  insert into notes values ${ROWS.map(({ id, message }) => `(${id}, '${id % 2 ? "mia" : "ravi"}', '${message.replaceAll("'", "''")}')`)}`;

function signedInPage(engine, database) {
  const body = page(
    "mia",
    ROWS.filter(({ id }) => id % 2),
  );
  return race(
    `a signed-in page from ${engine}`,
    [["/notes", body]],
    { Hono: 1.5 },
    { env: { DATABASE: database }, count: 8000 },
  );
}

async function onSqlite() {
  const path = join(temporaryFolder(), "notes.db");
  new Database(path).exec(`pragma journal_mode = wal; ${NOTES_SQL}`).close();
  return signedInPage("SQLite", path);
}

async function onPostgres() {
  const { startPostgres, postgresRows } = await testSupport("postgres");
  const postgres = await startPostgres();
  try {
    const url = await postgres.newDatabase();
    await postgresRows(url, NOTES_SQL);
    return await signedInPage("PostgreSQL", url);
  } finally {
    await postgres.close();
  }
}

const THINGS = ROUTE_NUMBERS.map((kind) => [`/api/things${kind}/${kind * 7}`, JSON.stringify({ kind, id: kind * 7 })]);
const NEAR_THE_FLOOR = { Hono: 0.85, "node:http": 0.8 };

const RACES = {
  json: () => race("small JSON", [["/json", '{"message":"Hello, World!","n":1}']], NEAR_THE_FLOOR, { count: 40_000 }),
  routes: () =>
    race("small JSON among 500 routes", THINGS, NEAR_THE_FLOOR, { env: { MANY_ROUTES: "1" }, count: 40_000 }),
  rows: () =>
    race("a page of 40 escaped rows", [["/rows", page("Rows", ROWS.toSorted(byMessage))]], {
      Hono: 2,
      "node:http": 0.85,
    }),
  sqlite: onSqlite,
  postgres: onPostgres,
};

export default async function measure() {
  const rows = [];
  for (const run of Object.values(RACES)) rows.push(...(await run()));
  return rows;
}
