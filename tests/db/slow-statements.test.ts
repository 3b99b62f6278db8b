import { execFileSync } from "node:child_process";
import { describe, expect, onTestFinished, test } from "vitest";
import { scanSql } from "../../runtime/db/sql/statement.ts";
import { Costs } from "../../runtime/db/sqlite/cost/costs.ts";
import { sqliteDialect } from "../../runtime/db/sqlite/dialect.ts";
import { SqliteHandle } from "../../runtime/db/sqlite/handle.ts";
import { bind } from "../../runtime/db/sqlite/values.ts";
import { createSqliteHost } from "../../runtime/hosts/node/sqlite-host.ts";
import { send, serve } from "../support/quillo.ts";
import { folderWith } from "../web/support.ts";

const PATIENT = { timeout: 40_000 };

const upTo = (count: number) => `with recursive up(n) as (select 1 union all select n + 1 from up where n < ${count})`;

describe("which statements stay on the serving thread", () => {
  function database() {
    const handle = new SqliteHandle(createSqliteHost(".").open(null), false);
    const costs = new Costs(handle);
    const prepare = (sql: string) => handle.prepare(scanSql(sql, sqliteDialect)[0], "");
    const run = (sql: string) => handle.run(prepare(sql), bind([], null, false), "count");
    const costOf = (sql: string, ...values: any[]) => {
      const bound = bind(values, null, false);
      const cost = costs.of(prepare(sql), bound) as NonNullable<ReturnType<Costs["of"]>>;
      return { cost, isCheap: () => cost.isCheap(bound) };
    };
    for (const sql of [
      "create table big (id integer primary key, name text unique, kind integer)",
      "create index by_kind on big (kind)",
      "create table small (id integer primary key, big integer)",
      "create table log (n)",
      "create view cube as select count(*) as n from small a, small b, small c where a.id + b.id > c.big",
      "create trigger tally after update on log begin insert into log select n from cube; end",
      "insert into big values (1, 'first', 1), (1000000, 'last', 1)",
      `insert into small ${upTo(100)} select n, n from up`,
    ])
      run(sql);
    return { run, costOf };
  }

  test.each([
    ["select * from big where id = 5"],
    ["select * from big where name in ('a', 'b', 'c')"],
    ["select * from big order by id desc limit 20"],
    ["select * from big order by id desc limit ?", 20],
    ["select * from small join big on big.id = small.big order by name"],
    ["select * from small where big in (select id from small where id > 5)"],
    ["select big, count(*) from small group by big union all select id, 1 from small"],
    ["select * from big where id in (select value from json_each(?))", "[1,2]"],
    ["insert into big (name) values ('a'), ('b') on conflict (name) do update set kind = 2"],
    ["delete from big where id = 1"],
  ])("%s does", (sql, ...values) => {
    expect(
      database()
        .costOf(sql, ...values)
        .isCheap(),
    ).toBe(true);
  });

  test.each([
    ["select * from big where kind = 1"],
    ["select * from big where kind + 1 = 5 limit 1"],
    ["select * from big order by id limit ?", -1],
    ["select * from big order by id limit 1 offset 900000"],
    ["select * from big order by kind + 1 limit 20"],
    ["select * from cube"],
    ["with t as materialized (select id from small) select count(*) from t a, t b, t c"],
    ["select (select count(*) from small b, small c where b.id + c.id > a.big) from small a group by big"],
    ["select * from (select id from small union all select big from small limit 500) a, small b, small c"],
    ["select count(*) from json_each(?) a, json_each(?) b, json_each(?) c", "[1]", "[1]", "[1]"],
    [`${upTo(5)} select * from up`],
    ["update log set n = 1 where rowid = 1"],
    ["update big set kind = kind + 1"],
    ["create index by_both on big (kind, name)"],
    ["vacuum"],
  ])("%s does not", (sql, ...values) => {
    expect(
      database()
        .costOf(sql, ...values)
        .isCheap(),
    ).toBe(false);
  });

  test("a statement follows its table's growth, and its own record", () => {
    const { run, costOf } = database();
    const { cost, isCheap } = costOf("select * from small where big = 5");
    const seen = [isCheap()];
    run("insert into small values (100000, 1)");
    seen.push(isCheap());
    for (const ms of [0.1, 0.1, 0.1, 30]) {
      cost.record(ms);
      seen.push(isCheap());
    }
    expect(seen).toEqual([true, false, false, false, true, false]);
  });
});

const ENDLESS = "select count(*) from t a, t b, t c, t d where a.n + b.n > c.n + d.n";
const COSTLY = "select count(*) as pairs from t a, t b where a.n = b.n + 0 and b.n + 0 < 3";

const program = (target: string) => `db.open("${target}")
  db.exec("create table if not exists t (n integer); create table if not exists notes (id text default (hex(randomblob(8))), at text default current_timestamp, price decimal(8,2))")?
  if db.one("select 1 from t") == null { db.exec("insert into t ${upTo(1000)} select n from up")? }
  route GET /read = db.one("${ENDLESS}")
  route GET /write = db.exec("insert into t ${ENDLESS}")
  route GET /script = db.exec("begin; insert into t values (0); insert into t ${ENDLESS}; commit")
  route GET /inside = db.transaction(() => {
    db.exec("insert into t values (0)")?
    db.one("${ENDLESS}")
  })
  route GET /rows = db.query("select a.n as a, b.n as b, c.n as c from t a, t b, t c")
  route GET /moved = db.transaction(() => {
    let note = db.one("insert into notes (price) values (?) returning *", 1.10m)?
    let _ = db.transaction(() => { db.exec("insert into t values (1)")?; err("undone") })
    let seen = db.transaction(() => { db.exec("insert into t values (2)")?; db.one("${COSTLY}") })?
    db.exec_many("update notes set price = price + ?", [[0.1m], [0.2m]])?
    let refused = db.error_kind(db.exec("update notes set price = 1e9"))
    let kept = db.one("select * from notes")?
    [seen.pairs, kept.id == note.id && kept.at == note.at, kept.price, refused]
  })
  route GET /count = db.one("select count(*) as n from t")
  route GET /add = db.exec("insert into t ${COSTLY}")`;

async function started(target: string, ...options: Parameters<typeof serve>[1][]) {
  const server = await serve(folderWith({ "main.qwe": program(target) }), ...options);
  onTestFinished(() => void server.stop("SIGTERM"));
  const get = (path: string) => send(server.port, { send: `GET ${path}` });
  return { ...server, get, json: async (path: string) => JSON.parse((await get(path)).body) };
}

describe.each(["app.db", ":memory:"])("on %s", (target) => {
  test("a read, a write and a transaction are each stopped at the limit, and leave nothing", async () => {
    const server = await started(target, "--max-compute", "300ms");
    for (const path of ["/read", "/write", "/inside", "/script"]) {
      expect([path, (await server.get(path)).status, await server.json("/count")]).toEqual([path, 500, { n: 1000 }]);
    }
    await expect.poll(server.log, PATIENT).toContain("a statement ran for over 300 ms");
  });

  test("a transaction keeps its writes, savepoints, clock and random numbers when it moves to a helper", async () => {
    const server = await started(target);
    expect(await server.json("/moved")).toEqual([5, true, "1.40", "check"]);
    expect([await server.json("/add"), await server.json("/count")]).toEqual([
      { changes: 1, last_id: 1002 },
      { n: 1002 },
    ]);
  });
});

/** The processes that one has started, or that have these ids, and that are running. */
function processes(isWanted: (id: number, parent: number) => boolean): number[] {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" }).trim().split("\n");
  const rows = lines.map((line) => line.trim().split(/\s+/));
  return rows.filter(([id, parent, state]) => state[0] !== "Z" && isWanted(+id, +parent)).map(([id]) => +id);
}

test("others are answered while a statement runs, and its helper ends with a server that is killed", async () => {
  const server = await started("app.db", "--max-compute", "off");
  const helpers = () => processes((_, parent) => parent === server.pid);
  const before = helpers();
  await server.get("/add");
  const slow = server.get("/inside").catch(() => "cut off");
  for (let round = 0; round < 20; round++) expect(await server.json("/count")).toEqual({ n: 1001 });
  const running = helpers().filter((id) => !before.includes(id));
  expect(running.length).toBeGreaterThan(0);
  await server.stop("SIGKILL");
  expect(await slow).toBe("cut off");
  await expect.poll(() => processes((id) => running.includes(id)), PATIENT).toEqual([]);
});

test("a forgotten join condition fails its own request, with a heap of 512 MB", async () => {
  const server = await started("app.db", { NODE_OPTIONS: "--max-old-space-size=512" });
  const answers = await Promise.all([server.get("/rows"), server.get("/rows")]);
  expect(answers.map(({ status }) => status)).toEqual([500, 500]);
  expect(await server.json("/count")).toEqual({ n: 1000 });
  await expect.poll(server.log, PATIENT).toContain("does it lack a join condition");
});
