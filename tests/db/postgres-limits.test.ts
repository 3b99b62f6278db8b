import { expect, onTestFinished, test } from "vitest";
import { postgresRows } from "../support/postgres.ts";
import { send, serve } from "../support/quillo.ts";
import { folderWith } from "../web/support.ts";
import { failureOf, linesOf, usePostgres } from "./engines.ts";

const { lines, target, url } = usePostgres();

test("a result too large for the heap is an error for its request alone", async () => {
  const folder = folderWith({
    "main.qwe": `db.open("${target()}")
      route GET /rows = len(db.query("select generate_series(1, 2000000000) as n")?)
      route GET /cell = len(db.one("select repeat('x', 40000000) as text")?.text)
      route GET /some = len(db.query("select generate_series(1, 50000) as n")?)`,
  });
  const server = await serve(folder, "--max-compute", "off", { NODE_OPTIONS: "--max-old-space-size=256" });
  onTestFinished(() => void server.stop());
  const get = (path: string) => send(server.port, { send: `GET ${path}` });
  const answers = await Promise.all(["/rows", "/rows", "/rows", "/cell"].map(get));
  expect(answers.map(({ status }) => status)).toEqual([500, 500, 500, 500]);
  expect((await get("/some")).body).toBe("50000");
}, 60_000);

test("bytes are stored as bytea and come back unchanged", async () => {
  expect(
    await lines(`db.exec("create table files (data bytea, parts bytea[], name text)")
      let { all, none } = db.one("select decode(string_agg(lpad(to_hex(n), 2, '0'), ''), 'hex') as all, ''::bytea as none from generate_series(0, 255) n")?
      db.exec("insert into files (data, parts) values (?, ?)", all, [all, none])?
      print(len(all), db.one("select data, parts from files where data = ?", all) == { data: all, parts: [all, none] })
      print(db.exec("insert into files (name) values (?)", all).error)`),
  ).toEqual(["256 true", expect.stringContaining("only as bytea")]);
});

test("a refusal by the schema is a `check`, and an overflow in a read is not", async () => {
  expect(
    await lines(`db.exec("create table t (code varchar(2), n smallint)")
      print(map([
        "insert into t (code) values ('abc')", "insert into t (n) values (99999)",
        "do $$ begin raise exception 'no'; end $$", "select 99999::smallint",
      ], (sql) => db.error_kind(db.exec(sql))))`),
  ).toEqual(['["check", "check", "check", null]']);
});

const TABLE = { "migrations/1.sql": "create table t (n integer); insert into t values (1), (1)" };

test("servers that start together build an index concurrently once", async () => {
  const source = `db.open("${target()}"); print(contains(db.migrate()?, "2.sql"))`;
  const files = { ...TABLE, "migrations/2.sql": "set lock_timeout = '20s'; create index concurrently by_n on t (n);" };
  expect((await Promise.all([1, 2].map(() => linesOf(source, files)))).flat().sort()).toEqual(["false", "true"]);
}, 60_000);

test("a concurrent build that fails leaves no index for `if not exists` to take as done", async () => {
  const source = `db.open("${target()}"); db.migrate()`;
  const files = { ...TABLE, "migrations/2.sql": "create unique index concurrently if not exists only_n on t (n)" };
  for (const _ of [1, 2]) expect(await failureOf(source, files)).toContain("could not create unique index");
  expect(await postgresRows(url(), "select 1 from pg_class where relname = 'only_n'")).toEqual([]);
});

test("a statement that cannot run in a transaction needs a file of its own", async () => {
  const files = { "migrations/1.sql": "create table t (n integer); create index concurrently by_n on t (n)" };
  expect(await failureOf(`db.open("${target()}"); db.migrate()`, files)).toContain("a file of their own");
});
