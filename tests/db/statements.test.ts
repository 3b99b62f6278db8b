import { expect, test } from "vitest";
import { onBothEngines } from "./engines.ts";

onBothEngines(({ name, serial, lines, run }) => {
  const table = `db.exec("create table pots (id ${serial}, glaze text unique, cm integer check (cm > 0))")\n`;

  test("rows are maps in column order", async () => {
    expect(
      await lines(`${table}
        db.exec("insert into pots (glaze, cm) values (?, ?), (?, ?)", "ash", 12, "tin", null)
        print(db.query("select cm, glaze from pots order by id"))
        print(db.one("select * from pots order by id desc"), db.one("select * from pots where id = 9"))
        print(db.one('select 1 as "2", 2 as "1", 3 as "__proto__", 4 as "then", 5 as "a\\\\""b"'))`),
    ).toEqual([
      '[{ cm: 12, glaze: "ash" }, { cm: null, glaze: "tin" }]',
      '{ id: 2, glaze: "tin", cm: null } null',
      '{ "2": 1, "1": 2, __proto__: 3, then: 4, "a\\\\\\"b": 5 }',
    ]);
  });

  test("changes counts matched rows, and none for reads and schema statements", async () => {
    expect(
      await lines(`${table}
        let upsert = "insert into pots (glaze, cm) values (?, 1) on conflict (glaze) do update set cm = 2"
        print(map([
          db.exec("insert into pots (glaze) values ('a'), ('b')"), db.exec("update pots set cm = cm"),
          db.exec(upsert, "a"), db.exec(upsert, "c"), db.exec("select * from pots"),
          db.exec("create table copies as select * from pots"), db.exec("delete from pots where glaze = 'z'"),
          db.exec("with old as (select 1 as id) delete from pots where id in (select id from old) returning id"),
        ], (r) => r.changes))`),
    ).toEqual(["[2, 2, 1, 1, 0, 0, 0, 1]"]);
  });

  test("values come back as they went in", async () => {
    expect(
      await lines(`
        for v in [null, "", "ž 🏺 '?'", 7, -9223372036854775808, 9223372036854775807, 9007199254740993, 6.0, 0.1, 1e300] {
          let back = db.one("select ? as v", v).v
          if back != v || type_of(back) != type_of(v) { print(v, back) }
        }
        print(db.one("select ? * ? as v", 100000, 100000).v, db.one("select 3 * ? as v", 0.5).v)`),
    ).toEqual(["10000000000 1.5"]);
  });

  test("what cannot be stored is an error value, and nothing runs", async () => {
    expect(
      await lines(`${table}
        let add = (v) => db.exec("insert into pots (glaze) values (?)", v)
        print(add(err("cracked")), map([math.nan, math.inf, () => 1, [() => 1]], (v) => is_err(add(v))))
        print(db.exec("insert into pots (glaze) values (:g)", { g: err("named") }), db.query("select * from pots"))`),
    ).toEqual(['err("cracked") [true, true, true, true]', 'err("named") []']);
  });

  test("placeholders are filled by position or from one map", async () => {
    expect(
      await lines(`
        print(db.one("select :a as x, :b as y, :a as z, ':c' as s /* :d ? */ -- :e", { b: 2, a: 1, spare: 0 }))
        print(db.one("select $2 as x, $1 as y, $2 as z", "p", "q"), db.one("select 1 as x", { ignored: 1 }))
        print(db.one("select 1 as x where :g is null or 'a' = :g", { g: null }), db.one("select ?||'!' as x", "hi"))
        for r in [db.one("select ?"), db.one("select 1", 2), db.one("select :a", {}), db.one("select :a", 1), db.one("select :a, ?", 1)] {
          print(r.error)
        }`),
    ).toEqual([
      '{ x: 1, y: 2, z: 1, s: ":c" }',
      '{ x: "q", y: "p", z: "q" } { x: 1 }',
      '{ x: 1 } { x: "hi!" }',
      "the SQL has 1 placeholder but was given 0 values",
      "the SQL has 0 placeholders but was given 1 value",
      "the map has no `a` for the placeholder :a",
      "`:name` placeholders are filled from one map",
      "the SQL mixes `?` and `:name` placeholders: use one kind",
    ]);
  });

  test("error_kind names each broken constraint", async () => {
    expect(
      await lines(`${table}
        db.exec("create table lids (pot integer not null references pots (id) on delete restrict)")
        db.exec("insert into pots values (1, 'ash', 1); insert into lids values (1)")
        print(map([
          "insert into pots values (1, 'x', 1)", "insert into pots values (2, 'ash', 1)", "insert into pots values (3, 'y', 0)",
          "insert into lids values (null)", "insert into lids values (9)", "delete from pots", "select nonsense",
        ], (sql) => db.error_kind(db.exec(sql))))`),
    ).toEqual(['["unique", "unique", "check", "not_null", "foreign_key", "foreign_key", null]']);
  });

  test("a write that is refused only as it commits is not reported as done", async () => {
    expect(
      await lines(`${table}
        db.exec("create table lids (pot integer references pots (id) deferrable initially deferred)")
        print(db.error_kind(db.one("insert into lids values (9) returning pot")))
        print(db.error_kind(db.exec("insert into lids values (9) returning pot")))
        print(db.error_kind(db.transaction(() => db.exec("insert into lids values (9)").changes)), db.query("select * from lids"))`),
    ).toEqual(["foreign_key", "foreign_key", "foreign_key []"]);
  });

  test("a script is all or nothing, and only `exec` without values runs one", async () => {
    expect(
      await lines(`${table}
        let twice = "insert into pots (glaze) values ('a;'); insert into pots (glaze) values ('a;')"
        print(db.error_kind(db.exec(twice)), db.error_kind(db.exec("begin; " + twice + "; commit")))
        print(map([db.query("select 1; select 2"), db.exec("select ?; select 2", 1), db.exec(" ; -- nothing")], is_err))
        print(db.query("select * from pots;"))
        db.exec("begin; insert into pots (glaze) values ('b'); savepoint s; delete from pots; rollback to s; commit")
        db.exec("savepoint s; insert into pots (glaze) values ('c'); release s")
        print(db.one("select count(*) as n from pots").n)`),
    ).toEqual(["unique unique", "[true, true, true]", "[]", "2"]);
  });

  test("SQL may neither leave a transaction open nor end another's", async () => {
    expect(
      await lines(`${table}
        print(map(["begin", "commit", "rollback", "savepoint s", "begin; insert into pots (cm) values (1)"], (s) => is_err(db.exec(s))))
        let _ = db.transaction(() => {
          db.exec("insert into pots (cm) values (2)")?
          print(map(["commit", "end", "select 1; commit", "begin; commit", "release _quillo"], (s) => is_err(db.exec(s))))
          err("undo")
        })
        print(db.query("select * from pots"))`),
    ).toEqual(["[true, true, true, true, true]", "[true, true, true, true, true]", "[]"]);
  });

  test("the body of a trigger or function is part of its statement", async () => {
    const definition =
      name === "SQLite"
        ? `create trigger bigger after insert on pots begin
             update pots set cm = case when new.cm > 1 then 50 else 60 end; update pots set cm = cm + 1; end`
        : `create function bigger() returns trigger language plpgsql as $f$ begin new.cm := 50; new.cm := new.cm + 1; return new; end $f$;
           create trigger bigger before insert on pots for each row execute function bigger();
           create function twice(n int) returns int begin atomic select 1; select case when true then $1 * 2 end; end`;
    expect(
      await lines(`${table} db.exec(${JSON.stringify(`${definition}; insert into pots (cm) values (5)`)})?
        print(db.one("select cm from pots"))`),
    ).toEqual(["{ cm: 51 }"]);
  });

  test("exec_many writes every row or none", async () => {
    expect(
      await lines(`${table}
        let add = "insert into pots (glaze, cm) values (?, ?)"
        print(db.exec_many(add, for n in 0..2500 => [str(n), n % 2 == 0 ? null : n]), db.exec_many(add, []))
        print(db.error_kind(db.exec_many(add, (for n in 0..1500 => ["x" + n, 1]) + [["7", 1]])), db.exec_many(add, [["a", 1], ["b"]]).error)
        db.transaction(() => {
          let _ = db.exec_many(add, [["kept?", 1], ["7", 1]])
          db.exec_many("insert into pots (glaze) values (:g)", [[{ g: "named" }]])
        })
        print(db.one("select count(*) as n from pots").n)`),
    ).toEqual(["{ changes: 2500 } { changes: 0 }", "unique row 1 has 1 values, but row 0 has 2", "2501"]);
    expect((await run('db.exec_many("select ?", [1])')).logged).toContain("row 0 is an int");
  });

  test("a cached statement follows a change of schema", async () => {
    expect(
      await lines(`${table}
        db.exec("insert into pots (glaze, cm) values ('ash', 3)")
        let show = () => print(db.one("select * from pots where id = ?", 1))
        show()
        let _ = db.transaction(() => {
          db.exec("alter table pots drop column cm; alter table pots add column lid boolean default true")?
          show()
          err("undo")
        })
        show()`),
    ).toEqual([
      '{ id: 1, glaze: "ash", cm: 3 }',
      '{ id: 1, glaze: "ash", lid: true }',
      '{ id: 1, glaze: "ash", cm: 3 }',
    ]);
  });

  test("two result columns of one name are an error, before anything is written", async () => {
    const { printed } =
      await run(`db.exec("create table users (id integer); create table posts (id integer, author integer)")
      print(db.query("select * from posts join users on users.id = author").error)
      print(is_err(db.one("insert into users values (1) returning id, id + 1 as id")), db.query("select * from users"))
      print(db.query("select posts.id, users.id as author from posts join users on users.id = author"))`);
    expect(printed).toMatch(/^the query gives two columns named `id`: .*`as`\ntrue \[\]\n\[\]\n$/);
  });

  test("more statements than are kept prepared all still run", async () => {
    expect(await lines("print(sum(for n in 0..1200 => db.one(`select ${n % 600} + ? as n`, 1).n))")).toEqual([
      "360600",
    ]);
  });

  test("only tables' names are reserved, not columns'", async () => {
    expect(
      await lines(`db.exec("create table t (_quillo_flag integer); insert into t (_quillo_flag) values (1)")?
        print(db.one("select _quillo_flag as _quillo_note from t"))`),
    ).toEqual(["{ _quillo_note: 1 }"]);
  });

  test("Quillo's own tables are out of reach", async () => {
    expect(
      await lines(
        `db.migrate()
         print(filter([
           'create table "_Quillo_x" (n integer)', "drop table _QUILLO_MIGRATIONS", "update _quillo_migrations set name = 'x'",
           "create view v as select * from _quillo_sessions", "create table ok (n integer); delete from _quillo_migrations",
           "alter table t rename to _quillo_t",
         ], (sql) => !contains(db.exec(sql).error ?? "", "reserved")))
         print(db.one("select m.name, '_quillo_jobs' as word from _quillo_migrations m /* _quillo_jobs */"), is_err(db.query("select * from ok")))`,
        { "migrations/1.sql": "create table t (n integer)" },
      ),
    ).toEqual(["[]", '{ name: "1.sql", word: "_quillo_jobs" } true']);
  });
});

onBothEngines(({ lines }) => {
  test("text for a column of numbers or bools is converted or refused", async () => {
    expect(
      await lines(`db.exec("create table t (id integer unique, n bigint, x real, ok boolean, span interval)")
        fn add(n, x, ok, span) = !is_err(db.exec("insert into t values (1, ?, ?, ?, ?)", n, x, ok, span))
        print(add("", 1, true, null), add("2.5", 1, true, null), add(1, "1,5", true, null), add(1, 1, "maybe", null))
        print(add(" 12", "1.5e1", "on", "1 day"), db.query("select n, x, ok, span from t")?)
        print(is_err(db.exec("update t set n = :n", { n: "many" })), is_err(db.exec("update t set (x, n) = (?, ?)", 1, [1])))
        print(is_err(db.exec("insert into t (id) values (1) on conflict (id) do update set n = ?", "many")))
        print(is_err(db.exec_many("insert into t (n) values (?)", [[1], ["two"]])))
        print(db.query("update t set ok = ?, n = ? returning ok, n", "False", 2.0m)?)`),
    ).toEqual([
      "false false false false",
      'true [{ n: 12, x: 15.0, ok: true, span: "1 day" }]',
      "true true",
      "true",
      "true",
      "[{ ok: false, n: 2 }]",
    ]);
  });
});
