import { describe, expect, test } from "vitest";
import * as catalogue from "../../runtime/analysis/tools/catalogue.ts";
import { toolFacts } from "../../runtime/analysis/tools/facts.ts";
import { analyse } from "../../runtime/program.ts";

const OWN_CODES = new Set(Object.values(catalogue).map(({ code }) => code));

function analysed(source: string, files: Record<string, string> = {}) {
  const result = analyse(
    { readSource: (path) => ({ ...files, "main.qwe": source })[path] ?? null },
    { main: "main.qwe" },
  );
  expect(result.names.loaded.diagnostics).toEqual([]);
  return result;
}

const findings = (source: string, files = {}) =>
  analysed(source, files)
    .diagnostics.filter(({ code }) => OWN_CODES.has(code))
    .map(({ code, at }) => `${at.line} ${code}`);

function facts(source: string) {
  const { analysis, names } = analysed(source);
  return toolFacts(analysis, names.loaded.main.body.find((node: any) => node.mcp) as any);
}

describe("hints", () => {
  test.each([
    "fn mcp t(n: int) { let sum = 0; for i in 0..n { sum += i }; sum }",
    'fn mcp t() = db.query("select * from notes where owner = ?", session().user)',
    'let SQL = "select 1"\nfn mcp t() = db.one(SQL + " limit 1")',
    "fn mcp t() = db.transaction(() => db.query(`with a as (select 1) select * from a`) | map(row => row.id))",
    "fn twice(f, x) = f(f(x))\nfn mcp t() = twice(x => x + 1, 1)",
    'fn load() { write_file("a", ""); json.parse("{}") }\nlet config = load()\nfn mcp t() = config.name.trim()',
    "let table = { a: x => x + 1 }\nfn mcp t(k: str) = table[k](1)",
    'fn mcp t() = confirm("Sure?") && read_file("a")',
    'fn unused() = db.exec("delete from a")\nfn even(n) = n == 0 || odd(n - 1)\nfn odd(n) = !even(n)\nfn mcp t() = even(2)',
  ])("only reads: %s", (source) => expect(facts(source)).toMatchObject({ readOnly: true, openWorld: false }));

  test.each([
    'fn mcp t() = db.one("insert into a values (1) returning id")',
    'fn mcp t() = db.query("with gone as (delete from a returning *) select * from gone")',
    "fn mcp t(c: str) = db.query(`select ${sql_name(c)} from a`)",
    'let sql = "select 1"\nroute POST / { sql = "delete from a" }\nfn mcp t() = db.query(sql)',
    'fn save(x) = write_file("a", x)\nfn mcp t() = [1] | map(save)',
    'fn mcp t() = map(["a"], delete_file)',
    'fn mcp t() { let run = db.exec; run("select 1") }',
    "let n = 0\nfn mcp t() { n += 1 }",
    'let table = { a: () => set_cookie("a", 1) }\nfn mcp t() = table.a()',
    'type Row = { id: any = db.exec("delete from a") }\nfn mcp t(row: Row) = 1',
    'view Hit() = <p>{db.exec("delete from a")}</p>\nfn mcp t() = str(<Hit/>)',
    'fn mcp t(x: int = len(db.exec("delete from a"))) = x',
    'fn mcp t() = with_tenant("a", () => 1)',
    'fn mcp t() = new_tenant("a", () => 1)',
    'fn mcp t() = rate_limit("k", 1, 60)',
    'fn mcp t() = rate_limit_reset("k")',
    'fn mcp t() = publish("a")',
    "fn mcp t() = exit(0)",
  ])("may change: %s", (source) => expect(facts(source)).toMatchObject({ readOnly: false, openWorld: false }));

  test.each([
    'fn get_it() = http.get("https://a.example")\nfn mcp t() = get_it()',
    'fn mcp t() = mail.send({ to: "a@b.example", subject: "s", text: "t" })',
    "let hook = () => 1\nfn register(f) { hook = f }\nfn mcp t() = hook()",
    "fn make(f) = () => f()\nlet hook = make(() => 1)\nfn mcp t() = hook()",
    "let hooks = []\nfn register(f) { hooks = push(hooks, f) }\nfn mcp t() = parallel(hooks)",
    "let hook = null\nfn register(f) { hook = f }\nregister(print)\nfn mcp t() = map([1], hook)",
    "fn make(big) = big ? () => <h1/> : () => <p/>\nlet CARD = make(true)\nfn mcp t() = str(<CARD/>)",
    'let other = db.connect("b.db")\nfn mcp t() = other.exec("delete from a")',
    "fn make(real) = real ? { trim: () => 1 } : {}\nlet thing = make(true)\nfn mcp t() = thing.trim()",
  ])("may reach outside: %s", (source) => expect(facts(source)).toMatchObject({ readOnly: false, openWorld: true }));

  test("the questions are those that the tool reaches", () => {
    const source = 'fn a() = confirm("A")\nfn b() = confirm("B")\nfn mcp t() = [a(), "C" | confirm]';
    const offsets = [source.indexOf('confirm("A")'), source.lastIndexOf("confirm")];
    expect(facts(source).questions.toSorted()).toEqual(offsets.map((offset) => `main.qwe:${offset}`).sort());
  });
});

describe("a question after a change", () => {
  const HELPERS = `let total = 0
fn write() = db.exec("delete from a")
fn sure() = confirm("Sure?")
fn call(f) = f()
fn write_then(f) { write(); f() }
fn ask_then(f) { sure(); f() }
fn refuse() { write(); reply 400 }
fn walk(n) { if n > 0 { sure(); write(); walk(n - 1) } }
fn wrap(f, n) = n == 0 ? f() : wrap(() => f(), n - 1)
`;
  const LATER = `
fn admin(x) { if x { write(); return err("no") }; true }
fn owner(x) { admin(x)?; if x { write(); err("no") } else { 1 } }
fn saved(x) { write()?; x }
let notes = { save: write, len: () => 1 }
let other = db.connect("b.db")?`;
  const late = (body: string) =>
    findings(`${HELPERS}/// T.\nfn mcp t(x: any) with db, http {\n${body}\n}${LATER}`).filter((line) =>
      line.includes("after"),
    );

  test.each([
    "write(); sure()",
    'db.one("update a set b = 1 returning b"); about("?", { a: "A" }, null)',
    "db.query(`delete from ${sql_name(x)}`); sure()",
    "total += 1; sure()",
    'rate_limit("k", 1, 60); sure()',
    'new_tenant("a", () => 1); sure()',
    'publish("a"); sure()',
    "end_session(); sure()",
    'http.get("https://a.example"); sure()',
    "if x { write() }; sure()",
    "x && write(); sure()",
    "match x { 1 => write(), _ => 2 }; sure()",
    "confirm(str(write()))",
    "for _ in x { sure(); write() }",
    "while sure() { write() }",
    "map(x, _ => { sure(); write() })",
    "db.transaction(() => write()); sure()",
    "write(); call(sure)",
    "call(() => write()); sure()",
    "let later = () => sure(); write(); later()",
    "parallel([write, sure])",
    "notes.save(); sure()",
    'other.exec("delete from a"); sure()',
    "map(x, delete_file); sure()",
    "admin(x); sure()",
    "admin(x) ?? 1; sure()",
    "saved(x)?; sure()",
    "if !admin(x) { sure() }",
    "let r = admin(x); write(); if is_err(r) { return r }; sure()",
    "let r = admin(x); r = 1; r?; sure()",
    "let r = admin(x); for _ in x { r?; sure(); write() }",
  ])("is an error: %s", (body) => expect(late(body)).toEqual(["12 question_after_change"]));

  test("is reported where the order goes wrong", () => {
    expect(late("write_then(sure)")).toEqual(["5 question_after_change"]);
    expect(late("walk(2)")).toEqual(["8 question_after_change"]);
    expect(
      findings("use lib\n/// T.\nfn mcp t() with db { save()\n  sure() }", {
        "lib.qwe": 'fn save() = db.exec("delete from a")\nfn sure() = confirm("?")',
      }),
    ).toEqual(["4 question_after_change"]);
  });

  test.each([
    "sure(); sure(); write()",
    "if x { write(); return 1 }; sure()",
    "if x { write() } else { sure() }",
    "x ?? refuse(); sure()",
    "match x { 1 => write(), _ => sure() }",
    "for _ in x { if sure() { write(); return 1 } }",
    "let picked = filter(x, _ => sure()); for _ in picked => write()",
    "db.transaction(() => { sure(); write() })",
    "let later = () => write(); sure(); later()",
    "ask_then(write)",
    "admin(x)?; sure()",
    "owner(x)?; sure()",
    "admin(x) ?? reply 403; sure()",
    "if !admin(x) { return 1 }; sure()",
    "let r = admin(x); if is_err(r) { return r }; sure()",
    'notes.len(); other.query("select 1"); sure()',
    "call(sure); call(write)",
    "wrap(sure, 3); write()",
    'let local = 0; local += 1; db.query("select 1"); db.exec("select 1"); db.query(x); sure()',
  ])("is not found in: %s", (body) => expect(late(body)).toEqual([]));

  test("is no error where no tool can reach it", () => {
    expect(findings(`${HELPERS}route POST / { write(); sure() }\n/// T.\nfn mcp t() = sure()`)).toEqual([]);
  });
});

test.each([
  ['about("?", {}, null)', "1 about_no_choices"],
  ['let SIZES = { s: "S" }\n"?" | about(SIZES, "m")', "2 about_default_unknown"],
  ['fn page() = ask("?")\n/// T.\nfn mcp t() = page()', "1 ask_in_tool"],
  ['/// T.\nfn mcp t() = ask("?", { a: "A" }, "a")', "2 ask_with_choices"],
  ["/// T.\nfn mcp größe() = 1", "2 tool_name_invalid"],
  [`/// T.\nfn mcp ${"a".repeat(65)}() = 1`, "2 tool_name_invalid"],
  ["/// T.\nfn mcp t(f: fn?) = 1", "2 tool_parameter_not_json"],
  ["type Card = { body: html }\n/// T.\nfn mcp t(cards: list<Card>) = 1", "3 tool_parameter_not_json"],
  ["/// T.\nfn mcp t() = <p>Hi</p>", "2 tool_result_not_data"],
  ["/// T.\nfn mcp t(x: any) -> html = x", "2 tool_result_not_data"],
  ['/// T.\nfn mcp t() = redirect("/")', "2 tool_result_not_data"],
  ["/// T.\n/// Hidden\u{e0041}\nfn mcp t() = 1", "2 description_invisible_character"],
  ["//! A \u202eshop.\n/// T.\nfn mcp t() = 1", "1 description_invisible_character"],
  ["/// T.\nfn mcp t(\n/// a\u200db\nx: int) = 1", "3 description_invisible_character"],
  ["/// \ufeffT.\nfn mcp t() = 1", "1 description_invisible_character"],
  ["fn mcp t() = 1", "1 tool_undescribed"],
  ["/// T.\nfn mcp t(x) = 1", "2 tool_parameter_untyped"],
  ["fn stamp() = now()\n/// T.\nfn mcp t() = stamp()", "3 tool_effects_undeclared"],
  [`//! ${"word ".repeat(400)}\n/// T.\nfn mcp t() = 1`, "1 instructions_too_long"],
])("%j", (source, finding) => expect(findings(source)).toEqual([finding]));

test.each([
  'about("?", { ...json.parse("{}"), a: "A" }, "b")',
  "/// T.\nfn mcp t(x: str | html, y: any) = y ? <p>Hi</p> : x",
  "/// Families 👨‍👩‍👧, hearts ❤️, and می‌خواهم.\nfn mcp t() = `\n/// \u200b\n`",
  "\ufeff/// T.\r\nfn mcp t() with time = now()\r\n",
])("nothing is said of %j", (source) => expect(findings(source)).toEqual([]));

test("two tools of one name are an error, in two files too", () => {
  const tool = "/// T.\nfn mcp twin() = 1";
  for (const { diagnostics } of [analysed(`${tool}\n${tool}`), analysed(`use lib\n${tool}`, { "lib.qwe": tool })]) {
    expect(diagnostics).toMatchObject([{ level: "error", message: expect.stringContaining("twin") }]);
  }
});

test("a program's own `about` is warned of, and is no question", () => {
  const source = "let n = 0\nfn about(a, b, c) = [a, b, c]\n/// T.\nfn mcp go() { n += 1; about(1, {}, 3) }";
  expect(analysed(source).diagnostics).toMatchObject([{ level: "warning", at: { line: 2 } }]);
  expect(facts(source).questions).toEqual([]);
});
