import { describe, expect, test } from "vitest";
import { failureOf, linesOf, sqlite } from "./engines.ts";

test("a blob is bytes, and is written back unchanged", async () => {
  expect(
    await sqlite.lines(`db.exec("create table t (b blob); insert into t values (x'00ff80'), (x'')")?
      for row in db.query("select b from t")? { db.exec("insert into t values (?)", row.b)? }
      print(map(db.query("select b, typeof(b) || hex(b) as held from t limit 2 offset 2")?, (row) => [row.b, row.held]))`),
  ).toEqual(['[[<bytes 00ff80>, "blob00FF80"], [<bytes>, "blob"]]']);
});

test("a large result has the same rows, in the same order, each time that it is read", async () => {
  expect(
    await sqlite.lines(`db.exec("create table t (n integer, v)")?
      db.exec_many("insert into t values (?, ?)", for n in 0..60 => [n * 7 % 60, [1.0, 0.1 + 0.2, 9007199254740993, "a\\u{0}b", null][n % 5]])?
      for sql in ["select * from t order by n desc", "select v, n from t group by n", "select distinct n % 20 as m from t order by 1 limit 18 -- end"] {
        let first = str(db.query(sql)?)
        print(first == str(db.query(sql)?))
      }`),
  ).toEqual(["true", "true", "true"]);
});

describe("a migration that rebuilds a table", () => {
  const FIRST = `create table users (id integer primary key, name text);
    create table posts (author integer references users on delete cascade, editor integer references users on delete set null);
    insert into users values (1, 'ana'), (2, 'bo');
    insert into posts values (1, 2), (2, 1)`;
  const NEW = "(id integer primary key, name text not null)";
  const MAIN = `db.open("a.db"); db.migrate()?
    print(db.query("select * from posts"))
    db.exec("delete from users where id = 1")?
    print(db.query("select * from posts"))`;
  const files = (sql: string) => ({ "migrations/1.sql": FIRST, "migrations/2.sql": sql });

  test.each([
    `create table next ${NEW}; insert into next select * from users; drop table users; alter table next rename to users`,
    `CREATE TABLE "Next" ${NEW}; INSERT INTO next SELECT * FROM users; DROP TABLE IF EXISTS main.[Users]; ALTER TABLE next RENAME TO "users"`,
    `alter table users rename to old; create table users ${NEW}; insert into users select * from old; drop table old`,
    `create temp table kept as select * from users; drop table users; create table users ${NEW}; insert into users select * from kept`,
  ])("keeps the rows that refer to it, and their keys: %s", async (sql) => {
    expect(await linesOf(MAIN, files(sql))).toEqual([
      "[{ author: 1, editor: 2 }, { author: 2, editor: 1 }]",
      "[{ author: 2, editor: null }]",
    ]);
  });

  test.each([
    `create table next ${NEW}; insert into next select * from users where id = 1; drop table users; alter table next rename to users`,
    "drop table users",
  ])("is refused if it would leave an orphan: %s", async (sql) => {
    expect(await failureOf(MAIN, files(sql))).toContain("a row of posts that breaks a foreign key to users");
  });

  test("a migration that rebuilds nothing still cascades", async () => {
    const sql = "create table spare (n); drop table spare; delete from users where id = 2";
    expect(await linesOf(MAIN, files(sql))).toEqual(["[{ author: 1, editor: null }]", "[]"]);
  });
});
