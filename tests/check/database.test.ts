// The checker against a schema. Each case is a line of one program, so that PGlite starts only a few times.

import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { namesIn } from "../../runtime/analysis/database/schema.ts";
import { BUILTINS } from "../../runtime/builtins/index.ts";
import { createSqlInspector } from "../../runtime/hosts/node/sql-inspector.ts";
import { LanguageService } from "../../runtime/language-service/service.ts";
import { quillo } from "../support/quillo.ts";
import { folderWith } from "../web/support.ts";

const inspectSql = createSqlInspector("wait");

const SCHEMA = `create table owners (id integer primary key, name text not null, admin integer default 0, paid boolean not null);
  create table plants (id integer primary key, owner integer references owners, name text not null, height integer not null,
    price decimal(8,2), message text);
  create view tall as select name from plants where height > 100;`;

function serviceFor(source: string, files: Record<string, string> = { "migrations/1.sql": SCHEMA }) {
  const all = { ...files, "main.qwe": source };
  const listFolder = (folder: string) => namesIn(folder, Object.keys(all));
  return new LanguageService({
    main: "main.qwe",
    builtins: BUILTINS,
    read: (path) => all[path] ?? null,
    listFolder,
    inspectSql,
  });
}

/** Each error as its code and the text that it points at. */
const errorsIn = (source: string, files?: Record<string, string>) =>
  serviceFor(source, files)
    .findings()
    .filter(({ level }) => level === "error")
    .map(({ code, at, message }) => ({ line: at.line, message, found: `${code} ${source.slice(at.start, at.end)}` }));

const OPEN = 'db.open("a.db")?; db.migrate()?\n';
const PLANT = 'db.one("select name, height from plants")?';

const HELPERS = `type Plant = { name: str, height: int }
  let COLUMNS = "name, height"
  fn names() = db.query("select name from plants")
  fn by_id(id) { let row = db.one("select name from plants where id = ?", id)?; row ?? reply 404 }
`;

/** Code, then the errors that it must cause. */
const CASES: [string, ...string[]][] = [
  ['db.query("select name from plant")', "sql_table_unknown plant"],
  ["db.query(\"select 'é\\n\\u{1F331}', nmae from plants where id = ?\", 1)", "sql_column_unknown nmae"],
  [
    'db.query("select p.name from plants p join owners o on o.id = p.owner where o.height > ?", 1)',
    "sql_column_unknown height",
  ],
  ["db.query(`select ${COLUMNS} from plants order by hieght`)", "sql_column_unknown hieght"],
  ['db.query("select name from plants order by " + (now() > 0 ? "name" : "age"))', "sql_column_unknown age"],
  ['{ fn all(sql) = db.query(sql); all("select nope from plants") }', "sql_column_unknown nope"],
  ['db.exec("update plants set hieght = 1; delete from plants")', "sql_column_unknown hieght"],
  ['db.exec("insert into plants (nam) values (?)", 1)', "sql_column_unknown nam"],
  ['db.query("select name, height from plants wher height > 1")', "sql_invalid height"],
  ['db.query("select o.* from plants")', "sql_invalid o"],
  ['db.query("select name from plants order by 2")', expect.stringMatching(/^sql_invalid /)],
  ['for o in db.query("select count(*) n from owners")? => !o.n', "integer_condition o.n"],
  ['db.query("select id from plants, owners")', "sql_invalid id"],
  ['db.query("select name from plants where id = ? and height = ?", 1)', "sql_values_mismatch ?"],
  ['db.query("select name from plants where id = ?", 1, 22)', "sql_values_mismatch 22"],
  ['db.query("select name from plants where id = :id", { di: 1 })', "sql_values_mismatch :id"],
  ['db.exec_many("update plants set height = ? where id = ?", [[1, 2], [3]])', "sql_values_mismatch ?"],
  ['db.query("select * from tall, tall t")', "sql_column_repeated select * from tall, tall t"],
  [`${PLANT}.price`, "field_unknown price"],
  [`${PLANT}.message`, "field_unknown message"],
  [`${PLANT}["price"]`, 'field_unknown "price"'],
  ["for row in names()? => row.height", "field_unknown height"],
  ["by_id(1).height", "field_unknown height"],
  ["db.transaction(() => by_id(1))?.height", "field_unknown height"],
  ["map(names()?, (row) => row.height)", "field_unknown height"],
  ["{ fn label(row) = row.title; map(names()?, label) }", "field_unknown title"],
  ["{ fn label(row: map) = row.title; label(by_id(1)) }", "field_unknown title"],
  ["{ let more = { ...by_id(1), age: 1 }; [more.age, more.name, more.size] }", "field_unknown size"],
  ["{ fn f() -> list<Plant> = names(); f() }", "result_mismatch names()"],
  ["{ fn f() -> Plant? = by_id(1); f() }", "result_mismatch by_id(1)"],
  ["map(names()?, Plant)", "record_mismatch Plant"],
  ['db.one("select admin from owners")?.admin ? 1 : 2', 'integer_condition db.one("select admin from owners")?.admin'],
  ['filter(db.query("select admin from owners")?, (o) => o.admin)', "integer_condition o.admin"],
  ['for o in db.query("select count(*) as n from owners")? => !o.n', "integer_condition o.n"],
  ['for o in db.query("select admin from owners")? => <input checked={o.admin}/>', "integer_condition o.admin"],
  ['for o in db.query("select admin from owners")? => <b class={{ on: o.admin }}/>', "integer_condition o.admin"],
  ['for o in db.query("select admin from owners")? => <b class:on={o.admin}/>', "integer_condition o.admin"],

  [`{ fn f() -> Plant? = ${PLANT}; f() }`],
  ['for o in db.query("select * from owners")? => <input value={o.admin} checked={o.paid}/>'],
  ['for o in db.query("select p.id as plant from owners o left join plants p on p.owner = o.id")? => !o.plant'],
  ['for o in db.query("select * from owners")? => o.paid && o.admin != 0'],
  ['for p in db.query("select owner from plants")? => p.owner ? "owned" : "wild"'],
  ['for p in db.query("select o.name from plants p left join owners o on o.id = p.owner")? => p.name ? 1 : 2'],
  ['db.query("select name from plants where :q is null or name = :q", { q: null, other: 1 })'],
  ['db.query(`select ${sql_name(env("COLUMN") ?? "x")} from nowhere`)'],
  ['db.one("select ? as n", 1)?.n * 2'],
  ['db.query("select name from _quillo_migrations")'],
  ['{ db.exec("create temp table scratch (n integer)")?; db.query("select n from scratch") }'],
  ['db.connect("other.db")?.query("select anything from elsewhere")?[0].at_all'],
  ["{ fn label(x) = x.title ?? x.name; [label(by_id(1)), label({ title: 1 })] }"],
  ['set(by_id(1), "extra", 1).extra'],
];

describe.each([
  ["SQLite", "shop.db"],
  ["PostgreSQL", "postgres://127.0.0.1:1/shop"],
])("%s", (_, target) => {
  const head = `db.open("${target}")?; db.migrate()?\n${HELPERS}`;
  const source =
    head +
    CASES.map(([code], index) => `route GET /r${index} { let _ = ${code.replace(/^\{/, "if true {")}; null }`).join(
      "\n",
    );
  let errors: ReturnType<typeof errorsIn> | undefined;

  test.each(CASES.map(([code, ...wanted], index) => ({ code, wanted, index })))(
    "$code",
    ({ wanted, index }) => {
      errors ??= errorsIn(source);
      const line = head.split("\n").length + index;
      expect(errors.filter((error) => error.line === line).map(({ found }) => found)).toEqual(wanted);
    },
    60_000,
  );
});

test("a slip comes with the name that was meant", () => {
  const source = `${OPEN}db.query("select nmae from plants")?\ndb.query("select 1 from plant")?\nprint(${PLANT}.hieght)`;
  expect(errorsIn(source).map(({ message }) => /did you mean `(\w+)`/.exec(message)?.[1])).toEqual([
    "name",
    "plants",
    "height",
  ]);
});

test("a column under the wrong alias is not called unknown to its table", () => {
  const [{ message, hint }] = serviceFor(`${OPEN}db.query("select o.name from plants p")?`).findings();
  expect(message).toBe("there is no column `o.name` here");
  expect(hint).toContain("`o` is not the name or the alias");
});

test.each([
  ["create tabel t (n)", ['SQLite refuses migrations/1.sql: near "tabel": syntax error']],
  ["create table t (n); create index i on t (m)", ["SQLite refuses migrations/1.sql: no such column: m"]],
  ["alter table made_elsewhere add n integer", []],
])("the warnings for the migration `%s`", (sql, wanted) => {
  const findings = serviceFor(`${OPEN}db.query("select n from t")?`, { "migrations/1.sql": sql }).findings();
  expect(findings.map(({ message }) => message)).toEqual(wanted);
});

test("references outlast a rebuild that first renames the old table", () => {
  const files = {
    "migrations/1.sql":
      "create table beds (id integer primary key); create table rows_of (bed integer references beds)",
    "migrations/2.sql":
      "alter table beds rename to old; create table beds (id integer primary key, n text); drop table old",
  };
  expect(errorsIn(`${OPEN}db.exec("insert into rows_of values (1)")?`, files)).toEqual([]);
});

const LOST = 'db.query("select nothing_like_it from nowhere")?';

test.each([
  ["no schema", `db.open("a.db")?; ${LOST}`, {}],
  ["a table that may be made elsewhere", `db.open("a.db")?; db.exec("create table cache (n integer)")?; ${LOST}`, {}],
  ["a schema from a file", `${OPEN}db.exec(sql_unchecked(read_file("more.sql")?))?; ${LOST}`, undefined],
  ["a migration that is refused", OPEN + LOST, { "migrations/1.sql": "create tabel t (n)" }],
  ["an attached database", OPEN + LOST, { "migrations/1.sql": "attach 'b.db' as b; create table t (n)" }],
  [
    "a column added as it runs",
    `${OPEN}db.exec("alter table plants add age integer")?; db.query("select age from plants")?`,
    undefined,
  ],
  [
    "an extension that PGlite lacks",
    `db.open("postgres://h/d")?; db.migrate()?; ${LOST}`,
    { "migrations/1.sql": "create extension postgis; create table t (n integer)" },
  ],
  [
    "SQL that the program chooses by its engine",
    `let url = env("DATABASE_URL"); db.open(url ?? "a.db")?; db.migrate()?
     db.query(url == null ? "select name from plants where name glob 'a*'" : "select name::text from plants where name ilike 'a%'")?`,
    undefined,
  ],
])("nothing is said of %s", (_, source, files) => expect(errorsIn(source, files)).toEqual([]), 60_000);

test("PostgreSQL's own extensions, roles that are missing and a dump's settings do not stop the check", () => {
  const files = {
    "migrations/1.sql": `select pg_catalog.set_config('search_path', '', false); create extension citext with schema public;
      create table public.t (email public.citext); alter table public.t owner to app; grant all on public.t to app;`,
    "migrations/2.sql": "create index concurrently on t (email); create type mood as enum ('ok', 'sad')",
  };
  const source = `db.open("postgres://h/d")?; db.migrate()?; db.query("select emial from t")?; db.query("select id from auth.users")?
    db.query("select email from t where 'sda' = 'ok'::mood")?`;
  expect(errorsIn(source, files).map(({ found }) => found)).toEqual(["sql_column_unknown emial", "sql_invalid 'sda'"]);
}, 60_000);

test("where the engine is open, the one that understands a statement judges it", () => {
  const source = `db.open(env("DATABASE_URL") ?? exit(1))?; db.migrate()?
    db.query("select nmae::text from plants where now() is null")?
    db.query("select name::text from plants where name ilike 'a%'")?
    db.query("select made_by_an_extension(name) from plants")?[0].anything`;
  expect(errorsIn(source).map(({ found }) => found)).toEqual(["sql_column_unknown nmae"]);
}, 60_000);

test("SQL for the engine that QUILLO_DB may name is left alone, and SQL for neither is not", () => {
  const source = `db.migrate()?
    db.query("select name::text from plants where name ilike 'a%'")?
    db.query("select name from plants wher id = 1")?`;
  expect(errorsIn(source).map(({ found }) => found)).toEqual(["sql_invalid id"]);
}, 60_000);

test("bad syntax in a top-level `create` is reported", () => {
  expect(errorsIn('db.open("a.db")?; db.exec("create table t (n integer,)")?', {})).toMatchObject([
    { found: "sql_invalid )" },
  ]);
});

test("the check touches no file of the program's", async () => {
  const folder = folderWith({ "main.qwe": OPEN + LOST, "migrations/1.sql": `${SCHEMA} vacuum into 'copy.db';` });
  expect((await quillo(folder, "check")).stderr).toContain("no table `nowhere`");
  expect(readdirSync(folder).sort()).toEqual(["main.qwe", "migrations"]);
});

describe("an editor", () => {
  const at = (marked: string) =>
    [serviceFor(OPEN + marked.replace("|", "")), OPEN.length + marked.indexOf("|")] as const;
  const hover = (marked: string) => at(marked)[0].hover("main.qwe", at(marked)[1])?.heading;
  const offers = (marked: string) =>
    at(marked)[0]
      .completions("main.qwe", at(marked)[1])
      .filter(({ kind }) => kind === "field" || kind === "type")
      .map(({ label }) => label);

  test("shows a row's fields, and claims no column of an outer join", () => {
    expect(hover('let ro|ws = db.query("select name, price from plants")?')).toBe(
      "let rows: list<{ name: str, price: dec? }>",
    );
    expect(hover('let ro|w = db.one("select o.name from plants left join owners o")?')).toBe(
      "let row: { name: str? }?",
    );
    expect(hover(`for p in [${PLANT}] { p.hei|ght }`)).toBe("height: int");
    expect(hover('db.query("select hei|ght from plants")')).toBe("height integer not null");
    expect(hover('db.query("select 1 from ta|ll")')).toBe("view tall");
  });

  test("completes fields, tables and columns", () => {
    expect(offers(`let plant = ${PLANT}\nplant.|`)).toEqual(["name", "height"]);
    expect(offers('db.query("select 1 from |")')).toEqual(["owners", "plants", "tall"]);
    expect(offers('db.query("select o.| from plants join owners o")')).toEqual(["id", "name", "admin", "paid"]);
    expect(offers('db.query("select | from tall")')).toEqual(["name", "tall"]);
    expect(offers('print("select | from tall")')).toEqual([]);
  });
});
