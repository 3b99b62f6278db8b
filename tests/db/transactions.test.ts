import { expect, test } from "vitest";
import { linesOf, onBothEngines } from "./engines.ts";

const TABLE = `db.exec("create table notes (n integer unique)")
  fn add(n) = db.exec("insert into notes values (?)", n)
  fn all() = map(db.query("select n from notes order by n"), (row) => row.n)\n`;

onBothEngines(({ lines, run, target }) => {
  test("any value but an error commits, and an error or a failure rolls back", async () => {
    expect(
      await lines(`${TABLE}
        print(db.transaction(() => { add(1)?; null }), db.transaction(() => { add(2)?; false }))
        print(db.transaction(() => { add(3)?; err("no") }), attempt(() => db.transaction(() => { add(4)?; 1 / 0 })) ?? "failed", all())`),
    ).toEqual(["null false", 'err("no") failed [1, 2]']);
  });

  test("a dropped error rolls back, wherever it was dropped", async () => {
    expect(
      await lines(`${TABLE}
        fn careless() { add(1); add(1); null }
        print(map([
          () => { careless(); "done" },
          () => { for n in [2, 2] { add(n) }; "done" },
          () => map([3, 3], add),
        ], (work) => db.error_kind(db.transaction(work))))
        print(db.transaction(() => { add(4)?; db.transaction(() => err("inner")); "done" }), all())`),
    ).toEqual(['["unique", "unique", "unique"]', 'err("inner") []']);
  });

  test("a handled error undoes only its statement", async () => {
    expect(
      await lines(`${TABLE}
        print(db.transaction(() => {
          add(1)?
          let _ = add(1)
          let _ = db.query("select nonsense from ?", 1)
          if is_err(db.query("select * from nowhere")) { add(2)? }
          add(1) ?? "had it"
        }), all())`),
    ).toEqual(["had it [1, 2]"]);
  });

  test("nested transactions are savepoints", async () => {
    expect(
      await lines(`${TABLE}
        db.transaction(() => {
          add(1)?
          let _ = db.transaction(() => { add(2)?; db.transaction(() => add(3))?; err("inner") })
          db.transaction(() => add(4))
        })
        let _ = db.transaction(() => { db.transaction(() => add(5))?; err("outer") })
        print(all())`),
    ).toEqual(["[1, 4]"]);
    const nested = await run('db.transaction(() => db.transaction({ isolation: "serializable" }, () => 1))');
    expect(nested.logged).toContain("`isolation` belongs to the outermost");
  });

  test("others neither see a waiting transaction's work nor join it", async () => {
    expect(
      await lines(`${TABLE}
        let stage = 0
        let [_, seen] = parallel(
          () => db.transaction(() => { add(1)?; stage = 1; while stage < 2 { sleep(1) }; sleep(20); err("undo") }),
          () => { while stage < 1 { sleep(1) }; let seen = all(); stage = 2; add(2)?; seen },
        )
        print(seen, all())`),
    ).toEqual(["[] [2]"]);
  });

  test("retries make racing updates add up", async () => {
    expect(
      await lines(`${TABLE}
        add(0)
        let results = parallel(for _ in 0..6 => () => db.transaction({ isolation: "serializable", retries: 20 }, () => {
          let n = db.one("select n from notes").n
          sleep(1)
          db.exec("update notes set n = ?", n + 1)
        }))
        print(filter(results, is_err), all())`),
    ).toEqual(["[] [6]"]);
  });

  test("a function that `parallel` has stopped does not commit", async () => {
    expect(
      await lines(`${TABLE}
        let added = false
        let _ = attempt(() => parallel(
          () => db.transaction(() => { add(1)?; added = true; sleep(30) }),
          () => { while !added { sleep(1) }; 1 / 0 },
        ))
        add(1)?
        print(all())`),
    ).toEqual(["[1]"]);
  });

  test("each database has its own transactions, and one target has one connection", async () => {
    const main = target();
    expect(
      await linesOf(`db.open("${main}"); ${TABLE}
        let same = db.connect("${main}")?
        let other = db.connect("other.db")?
        other.exec("create table log (n integer)")
        let _ = db.transaction(() => {
          same.exec("insert into notes values (1)")?
          other.transaction(() => { add(2)?; other.exec_many("insert into log values (?)", [[7]]) })?
          err("undo")
        })
        print(all(), other.query("select * from log"), other.sql_name("a"), attempt(() => other.one(5)) ?? "checked")`),
    ).toEqual(['[] [{ n: 7 }] "a" checked']);
  });
});
