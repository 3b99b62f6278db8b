import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect, programCalls } from "../../runtime/db/calls.ts";
import { Unavailable } from "../../runtime/db/errors.ts";
import type { OwnTable } from "../../runtime/db/own-schema.ts";
import { postgresRows } from "../support/postgres.ts";
import { openSqlite } from "../support/sqlite.ts";
import { folderWith } from "../web/support.ts";
import { onBothEngines, usePostgres } from "./engines.ts";
import { loaded, newClock } from "./loaded.ts";

const MARKS: OwnTable = {
  name: "_quillo_marks",
  home: "system",
  steps: [{ columns: ["id text primary key", "expires bigint not null"] }, { indexes: ["expires, id"] }],
  expiry: "expires",
};
const ADD = "insert into _quillo_marks (id, expires) values (?, ?)";
const ALL = "select id from _quillo_marks order by id";
const FAR = 2 ** 50;

async function opened(source: string, table = MARKS, options = {}) {
  const running = await loaded(source, options);
  return { ...running, ctx: running.program.newContext(), rows: running.program.db.ownTables.open(table) };
}

const { exec, query, transaction }: any = programCalls;

onBothEngines(({ target }) => {
  test.each([
    ["system", [{ id: "inside" }, { id: "later" }]],
    ["program", [{ id: "later" }]],
  ] as const)("what a rollback leaves of a table in the %s database", async (home, left) => {
    const { ctx, rows } = await opened(`db.open("${target()}")`, { ...MARKS, home });
    const undone = transaction(ctx, async (inner: any) => {
      await rows.exec(inner, ADD, "inside", FAR);
      throw new Error("undo");
    });
    await expect(undone).rejects.toThrow("undo");
    await rows.exec(ctx, ADD, "later", FAR);
    expect(await rows.query(ctx, ALL)).toEqual(left);
  });

  test("servers that race to make a table both use it", async () => {
    const first = await opened(`db.open("${target()}")`);
    const second = await opened("", MARKS, { folder: first.folder });
    await Promise.all([first, second].map(({ ctx, rows }, index) => rows.exec(ctx, ADD, `${index}`, FAR)));
    expect(await first.rows.query(first.ctx, ALL)).toHaveLength(2);
  });

  test("servers that race to upgrade a table run each later step once, and keep its rows", async () => {
    const first = await opened(`db.open("${target()}")`);
    await first.rows.exec(first.ctx, ADD, "a", FAR);
    const counted = {
      columns: ["n bigint not null default 0", "note text"],
      fill: ["update _quillo_marks set n = n + 1"],
    };
    const later = { ...MARKS, steps: [...MARKS.steps, counted, { indexes: ["n"] }] };
    const servers = await Promise.all([1, 2, 3].map(() => opened("", later, { folder: first.folder })));
    const found = servers.map(({ ctx, rows }) => rows.query(ctx, "select id, n, note from _quillo_marks"));
    expect(await Promise.all(found)).toEqual(Array(3).fill([{ id: "a", n: 1, note: null }]));
    expect(await first.rows.exec(first.ctx, ADD, "b", FAR)).toBe(1);
  });

  test("a step that is refused leaves the table as it was", async () => {
    const { ctx, rows, program } = await opened(`db.open("${target()}")`);
    await rows.exec(ctx, ADD, "a", FAR);
    const withStep = (fill: string[]) =>
      program.db.ownTables.open({ ...MARKS, steps: [...MARKS.steps, { columns: ["n bigint"], fill }] });
    await expect(async () => withStep(["select nothing"]).query(ctx, ALL)).rejects.toBeTruthy();
    expect(await withStep([]).query(ctx, "select id, n from _quillo_marks")).toEqual([{ id: "a", n: null }]);
  });

  test("a table in a later format is refused", async () => {
    const { ctx, rows, program } = await opened(`db.open("${target()}")`);
    await rows.exec(ctx, ADD, "a", FAR);
    const older = program.db.ownTables.open({ ...MARKS, steps: MARKS.steps.slice(0, 1) });
    await expect(async () => older.query(ctx, ALL)).rejects.toMatchObject({
      message: expect.stringContaining("format 2"),
    });
  });

  test("live pages hear of committed changes only, and follow what is read", async () => {
    const { ctx, program } = await opened(
      `db.open("${target()}"); db.exec("create table a (n integer); create table b (n integer)")`,
    );
    const heard: string[] = [];
    program.announce = (_, topic) => heard.push(topic);
    ctx.follow = (topic) => heard.push(`follow ${topic}`);
    await exec(ctx, "delete from a");
    await transaction(ctx, async (inner: any) => {
      await exec(inner, "insert into a values (1)");
      const undone = await transaction(inner, async (nested: any) => [
        await exec(nested, "insert into b values (1)"),
        await query(nested, "no"),
      ]);
      undone.isSeen = true;
      inner.transaction.whenSettled((committed: boolean) => heard.push(`settled ${committed}`));
      return heard.push("end");
    });
    await query(ctx, "select * from a where n in (select n from B)");
    expect(heard).toEqual(["end", "db:a", "settled true", "follow db:a", "follow db:b"]);
  });

  test("a read-only tool cannot write, and others still can", async () => {
    const { ctx } = await opened(`db.open("${target()}"); db.exec("create table a (n integer)")`);
    const tool = ctx.child();
    tool.toolCall = { readOnly: true, noteChange() {} } as any;
    const other: any = await connect(tool, "other.db");
    expect(await exec(tool, "insert into a values (1)")).toMatchObject({ kind: "read_only" });
    expect(await other.exec(tool, "create table t (n)")).toMatchObject({ kind: "read_only" });
    expect(await transaction(tool, (inner: any) => query(inner, "select * from a"))).toEqual([]);
    expect(await exec(ctx, "insert into a values (1)")).toMatchObject({ changes: 1 });
  });
});

test("reading makes no file, and a write from anywhere moves the version", async () => {
  const { ctx, rows, folder } = await opened("");
  expect([rows.query(ctx, ALL), rows.exec(ctx, "delete from _quillo_marks")]).toEqual([[], 0]);
  const versions = [rows.version()];
  expect([rows.version(), readdirSync(folder)]).toEqual([versions[0], ["main.qwe"]]);
  const other = await opened("", MARKS, { folder });
  for (const [index, writer] of [other, other, { ctx, rows }].entries()) {
    await writer.rows.exec(writer.ctx, ADD, `${index}`, FAR);
    versions.push(rows.version());
    expect(rows.version()).toBe(versions.at(-1));
  }
  expect(new Set(versions).size).toBe(4);
});

test("expired rows are swept", async () => {
  const clock = newClock();
  const { ctx, rows } = await opened("", MARKS, { clock });
  await rows.exec(ctx, ADD, "old", clock.now + 1000);
  await clock.advance(61_000);
  await rows.exec(ctx, ADD, "new", FAR);
  expect(rows.query(ctx, ALL)).toEqual([{ id: "new" }]);
});

test("a database that would not open is unavailable, never replaced by a file", async () => {
  const { ctx, rows, folder } = await opened('let _ = db.open("mysql://localhost/app")');
  await expect(async () => rows.exec(ctx, ADD, "a", FAR)).rejects.toBeInstanceOf(Unavailable);
  expect(readdirSync(folder)).toEqual(["main.qwe"]);
});

test("tables stored in format 1 still open", async () => {
  const source = `db.open("app.db")
    print(db.migrate(), rate_limit("login:ida", 3, "1h", { store: "db" }), rate_limit("login:ida", 3, "1h", { store: "db" }))
    schedule("1h", () => print("ran", date.now()), { name: "tidy" })`;
  const folder = folderWith({ "main.qwe": source, "migrations/1.sql": "select 1" });
  const clock = newClock();
  openSqlite(join(folder, "app.db"))
    .exec(`create table _quillo_migrations (name text primary key, sha256 text not null, constraint quillo_format_1 check (true));
      insert into _quillo_migrations values ('1.sql', '822ae07d4783158bc1912bb623e5107cc9002d519e1143a9c200ed6ee18b6d0f')`)
    .close();
  openSqlite(join(folder, "quillo-system.db"))
    .exec(`create table _quillo_limits (key text primary key, shortest bigint not null, longest bigint not null, buckets text not null,
        expires bigint not null, constraint quillo_format_1 check (true));
      insert into _quillo_limits values ('3d4yd-9FdoEWD1KFDy22f5qsuNNBJqWCnpeMcT5PVXs', 3600000, 3600000, '[${clock.now - 1000},2]', ${FAR});
      create table _quillo_jobs (name text primary key, due bigint not null, busy_until bigint not null, constraint quillo_format_1 check (true));
      insert into _quillo_jobs values ('tidy', ${clock.now + 1_800_000}, 0)`)
    .close();
  const { printed, logged } = await loaded("", { folder, clock, settings: { log: "off" } });
  await clock.advance(5_400_000);
  expect([printed, logged]).toEqual([["[] true false", "ran 2027-01-15T11:00:00Z"], []]);
});

describe("on PostgreSQL", () => {
  const { target, url } = usePostgres();

  test("a write hidden in a function is refused to a read-only tool", async () => {
    const { ctx } = await opened(`db.open("${target()}&pool_size=1")
      db.exec("create table a (n integer); create function sneak() returns int language sql as 'insert into a values (1) returning n'")`);
    const tool = ctx.child();
    tool.toolCall = { readOnly: true, noteChange() {} } as any;
    expect(await query(tool, "select sneak()")).toMatchObject({ kind: "read_only" });
    expect(await transaction(tool, (inner: any) => query(inner, "select sneak()"))).toMatchObject({
      kind: "read_only",
    });
    expect(await query(ctx, "select sneak()")).toEqual([{ sneak: 1 }]);
  });

  test("a broadcast reaches the other servers, and a lost listener comes back", async () => {
    const source = `db.open("${target()}")`;
    const heard: string[] = [];
    const [first] = await Promise.all(
      ["first", "second"].map(async (name) => {
        const { messages } = (await loaded(source)).program.db.shared;
        messages.subscribe("news", {
          onMessage: (text) => heard.push(`${name} ${text}`),
          onGap: () => heard.push("gap"),
        });
        return messages;
      }),
    );
    const listeners =
      "from pg_stat_activity where datname = current_database() and state = 'idle' and query like 'listen %'";
    await expect.poll(() => postgresRows(url(), `select 1 ${listeners}`), { timeout: 20_000 }).toHaveLength(2);
    await postgresRows(url(), `select pg_terminate_backend(pid) ${listeners}`);
    await expect.poll(() => heard, { timeout: 20_000 }).toEqual(["gap", "gap"]);
    first.publish("news", "ž");
    await expect.poll(() => heard, { timeout: 20_000 }).toEqual(["gap", "gap", "second ž"]);
  });
});
