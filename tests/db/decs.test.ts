import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fromSortable, toSortable } from "../../runtime/db/sqlite/decs/sortable.ts";
import { rewriteStatement } from "../../runtime/db/sqlite/typing/statements.ts";
import { declaredType } from "../../runtime/db/sqlite/typing/types.ts";
import { compareDecs, Dec } from "../../runtime/values/dec.ts";
import { programFolder, quillo } from "../support/quillo.ts";
import { sqlite, usePostgres } from "./engines.ts";

const postgres = usePostgres();

/** `exact` is a `decimal_text` on SQLite, and a plain `numeric` on PostgreSQL. */
const shop = (exact: string) => `
  db.exec("create table lines (id integer primary key, price decimal(10,2), rate decimal(9,6), exact ${exact}, qty integer, kind text, paid boolean)")?
  db.exec_many("insert into lines values (?, ?, ?, ?, ?, ?, ?)", [
    [1, 0.10m, 0.175m, 9.00m, 3, "a", true], [2, 0.70m, 0.2m, 10.5m, 1, "a", false], [3, 200.50m, 0.05m, 100m, 3, "b", true],
    [4, 10m, 1m, 9.0m, 4, "b", false], [5, -4.255m, 0.000001m, -20.25m, 2, "c", null], [6, null, null, null, 0, "c", true],
  ])?
  db.exec("create view totals (kind, total) as select kind, sum(price * qty) from lines group by kind")?
  db.exec("create view dear as select * from totals where total > 1.0")?
  fn show(result) { print(is_err(result) ? "refused" : result) }`;

/** Each is a statement and then its values, as a program would write them. */
async function onBoth(calls: readonly (readonly string[])[], prelude = "") {
  const body = calls.map(([sql, ...values]) => `show(db.query(${[JSON.stringify(sql), ...values].join(", ")}))`);
  const [mine, theirs] = await Promise.all([
    sqlite.lines([shop("decimal_text"), prelude, ...body].join("\n")),
    postgres.lines([shop("numeric"), prelude, ...body].join("\n")),
  ]);
  const labelled = (lines: string[]) => lines.map((line, index) => `${calls[index].join(", ")} => ${line}`);
  expect(labelled(mine)).toEqual(labelled(theirs));
  return theirs;
}

test("reading decs gives PostgreSQL's answers, to the last digit of their scale", async () => {
  const answers = await onBoth([
    ["select * from lines order by id"],
    ["select id from lines where price * qty <= ? order by id", "0.30m"],
    ["select id from lines where ? < price + 0.2 order by id", "0.3m"],
    ["select id from lines where price = 0.3 - 0.2"],
    ["select id from lines where price >= ? order by id", '"10"'],
    ["select id from lines where price > ? order by id", "0.6999999999999999999m"],
    ["select id from lines where exact >= ? order by id", "10m"],
    ["select id from lines where exact = 9 order by id"],
    ["select id from lines where exact between ? and ? order by id", "9m", "20m"],
    ["select id from lines where exact not between 9.5 and price order by id"],
    ["select id from lines where price * 3 in (?, 2.1, null) order by id", "0.3m"],
    ["select id from lines where exact in (select price - 1 from lines) order by id"],
    ["select id from lines where (exact, id) > (?, ?) order by exact, id", "9m", "1"],
    ["select id from lines where exact is not distinct from ? order by id", "9.000m"],
    ["select id from lines where price > (select avg(price) from lines)"],
    ["select id from lines l where exists (select 1 from lines m where m.exact = l.price + 0.5)"],
    ["select a.id from lines a join lines b on a.exact = b.price * 10 order by 1"],
    ["select kind from lines group by kind having sum(price) >= ? order by kind", "0.80m"],
    [
      "select sum(price) as a, sum(exact) as b, sum(rate) as c, sum(price * qty) as d, sum(price * rate) as e from lines",
    ],
    ["select avg(price) as a, avg(exact) as b, min(exact) as c, max(exact) as d, max(price) as e from lines"],
    ["select sum(price) as a, avg(exact) as b, coalesce(sum(price), 0) as c from lines where id > 9"],
    ["select count(distinct exact) as n, sum(price) filter (where paid) as paid from lines"],
    [
      "select price / 4 as a, price / qty as b, price % 3 as c, -price as d, abs(price) as e from lines where id < 6 order by id",
    ],
    [
      "select round(price * rate, 2) as a, floor(price) as b, ceil(exact) as c, round(exact) as d from lines order by id",
    ],
    [
      "select price * (1 + 0.175) as a, price * qty / 100.0 as b, qty * cast(? as numeric) as c from lines order by id",
      "1.10m",
    ],
    ["select cast(price as integer) as a, cast(qty as decimal(6,2)) as b, '$' || price as c from lines order by id"],
    ["select cast(price * 2 as text) as a, cast(price * 2 as double precision) as b from lines order by id"],
    [
      "select case when paid then price else -exact end as a, case exact when 9 then 'y' end as b from lines order by id",
    ],
    ["select nullif(exact, 9) as a, coalesce(price, exact, 0.5) as b from lines order by id"],
    ["select id, exact as e from lines order by e desc nulls last, 1"],
    ["select id from lines order by price * qty nulls first"],
    ["select count(*) as n from lines group by exact order by exact nulls first"],
    ["select count(*) as n from (select distinct exact from lines) t"],
    ["select price as v from lines where id in (3, 5) union all select exact + 1 from lines where id < 3 order by v"],
    ["select count(*) as n from (select exact from lines union select price - 1 from lines) t"],
    ["select sum(exact) over (order by id) as a, rank() over (order by exact nulls first) as b from lines order by id"],
    [
      "select sum(price) over w as a, lag(exact) over w as b from lines window w as (order by id rows 1 preceding) order by id",
    ],
    ["select * from totals order by total"],
    ["select d.total * 2 as twice from dear d where total >= ? order by 1", "641.5m"],
    ["with t as (select price * qty as v from lines) select sum(v) as total from t where v > ?", "0.3m"],
    [
      "with recursive up(n, v) as (select 1, cast(100 as numeric) union all select n + 1, round(v * 1.05, 2) from up where n < 4) select v from up",
    ],
  ]);
  expect(answers).not.toContain("refused");
});

test("writing decs gives PostgreSQL's answers", async () => {
  const answers = await onBoth([
    ["update lines set price = price + ? where id = 1 returning price", "0.70m"],
    ["update lines set price = price - :n where price >= :n and id = 1 returning price", "{ n: 0.80m }"],
    ["update lines set exact = exact - :n where exact >= :n returning exact", "{ n: 50.00m }"],
    ["update lines set price = price / 3, exact = price * rate where id = 4 returning price, exact, price * 3 as back"],
    ["update lines set (price, qty) = (price * 1.005, price) where id = 3 returning price, qty"],
    ["update lines set price = t.total from totals t where t.kind = lines.kind and id = 2 returning price"],
    [
      "insert into lines (id, price) values (2, ?) on conflict (id) do update set price = lines.price + excluded.price returning price",
      "0.005m",
    ],
    [
      "insert into lines (id, price, exact) select id + 10, exact * 1.111, price from lines where id < 4 order by exact returning price, exact",
    ],
    ["delete from lines where exact < ? returning id", "0m"],
    ["select * from lines order by id"],
    ["update lines set price = ? where id = 1", "100000000.00m"],
    ["update lines set price = 'lots' where id = 1"],
    ["select price / 0 from lines"],
  ]);
  expect(answers.indexOf("refused")).toBe(answers.length - 3);
});

test("a test in a select list or after returning is a bool", async () => {
  await onBoth([
    [
      "select not paid as a, qty > 2 as b, price is null as c, qty in (1, 3) as d, kind like 'a%' as e from lines order by id",
    ],
    ["select paid and qty > 1 as a, qty between 1 and 2 as b, (paid or false) as c, true as d from lines order by id"],
    ["select exists (select 1 from lines where qty = 9) as a, (select paid from lines where id = 2) as b"],
    ["select coalesce(paid, false) as a, case when qty > 2 then paid else qty = 1 end as b from lines order by id"],
    ["with t as (select id, qty > 2 as big from lines) select * from t union all select 9, false order by id"],
    ["select count(*) > 0 as a, cast(1 as boolean) as b, case when 1 < 2 then 1 else 0 end as number from lines"],
    ["update lines set qty = 0 where id = 1 returning qty = 0 as gone"],
  ]);
});

test("random money statements agree on both engines", async () => {
  const dec = fc
    .tuple(fc.integer({ min: -30_000, max: 30_000 }), fc.integer({ min: 0, max: 3 }))
    .map(([units, scale]) => (units / 10 ** scale).toFixed(scale));
  const column = fc.constantFrom("price", "price", "exact", "rate");
  const { amount } = fc.letrec<{ amount: string }>((tie) => ({
    amount: fc.oneof(
      { maxDepth: 3 },
      column,
      fc
        .tuple(
          tie("amount"),
          fc.constantFrom("+", "-", "*"),
          fc.oneof(tie("amount"), fc.constantFrom("qty", "1.05", "3")),
        )
        .map(([a, operator, b]) => `(${a} ${operator} ${b})`),
      fc.tuple(column, fc.constantFrom("3", "0.7", "(qty + 1)")).map(([a, b]) => `round(${a} / ${b}, 3)`),
      tie("amount").map((a) => `coalesce(abs(${a}), 0)`),
    ),
  }));
  const comparison = fc.constantFrom("=", "<>", "<", "<=", ">", ">=");
  const shapes = (a: string, b: string, is: string, value: string) => [
    [`select id from lines where ${a} ${is} ? order by id`, `${value}m`],
    [`select id from lines where ${a} ${is} ${b} order by id`],
    [`select id, ${a} as v from lines order by ${b} nulls first, id`],
    [`select kind, sum(${a}) as v from lines group by kind having max(${b}) ${is} ? order by kind`, `${value}m`],
    ["select avg(price) as a, avg(exact) as b, sum(price) / sum(rate + 1) as c from lines"],
    [`select count(*) as n, min(id) as id from lines group by ${a} order by 2`],
    [`update lines set price = (price + ${a} + ?) % 500 where qty ${is} 2 and id = 7 returning price`, `${value}m`],
  ];
  const statement = fc
    .tuple(amount, amount, comparison, dec, fc.nat(6))
    .map(([a, b, is, value, shape]) => shapes(a, b, is, value)[shape]);
  const rows = fc
    .sample(fc.tuple(dec, dec, fc.nat(5)), { seed: 13, numRuns: 20 })
    .map(([price, exact, qty], index) => `[${index + 7}, ${price}m, 0.0${index}5m, ${exact}m, ${qty}, "k${qty}"]`);
  const filling = `db.exec_many("insert into lines values (?, ?, ?, ?, ?, ?, true)", [${rows}])?`;
  expect(await onBoth(fc.sample(statement, { seed: 13, numRuns: 400 }), filling)).not.toContain("refused");
});

test("sortable text sorts as its dec does, and gives it back", () => {
  const dec = fc.tuple(fc.bigInt(-(10n ** 30n), 10n ** 30n), fc.nat(30)).map(([units, scale]) => new Dec(units, scale));
  const property = fc.property(dec, dec, (a, b) => {
    const [x, y] = [a, b].map((each) => toSortable(each).trimEnd());
    expect(x < y ? -1 : Number(x > y)).toBe(compareDecs(a, b));
    expect(fromSortable(toSortable(a))).toEqual(a);
  });
  fc.assert(property, { seed: 13, numRuns: 500 });
});

describe("on SQLite", () => {
  const run = (source: string) => sqlite.lines(`${shop("decimal_text")}\n${source}`);

  test("what cannot be right is refused, naming the column and the remedy", async () => {
    expect(
      await run(`db.exec("create table wide (v decimal(30,10), exact decimal_text); insert into wide (exact) values ('n/a')")?
        print(db.exec("insert into wide (v) values (?)", 1234567890.1234567891m).error)
        print(db.query("select * from wide where exact > 1").error)
        print(db.query("select 1 from lines a join lines b using (exact)").error)
        print(db.query("select price * 900000000000000000 from lines").error)
        print(db.error_kind(db.exec("update lines set price = 1e9")), db.one("select exact from wide"))`),
    ).toEqual([
      "wide.v would lose digits of 1234567890.1234567891, because SQLite keeps 15: round the value, or declare the column decimal_text",
      'wide.exact holds "n/a", which is no dec: correct that row',
      "SQLite cannot join on the dec column exact by its name alone: write on a.exact = b.exact",
      "arithmetic on lines.price has passed 18 digits: write cast(lines.price as numeric) to lift that limit",
      'check { exact: "n/a" }',
    ]);
  });

  test("triggers, checks and generated columns keep the scale, with SQLite's own functions alone", async () => {
    expect(
      await run(`db.exec("create table accounts (balance decimal(10,2), quarter decimal(10,2) as (balance / 4), cap decimal_text check (cap <= 100))")?
        db.exec("create trigger book after insert on lines begin update accounts set balance = balance + new.price; end")?
        db.exec("insert into accounts values (0, ?)", 20.00m)?
        db.exec_many("insert into lines (price) values (?)", [[0.10m], [0.70m]])?
        print(db.one("select balance from accounts where balance >= ?", 0.80m))
        print(db.one("update accounts set balance = 10 returning quarter"), db.error_kind(db.exec("update accounts set cap = '1000'")))
        print(db.query("select name from sqlite_schema where sql like '%quillo_dec%'"))`),
    ).toEqual(["{ balance: 0.80m }", "{ quarter: 2.50m } check", "[]"]);
  });

  test("columns keep their names, aliases work in a where, and other SQL is left alone", async () => {
    expect(
      await run(`print(db.one("select sum(price), max(exact)+1 from lines"))
        print(db.query("select price * qty as total from lines where total > ? order by total", 39.99m))
        print(db.one("select 7 / 2 as a, 0.1 + 0.2 as b, avg(qty) as c, coalesce(null, 'x') as d, x'00ff' is null as e from lines where id < 3"))
        print(db.one("select coalesce(price, 'free') as a, json_array(price * 2) as b, ? as c, ? as d from lines where id = 1", 1.50m, false))
        db.exec("create table copied as select kind, sum(price) as total from lines group by kind")?
        print(db.one("select * from copied"))`),
    ).toEqual([
      '{ "sum(price)": 207.04m, "max(exact)+1": 101m }',
      "[{ total: 40.00m }, { total: 601.50m }]",
      '{ a: 3, b: 0.30000000000000004, c: 2.0, d: "x", e: false }',
      '{ a: "0.10", b: "[0.2]", c: 1.50m, d: false }',
      '{ kind: "a", total: 0.8 }',
    ]);
  });

  test("comparing a column with a value still uses its index", () => {
    const catalog = () => ({ columns: [{ name: "price", type: declaredType("decimal(8,2)") }], view: null });
    const { sql } = rewriteStatement(
      "select 1 from t where price > ?",
      [{ kind: "digits", column: "", fitsReal: true }],
      catalog,
    );
    expect(sql.replace(/ +/g, " ").trim()).toBe("select 1 from t where price > cast(? as numeric)");
  });
});

test.each([sqlite, postgres])("on $name, a transfer neither makes nor loses a cent", (engine) => {
  const folder = programFolder({
    "main.qwe": `db.open("${engine.target()}")
      db.exec("create table accounts (id integer primary key, balance decimal(10,2))")?
      db.exec("insert into accounts values (1, 10), (2, 10)")?
      fn add(move) = db.exec("update accounts set balance = balance + :amount where id = :id", move)
      fn in_place(amount) = db.transaction(() => {
          db.exec("update accounts set balance = balance - ? where id > 0 and id = 1", amount)?
          add({ id: 2, amount })?
      })
      fn give(id, amount) = add({ id, amount })
      fn by_helper(amount) = db.transaction(() => { give(1, -amount)?; give(2, amount)? })
      fn balances() = db.query("select balance from accounts order by id")? | map((row) => row.balance)
      for amount in [0.005m, "0.005", 0.005, -0.015m, 0.006m, 1] { print(is_err(attempt(() => in_place(amount))), balances()) }
      print(attempt(() => by_helper(0.125m)).error, balances())
      give(1, 0.005m)?
      print(balances())
      db.transaction(() => {
          db.exec("update accounts set balance = balance + ? where id = ?", 0.005m, 1)?
          db.exec("update accounts set balance = balance - ? where id = ?", 1m, 1)?
      })?
      print(balances())`,
  });
  const { stdout, stderr } = quillo(folder, "run", "main.qwe");
  expect(stdout.trim().split("\n"), stderr).toEqual([
    ...Array(4).fill("true [10.00m, 10.00m]"),
    "false [9.99m, 10.01m]",
    "false [8.99m, 11.01m]",
    expect.stringMatching(/accounts.balance keeps 2 decimals.* -0.125 .*\[8.99m, 11.01m\]$/),
    "[9.00m, 11.01m]",
    "[8.01m, 11.01m]",
  ]);
});
