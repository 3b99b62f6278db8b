import { describe, expect, test } from "vitest";
import { linesOf, onBothEngines, usePostgres } from "./engines.ts";

const COUNTER = `db.exec("create table counter (n integer); insert into counter values (0)")
  fn add_one() {
    let n = db.one("select n from counter")?.n
    db.exec("update counter set n = ?", n + 1)?
    true
  }
  fn counted() = db.one("select n from counter")?.n\n`;

onBothEngines(({ lines }) => {
  test("racing transactions that read and then write lose no update, and nearly all succeed", async () => {
    const [line] = await lines(`${COUNTER}
      let results = parallel(for _ in 0..60 => () => db.transaction(add_one))
      print(count(results, (result) => !is_err(result)), counted())`);
    const [succeeded, counted] = line.split(" ").map(Number);
    expect(counted).toBe(succeeded);
    expect(succeeded).toBeGreaterThanOrEqual(57);
  });

  test("a function that goes on after a refused row does what it does outside the database once", async () => {
    expect(
      await lines(`db.exec("create table seats (label text unique)")
        let runs = 0
        fn seat(label) = db.exec("insert into seats values (?)", label)
        print(db.transaction(() => {
          seat("a")?
          let kind = db.error_kind(seat("a"))
          runs += 1
          print(kind)
          seat("b")?
          db.error_kind(db.exec("insert into seats values ('b')"))
        }), runs)
        print(db.transaction(() => { seat("c")?; db.error_kind(db.exec("insert into seats values ('c')")) }))
        print(db.one("select count(*) as n from seats"))`),
    ).toEqual(["unique", "unique 1", "unique", "{ n: 3 }"]);
  });
});

describe("PostgreSQL", () => {
  const { lines, target, tenantTarget } = usePostgres();

  /** The transaction loses a race on its first run, after it has done `effect`. */
  const losing = (effect: string, options = "") =>
    lines(`${COUNTER}
      let other = db.connect("other.db")?
      other.exec("create table log (n integer)")?
      let shared = 0
      fn race() {
        let captured = 0
        db.transaction(${options}() => {
          let n = counted()
          ${effect}
          if db.one("select nextval('turn') as run")?.run == 1 { wait_for_turn(2) }
          db.exec("update counter set n = ?", n + 1)?
          "done"
        })
      }
      db.exec("create sequence turn minvalue 0; select setval('turn', 0)")
      fn wait_for_turn(turn) { while db.one("select last_value from turn")?.last_value < turn { sleep(1) } }
      fn interfere() {
        wait_for_turn(1)
        db.exec("update counter set n = 10")?
        db.one("select nextval('turn')")
      }
      let [result, _] = parallel(race, interfere)
      print(db.error_kind(result) ?? result, counted())`);

  test.each([
    ["nothing", "null"],
    ["assigning its own variable", "let own = 0; own += 1; let _ = map([1], (x) => x + own)"],
    ["reading the clock and chance", "let _ = [now(), uuid()]"],
  ])("a lost race is retried after %s", async (_, effect) => {
    expect(await losing(effect)).toEqual(["done 11"]);
  });

  test.each([
    ["printing", 'print("once")'],
    ["assigning a top-level variable", "shared += 1"],
    ["assigning a variable of the function around it", "captured += 1"],
    ["writing a file", 'write_file("a.txt", "x")?'],
    ["writing to another database", 'other.exec("insert into log values (1)")?'],
  ])("a lost race is a conflict after %s", async (_, effect) => {
    expect((await losing(effect)).filter((line) => line !== "once")).toEqual(["conflict 10"]);
  });

  test("`retries` decides, when it is given", async () => {
    expect(await losing('print("run")', "{ retries: 1 }, ")).toEqual(["run", "run", "done 11"]);
    expect(await losing("null", "{ retries: 0 }, ")).toEqual(["conflict 10"]);
  });

  test.each([target, tenantTarget])(
    "transactions that race to make one of Quillo's tables all succeed (%#)",
    async (url) => {
      const source = `db.open("${url()}")
      fn job() = null
      let begun = 0
      fn add() = db.transaction(() => {
        db.one("select 1")?
        begun += 1
        while begun < 4 { sleep(1) }
        enqueue(job, [], { after: "1h" })
      })
      with_tenant("north", () => print(filter(parallel(add, add, add, add), is_err)))`;
      expect(await linesOf(source)).toEqual(["[]"]);
    },
  );

  test("a transaction's writes take one transaction id between them", async () => {
    expect(
      await lines(`db.exec("create table t (n integer)")
        db.transaction(() => { for n in 0..100 { db.exec("insert into t values (?)", n)? } })?
        print(db.one("select count(distinct xmin::text) as ids from t"))`),
    ).toEqual(["{ ids: 1 }"]);
  });

  test("a statement prepared before a change of schema still runs in a transaction", async () => {
    expect(
      await linesOf(`db.open("${target()}&pool_size=1"); db.exec("create table t as select 1 as a")
        fn read() = db.transaction(() => db.one("select * from t"))
        print(read()); db.exec("alter table t add b integer"); print(read())`),
    ).toEqual(["{ a: 1 }", "{ a: 1, b: null }"]);
  });

  const DESKS = { "migrations/1.sql": "create table desks (label text)" };

  test.each([1, 8])("`with_tenant` inside transactions that fill a pool of %i gets a connection", async (size) => {
    expect(
      await linesOf(
        `db.open("${tenantTarget()}&pool_size=${size}"); db.migrate()
        fn audit() = with_tenant("audit", () => db.exec("insert into desks values ('seen')"))
        let results = parallel(for n in 0..20 => () => with_tenant(\`t\${n % 10}\`, () => db.transaction(() => { sleep(5); audit() })))
        print(filter(results, is_err), with_tenant("audit", () => db.one("select count(*) as n from desks")))`,
        DESKS,
      ),
    ).toEqual(["[] { n: 20 }"]);
  });

  test("one tenant's slow work leaves connections for the others", async () => {
    expect(
      await linesOf(
        `db.open("${tenantTarget()}"); db.migrate()
        for name in ["slow", "quick"] { with_tenant(name, () => null) }
        let holding = 0
        let is_over = false
        fn hold() = with_tenant("slow", () => db.transaction(() => { holding += 1; while !is_over { sleep(1) } }))
        fn visit() {
          while holding < 6 { sleep(1) }
          print(with_tenant("quick", () => db.query("select * from desks")), holding)
          is_over = true
        }
        parallel([visit, ...for _ in 0..12 => hold])`,
        DESKS,
      ),
    ).toEqual(["[] 6"]);
  });
});
