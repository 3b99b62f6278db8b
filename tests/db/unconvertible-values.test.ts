import { expect, test } from "vitest";
import { onBothEngines, sqlite } from "./engines.ts";

onBothEngines(({ lines, run }) => {
  const table = `db.exec("create table notes (id integer)")?; db.exec("insert into notes values (1)")?;`;

  test("a lookup by a value that its column cannot hold takes the fallback", async () => {
    const lookup = `fn note(id) = db.one("select id from notes where id = ?", id) ?? "none"`;
    expect(await lines(`${table}\n${lookup}\nprint(note("abc"), note("99999999999"), note("1"))`)).toEqual([
      "none none { id: 1 }",
    ]);
  });

  test("a query that goes wrong by itself takes no fallback", async () => {
    const query = `db.one("select abs(-9223372036854775807 - id) from notes where id = ?", 1)`;
    expect(await run(`${table}\nprint(${query} ?? "none")`)).toMatchObject({ failed: true, printed: "" });
  });

  const stock = `db.exec("create table stock (id integer, qty integer, sold boolean, code text)")?
    db.exec("insert into stock values (1, 3, true, '007'), (2, 10, false, '7')")?\n`;

  test.each([
    ["select id from stock where qty * 2 > ?", "7", [2]],
    ["select id from stock group by id having sum(qty) < ?", "5", [1]],
    ["select id from stock group by id having coalesce(avg(qty), 0) > coalesce(?, 0.0)", "3.5", [2]],
    ["select id from (select id, qty + id as n from stock) s where n between 1 and ?", "4", [1]],
    ["select id from stock where (qty + 1, id) > (?, 0)", "5", [2]],
    ["select id from stock where length(code) in (?, 9)", "3", [1]],
    ["select id from stock where sold = ?", "on", [1]],
    ["select id from stock where (qty > 5) = ?", "false", [1]],
    ["select id from stock where nullif(qty, ?) is null", "10", [2]],
    ["select id from stock where code = ?", "007", [1]],
  ])("text is compared as what stands beside it: %s", async (sql, text, ids) => {
    const [found] = await lines(`${stock}print(map(db.query("${sql}", "${text}")?, (row) => row.id))`);
    expect(JSON.parse(found)).toEqual(ids);
  });

  test("text that is no number is not greater than every number", async () => {
    expect(
      await lines(`${stock}for text in ["", "abc"] { print(is_err(db.exec("delete from stock where id < ?", text))) }
        print(len(db.query("select id from stock")?))`),
    ).toEqual(["true", "true", "2"]);
  });

  test.each([
    "update stock set qty = coalesce(?, qty)",
    "update stock set qty = case when id = 1 then ? else qty end",
    "update stock set qty = qty - qty + (?)",
    "insert into stock (qty) values ((?))",
    "insert into stock (qty) select ? where true",
  ])("text gets into an integer column only as an int: %s", async (sql) => {
    expect(
      await lines(`${stock}for text in ["1,5", "", "12 boxes", "42"] { print(is_err(db.exec("${sql}", text))) }
        print(db.one("select max(qty) as most from stock")?.most)`),
    ).toEqual(["true", "true", "true", "false", "42"]);
  });
});

test("SQLite leaves a blank to the statement that tests for one, and refuses an int of over 64 bits", async () => {
  expect(
    await sqlite.lines(`db.exec("create table t (n integer)")?
      for text in ["", "5", "five", "9223372036854775808"] {
        let row = db.one("insert into t values (nullif(?, '')) returning n", text)
        print(db.error_kind(row) ?? row)
      }
      print(len(db.query("select n from t where :least = '' or n >= :least", { least: "" })?))`),
  ).toEqual(["{ n: null }", "{ n: 5 }", "check", "check", "2"]);
});
