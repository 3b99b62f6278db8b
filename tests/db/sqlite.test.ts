import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runFolder } from "../support/in-process.ts";
import { openSqlite } from "../support/sqlite.ts";
import { folderWith } from "../web/support.ts";
import { failureOf, linesOf, sqlite } from "./engines.ts";

const { lines } = sqlite;

test("files are durable, with foreign keys on and no blocking wait", async () => {
  expect(
    await lines(
      'for p in ["journal_mode", "synchronous", "fullfsync", "foreign_keys", "busy_timeout"] { print(values(db.one("pragma " + p))[0]) }',
    ),
  ).toEqual(["wal", "2", "1", "1", "0"]);
});

test("last_id is the id of exactly one added row", async () => {
  expect(
    await lines(`
      db.exec("create table a (id integer primary key, k text unique); create table b (id integer primary key, k text unique)")
      db.exec("create table bare (k text primary key) without rowid")
      let upsert = (t, k) => db.exec(\`insert into \${t} (k) values (?) on conflict (k) do update set k = k\`, k).last_id
      print([upsert("a", "x"), upsert("a", "x"), upsert("b", "x"), upsert("b", "y"), upsert("a", "x"), upsert("a", "y")])
      print(map([
        "insert into bare values ('x')", "insert or ignore into a (k) values ('x')", "update a set k = 'z' where id = 1",
        "insert into main.a values (9007199254740993, 'big')", "replace into b values (2, 'y')",
      ], (sql) => db.exec(sql).last_id))`),
  ).toEqual(["[1, null, 1, 2, null, 2]", "[null, null, null, 9007199254740993, 2]"]);
});

test("the declared type decides how a column is read", async () => {
  expect(
    await lines(`
      db.exec("create table t (yes BOOLEAN, rough numeric (8, 2), cash money, exact decimal_text, raw blob, doc json)")
      db.exec("insert into t values (?, ?, ?, ?, x'c5be', ?)", true, 0.10m, 7m, 79228162514264337593543950.335m, { a: [1] })
      db.exec("update t set rough = rough + 0.2")
      db.exec("insert into t values (2, 5, null, 'n/a', 1, null)")
      for row in db.query("select * from t") { print(values(row)) }
      print(db.one("select ?2 as a, ?1 as b, ? as c", 1, 2, 3), db.one("select @x as a, $y as b", { x: 1, y: 2 }))`),
  ).toEqual([
    '[true, 0.30m, 7m, 79228162514264337593543950.335m, <bytes c5be>, "{\\"a\\":[1]}"]',
    '[2, 5.00m, null, "n/a", 1, null]',
    "{ a: 2, b: 1, c: 3 } { a: 1, b: 2 }",
  ]);
});

test("no way of quoting reaches Quillo's own tables", async () => {
  expect(
    await lines(`print(filter([
      "select * from [_quillo_x]", "select * from \`_quillo_x\`", "select * from '_quillo_x'", "select * from t, main.'_quillo_x'",
      "select 1 where 1 in '_quillo_x'", "create table if not exists '_quillo_x' (n)", "create index i on '_quillo_x' (n)",
      "create trigger g after insert on t begin delete from '_quillo_migrations'; end", "update or ignore '_quillo_x' set n = 1",
    ], (sql) => !contains(db.exec(sql).error ?? "", "reserved")))
    print(db.one("select '_quillo_a' is distinct from '_quillo_b' as n where 'x' not in ('y', '_quillo_c')"))`),
  ).toEqual(["[]", "{ n: true }"]);
});

test("a transaction that SQLite itself rolled back runs no further statement", async () => {
  expect(
    await lines(`db.exec("create table t (n unique)")
      print(db.error_kind(db.transaction(() => {
        db.exec("insert into t values (1)")?
        let _ = db.transaction(() => db.exec("insert or rollback into t values (1)"))
        let _ = db.exec("insert into t values (2)")
      })), db.query("select * from t"))`),
  ).toEqual(["unique []"]);
});

test("a recursive query keeps its order and its types", async () => {
  expect(
    await lines(`db.exec("create table tree (id integer, parent integer, open boolean)")
      db.exec("insert into tree values (1, null, 1), (2, 1, 0), (3, 1, 1), (4, 2, 0)")
      print(db.query("with recursive down as (select *, 0 as depth from tree where id = ? union all select tree.*, depth + 1 from tree join down on tree.parent = down.id order by 4 desc) select id, open from down", 1))
      print(db.one("with ring(n) as (values (0) union select (n + 1) % 3 from ring) select count(*) as n from ring"))
      print(db.one("with up(n) as (select 1 union all select n + 1 from up limit 10000) select max(n) as n from up"))`),
  ).toEqual([
    "[{ id: 1, open: true }, { id: 2, open: false }, { id: 4, open: false }, { id: 3, open: true }]",
    "{ n: 3 }",
    "{ n: 10000 }",
  ]);
});

test("another connection's lock is waited for, and its migration is followed", async () => {
  const folder = folderWith({
    "main.qwe": `db.open("app.db")
      print(db.one("select * from t"))
      write_file("read", "")
      db.exec("update t set a = 5")?
      print(db.one("select * from t"))`,
  });
  const other = openSqlite(join(folder, "app.db"));
  other.exec("pragma journal_mode = wal; create table t (a, b); insert into t values (1, 2); begin immediate");
  other.exec("alter table t drop column b; alter table t add column c default 3");
  const running = runFolder(folder);
  await expect.poll(() => existsSync(join(folder, "read")), { timeout: 20_000 }).toBe(true);
  other.exec("commit").close();
  expect((await running).printed).toBe("{ a: 1, b: 2 }\n{ a: 5, c: 3 }\n");
});

test("a write gives up with a conflict after a transaction has held the database for 5 s", async () => {
  expect(
    await lines(`db.exec("create table t (n)")
      let waited = null
      parallel(() => db.transaction(() => while waited == null { sleep(20) }), () => { waited = [db.exec("insert into t values (1)")] })
      print(db.error_kind(waited[0]), db.exec("insert into t values (2)").changes)`),
  ).toEqual(["conflict 1"]);
});

test("a failed open never leaves the memory database in place", async () => {
  expect(
    await linesOf(`
      for target in ["", "nowhere/app.db", "main.qwe", "redis://localhost", "mysql://localhost/app"] {
        print(db.open(target).error, db.error_kind(db.query("select 1")))
      }
      db.open("app.db")
      print(is_err(db.open("nowhere/app.db")), db.one("select 1 as n"))`),
  ).toEqual([
    "the database's name is empty: give a file name or a postgres:// URL connection",
    "cannot open nowhere/app.db: its folder does not exist connection",
    "cannot open main.qwe: file is not a database connection",
    "redis:// is no kind of database that Quillo knows: give a file name or a postgres:// URL connection",
    "MySQL and MariaDB are not supported: use a SQLite file or a postgres:// URL connection",
    "true { n: 1 }",
  ]);
  expect(await failureOf('db.open("app.db", { wal: false })')).toContain("unknown option `wal`");
});

test("QUILLO_DB names the database until db.open does", async () => {
  const folder = folderWith({ ".env": "QUILLO_DB=chosen.db", "main.qwe": 'db.exec("create table t (n)")' });
  await runFolder(folder);
  expect(existsSync(join(folder, "chosen.db"))).toBe(true);
  expect(existsSync(join(folder, "quillo-system.db"))).toBe(false);
});

test("the system database cannot be the program's file", async () => {
  expect(await failureOf('db.open("app.db"); db.system("./app.db")')).toContain(
    "cannot be the program's own SQLite file",
  );
});
