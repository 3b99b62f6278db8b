import fc from "fast-check";
import { expect, test } from "vitest";
import { ENGINES } from "../../runtime/db/engines.ts";
import { postgresDialect } from "../../runtime/db/postgres/dialect.ts";
import { isReadOnlySql, tablesOf } from "../../runtime/db/sql/facts.ts";
import { sqlNames, sqlParameters } from "../../runtime/db/sql/names.ts";
import { scanSql } from "../../runtime/db/sql/statement.ts";

const DIALECTS = ENGINES.map(({ dialect }) => dialect);

test.each([
  "select * from a",
  "  -- first\n(select 1) union (select 2);",
  "with t as (select 'insert into x' as \"update\") select replace(a, 'b', 'c') from t",
  "values (1)",
  "explain select 1",
  "pragma table_info(a)",
  "select extract(year from made) from a",
])("%j only reads", (sql) => expect(isReadOnlySql(sql)).toBe(true));

test.each([
  "insert into a values (1) returning *",
  "select 1; delete from a",
  "with gone as (delete from a returning *) select * from gone",
  "with t as (select 1) update a set n = 1",
  "select * into b from a",
  "select * from a for update",
  "select nextval('s')",
  "explain analyze delete from a",
  "pragma user_version = 3",
  "pragma optimize",
  "call tidy()",
  "select 1 /* /* */ ; delete from a; -- */",
])("%j may write", (sql) => expect(isReadOnlySql(sql)).toBe(false));

test.each([
  [
    'select * from A x, main."B b" y join c on x.n = c.n, d where n in (select n from e) order by n, m',
    "a|b b|c|d|e",
    "",
  ],
  ["select * from (select n, m from a) s, (b join c using (n)) where n is distinct from m", "a|b|c", ""],
  ["insert into a (n, m) select n, m from b on conflict (n) do update set m = 1, n = 2", "b", "a"],
  ["update or ignore a set n = 1, m = 2 from b", "b", "a"],
  ["delete from only a using b, c", "b|c", "a"],
  ["drop table if exists a, b", "", "a|b"],
  ["truncate a, b", "", "a|b"],
  ["alter table a rename to b", "", "a|b"],
])("the tables of %j", (sql, read, written) => {
  const tables = tablesOf(sql);
  expect([tables.read.join("|"), tables.written.join("|")]).toEqual([read, written]);
});

const awkward = fc
  .array(
    fc.constantFrom("'", '"', "?", ":a", "$1", "$$", ";", "--", "/*", "*/", "\\", "\n", " from _quillo_x", "(", "é"),
  )
  .map((pieces) => pieces.join(""));

test("nothing inside a string is read as SQL", () => {
  fc.assert(
    fc.property(awkward, fc.constantFrom(...DIALECTS), (text, dialect) => {
      const statements = scanSql(`select '${text.replaceAll("'", "''")}', ? from a`, dialect);
      expect(statements).toMatchObject([{ count: 1, reads: true, reservedName: null, tablesRead: ["a"] }]);
    }),
    { seed: 4 },
  );
});

test("any text can be scanned", () => {
  fc.assert(
    fc.property(awkward, fc.constantFrom(...DIALECTS), (text, dialect) => {
      for (const { sql } of scanSql(text, dialect)) expect(sql).not.toBe("");
    }),
    { seed: 4, numRuns: 500 },
  );
});

test("a script of megabytes is scanned whole", () => {
  const script = `insert into a values ('${"it''s ".repeat(200_000)}');${"insert into a values (1);".repeat(20_000)}`;
  for (const dialect of DIALECTS) expect(scanSql(script, dialect)).toHaveLength(20_001);
});

test("names are quoted, or refused", () => {
  expect([sqlNames(["größe", "_2"]), sqlParameters(["größe", "_2"])]).toEqual(['"größe", "_2"', ":größe, :_2"]);
  for (const name of ["", "2a", 'a"b', "a b", "a.b", "a\n", "é".repeat(32), 7])
    expect(() => sqlNames([name])).toThrow();
});

test("a value that is compared with a secret has a placeholder of its own, so its other uses keep a blank", () => {
  const [statement] = scanSql("select 1 from t where :a = '' or t.token = :a or hashtag = :a", postgresDialect);
  expect([statement.slots, statement.secrets]).toEqual([["a", "a"], [1]]);
});
