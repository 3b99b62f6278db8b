import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { programCalls } from "../../runtime/db/calls.ts";
import { send, serve } from "../support/quillo.ts";
import { openSqlite } from "../support/sqlite.ts";
import { folderWith } from "../web/support.ts";
import { loaded } from "./loaded.ts";

const SCHEMA = `db.open("app.db")
  db.exec("create table if not exists t (n integer unique); create table if not exists other (n)")?
  db.exec("create table if not exists child (n integer references t (n) deferrable initially deferred)")?`;

/** Each call is a request of its own. */
async function opened() {
  const { program, folder } = await loaded(SCHEMA);
  const outside = openSqlite(join(folder, "app.db"));
  onTestFinished(() => void outside.close());
  const calls: any = programCalls;
  return {
    program,
    calls,
    exec: (sql: string) => calls.exec(program.newContext(), sql),
    query: (sql: string) => calls.query(program.newContext(), sql),
    committed: () => outside.prepare("select n from t order by n").pluck().all(),
    /** Each commit adds at least one page to the write-ahead log. */
    pagesLogged: () => (outside.pragma("wal_checkpoint(passive)") as any)[0].log,
  };
}

test("writes that arrive together share a commit, and none is answered before it", async () => {
  const { exec, committed, pagesLogged } = await opened();
  pagesLogged();
  const writes = Array.from({ length: 20 }, (_, n) =>
    exec(`insert into t values (${n})`).then(() => committed().length),
  );
  expect(committed()).toEqual([]);
  expect(await Promise.all(writes)).toEqual(Array(20).fill(20));
  expect(pagesLogged()).toBeLessThan(20);
});

test.each([
  ["is refused", "insert into t values (5), (1)", "unique"],
  ["rolls the transaction back", "insert or rollback into t values (5), (1)", "unique"],
  ["is refused only at the commit", "insert into child values (9)", "foreign_key"],
])("a write that %s fails alone", async (_, sql, kind) => {
  const { exec, committed } = await opened();
  const results = await Promise.all([exec("insert into t values (1)"), exec(sql), exec("insert into t values (2)")]);
  expect(results).toMatchObject([{ changes: 1, last_id: 1 }, { kind }, { changes: 1, last_id: 2 }]);
  expect(committed()).toEqual([1, 2]);
});

test("a read sees earlier writes at once, but never one that is not on the disk", async () => {
  const { exec, query, committed } = await opened();
  const write = exec("insert into t values (1)");
  expect([query("select * from other"), committed()]).toEqual([[], []]);
  expect([query("select * from t"), committed()]).toEqual([[{ n: 1 }], [1]]);
  await write;
});

test("last_insert_rowid() and changes() are each request's own", async () => {
  const { program, calls } = await opened();
  const request = async (values: string) => {
    const ctx = program.newContext();
    await calls.exec(ctx, `insert into t values ${values}`);
    return calls.one(ctx, "select last_insert_rowid() as id, changes() as rows");
  };
  expect(await Promise.all([request("(7)"), request("(8), (9)")])).toEqual([
    { id: 1, rows: 1 },
    { id: 3, rows: 2 },
  ]);
});

test("kill -9 loses no answered write, with two servers on one file", async () => {
  const folder = folderWith({
    "main.qwe": `${SCHEMA}\nroute POST /:n(int) = db.exec("insert into t values (?)", n)?.changes`,
  });
  const servers = [await serve(folder, "--log", "off"), await serve(folder, "--log", "off")];
  const answered: number[] = [];
  const refusals: string[] = [];
  let next = 0;
  const clients = Array.from({ length: 16 }, async (_, client) => {
    while (next < 100_000) {
      const n = next++;
      const answer = await send(servers[client % 2].port, { send: `POST /${n}` }).catch(() => null);
      if (answer === null) return;
      if (answer.status === 200) answered.push(n);
      else refusals.push(answer.body);
    }
  });
  try {
    await expect.poll(() => answered.length, { timeout: 40_000 }).toBeGreaterThan(500);
  } finally {
    await Promise.all([...servers.map((server) => server.stop("SIGKILL")), ...clients]);
  }
  const stored = new Set(openSqlite(join(folder, "app.db")).prepare("select n from t").pluck().all());
  expect([answered.filter((n) => !stored.has(n)), refusals]).toEqual([[], []]);
});
