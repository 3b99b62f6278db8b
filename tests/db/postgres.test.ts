import { expect, test } from "vitest";
import { planConnection } from "../../runtime/hosts/node/postgres-config.ts";
import { runSource } from "../support/in-process.ts";
import { postgresRows } from "../support/postgres.ts";
import { linesOf, usePostgres } from "./engines.ts";

const { lines, url, target, server } = usePostgres();

test("each type comes out as its Quillo value", async () => {
  const expected: Record<string, string> = {
    true: "true",
    "2::float8": "2.0",
    "'-infinity'::float4": "-inf",
    "4.20": "4.20m",
    "12::numeric": "12m",
    "99999999999999999999::numeric": "99999999999999999999m",
    "1e40::numeric": `"1${"0".repeat(40)}"`,
    "'NaN'::numeric": '"NaN"',
    '\'{"b":1.0,"a":[9007199254740993]}\'::json': "{ b: 1.0, a: [9007199254740993] }",
    "array[[1,null],[3,4]]": "[[1, null], [3, 4]]",
    "array['a,b', 'NULL', null, '', '\"\\{']": '["a,b", "NULL", null, "", "\\"\\\\{"]',
    "'[0:1]={1.5,2}'::numeric[]": "[1.5m, 2m]",
    "'{}'::int[]": "[]",
    "array['matt']::finish[]": '["matt"]',
    "array['{\"a\":1}']::jsonb[]": "[{ a: 1 }]",
    "'2031-04-09 08:15:00.123456+05:30'::timestamptz": '"2031-04-09T02:45:00.123456Z"',
    "'infinity'::timestamptz": '"infinity"',
    "'2031-04-09'::date": '"2031-04-09"',
    "'2031-04-09 23:15'::timestamp": '"2031-04-09 23:15:00"',
  };
  const unusual = await server().newDatabase();
  for (const setting of ["timezone = 'Pacific/Chatham'", "datestyle = 'German'", "bytea_output = 'escape'"]) {
    await postgresRows(unusual, `alter database ${new URL(unusual).pathname.slice(1)} set ${setting}`);
  }
  const printed = await linesOf(`db.open("${unusual}")
    db.exec("create type finish as enum ('matt')")
    for sql in ${JSON.stringify(Object.keys(expected))} { print(values(db.one("select " + sql + " as v")?)) }`);
  expect(printed).toEqual(Object.values(expected).map((value) => `[${value}]`));
});

test("a value takes the type of its place", async () => {
  expect(
    await lines(`
      db.exec("create table kilns (name text, price numeric(8,2), tags text[], grid int[], extra jsonb, lit integer, day date)")
      let tags = ["a\\"b", "c,d\\\\", null]
      db.exec("insert into kilns values (?, ?, ?, ?, ?, ?, ?)", 5, 4.5m, tags, [[1], [2]], [1, { a: 2.5 }], true, "2031-01-31")?
      print(db.one("select * from kilns where name = ?", 5))
      print(db.one("select ? as n, substr('kiln', ?) as s, day + ? as later, ? as d, ? as b from kilns where lit = any(?)", 3, 2, 1, 1.50m, false, [1, 2]))
      print(db.one("select round(?, 1) as r, ? as list, 1::text as t, (array[5,6])[1:lit] as part from kilns", 0.25, [1]))
      print(db.one(\`select '{"a":1}'::jsonb ?| ? as any_key, '{"a":1}'::jsonb ?& ? as all_keys, '{"a":1}'::jsonb @? '$.a' as path, $$?$$ as mark\`, ["a", "b"], ["a", "b"]))
      print(db.one(\`select '{"a":1}'::jsonb ? $1 as has\`, "a"), db.exec("insert into kilns (name) values ('x')"))`),
  ).toEqual([
    '{ name: "5", price: 4.50m, tags: ["a\\"b", "c,d\\\\", null], grid: [[1], [2]], extra: [1, { a: 2.5 }], lit: 1, day: "2031-01-31" }',
    '{ n: 3, s: "iln", later: "2031-02-01", d: 1.50m, b: false }',
    '{ r: 0.3m, list: "[1]", t: "1", part: [5] }',
    '{ any_key: true, all_keys: false, path: true, mark: "?" }',
    "{ has: true } { changes: 1, last_id: null }",
  ]);
});

test("a transaction cannot commit after a conflict, even a handled one", async () => {
  expect(
    await lines(`
      db.exec("create table stock (n integer); insert into stock values (1)")
      let stage = 0
      let [result, _] = parallel(
        () => db.transaction({ isolation: "repeatable_read" }, () => {
          db.exec("insert into stock values (50)")?
          stage = 1
          while stage < 2 { sleep(1) }
          let _ = db.exec("update stock set n = 3 where n = 1")
          "went on"
        }),
        () => { while stage < 1 { sleep(1) }; db.exec("update stock set n = 2"); stage = 2 },
      )
      print(db.error_kind(result), db.query("select n from stock"))`),
  ).toEqual(["conflict [{ n: 2 }]"]);
});

test("a transaction whose connection is lost runs no further statement", async () => {
  expect(
    await lines(`
      db.exec("create table stock (n integer)")
      print(db.error_kind(db.transaction(() => {
        let _ = db.query("select pg_terminate_backend(pg_backend_pid())")
        print(db.error_kind(db.exec("insert into stock values (1)")))
      })), db.query("select * from stock"))`),
  ).toEqual(["connection", "connection []"]);
});

test("copy from stdin is refused, and the connection goes on", async () => {
  expect(
    await lines(
      'db.exec("create table t (n integer)"); print(is_err(db.exec("copy t from stdin")), db.one("select 1 as n"))',
    ),
  ).toEqual(["true { n: 1 }"]);
});

test("function bodies cannot reach Quillo's own tables either", async () => {
  expect(
    await lines(`print(map([
      "do $$ begin delete from _quillo_sessions; end $$", 'select * from U&"\\\\005fquillo_jobs"',
      "create function f() returns void language sql as 'delete from _quillo_jobs'", "select $$_quillo_jobs$$",
    ], (sql) => contains(db.exec(sql).error ?? "", "reserved")))`),
  ).toEqual(["[true, true, true, false]"]);
});

test("waiting for a pooled connection ends in a conflict", async () => {
  expect(
    await linesOf(`db.open("${target()}&pool_size=1")
      let waited = null
      parallel(() => db.transaction(() => while waited == null { sleep(20) }), () => { waited = [db.one("select 1")] })
      print(db.error_kind(waited[0]), db.one("select 1 as n"))`),
  ).toEqual(["conflict { n: 1 }"]);
});

test("no error shows a password", async () => {
  const { host, pathname } = new URL(url());
  for (const given of [
    `postgres://nobody:s3cret@${host}${pathname}`,
    `postgres://nobody:s3cret/x@${host}${pathname}`,
    `postgres://nobody:s3cret#x@${host}${pathname}`,
    `postgres://nobody:s3cret%@${host}${pathname}`,
    `postgres://nobody:s3cret@${host}${pathname}?sslmode=sometimes`,
    `'postgres://nobody:s3cret@${host}'`,
    "mysql://root:s3cret@localhost/app",
  ]) {
    const { failed, logged } = await runSource(`db.open("${given}")`);
    expect(failed).toBe(true);
    expect(logged).not.toContain("s3cret");
  }
});

test("another machine needs verified TLS unless the URL says otherwise", () => {
  const tls = (rest: string) =>
    planConnection(`postgres://app@${rest}`, { folder: ".", env: () => undefined }).attempts.map(({ ssl }: any) =>
      ssl === false ? "plain" : ssl.rejectUnauthorized === false ? "unverified" : "verified",
    );
  expect(tls("db.example/app")).toEqual(["verified"]);
  expect(tls("localhost/app?host=db.example")).toEqual(["verified"]);
  expect(tls("localhost.example/app")).toEqual(["verified"]);
  expect(tls("db.example/app?sslmode=require")).toEqual(["unverified"]);
  expect(tls("db.example/app?sslmode=prefer")).toEqual(["unverified", "plain"]);
  expect(tls("db.example/app?sslmode=disable")).toEqual(["plain"]);
  expect(tls("[::1]/app")).toEqual(["plain", "unverified"]);
  expect(tls("/app?host=/run/postgresql")).toEqual(["plain"]);
});

test("`one` fetches a single row of a read, and all the work of a write is done", async () => {
  expect(
    await lines(`db.exec("create table t (n integer)")
      print(db.transaction(() => db.one("select generate_series(1, 1000000000000) as n")))
      print(db.one("insert into t values (1), (2) returning n"), db.one("select count(*) as n from t"))`),
  ).toEqual(["{ n: 1 }", "{ n: 1 } { n: 2 }"]);
});

test("a schema that QUILLO_DB names is made on first use", async () => {
  const source = 'db.exec("create table t (n integer)")?; print(db.query("select * from t"))';
  expect(await linesOf(source, { ".env": `QUILLO_DB=${target()}` })).toEqual(["[]"]);
});

test("a connection closes the prepared statements that it has not used lately", async () => {
  const [total, isBounded] = await lines(`db.transaction(() => {
      let total = 0
      for i in 0..1200 { total += db.one(\`select \${i % 600} as n\`)?.n }
      print(total)
      print(db.one("select count(*) <= 513 as ok from pg_prepared_statements")?.ok)
    })?`);
  expect([total, isBounded]).toEqual(["359400", "true"]);
});
