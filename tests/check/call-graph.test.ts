import { expect, test } from "vitest";
import { toolFacts } from "../../runtime/analysis/tools/facts.ts";
import { analyse } from "../../runtime/program.ts";

const analysed = (source: string) => analyse({ readSource: () => source }, { main: "main.qwe" });
const codes = (source: string) => analysed(source).diagnostics.map(({ code }) => code);

/** Ways to get `run()` to call a function whose body is BODY. Every rule must see through each of them. */
const SPELLINGS = [
  "fn run() = BODY",
  "let run = () => BODY",
  "fn inner() = BODY\nlet run = inner",
  "let jobs = { go: () => BODY }\nfn run() = jobs.go()",
  "let jobs = { daily: { go: () => BODY } }\nlet run = jobs.daily.go",
  "fn make() = () => BODY\nlet run = make()",
  "fn inner(_) = BODY\nfn run() = map([1], inner)",
  "fn inner() = BODY\nfn run() = parallel([inner])",
  "fn inner() = BODY\nfn call(f) = f()\nfn run() = call(inner)",
  "fn inner() = BODY\nfn call(f) = f()\nfn hand_on(g) = call(g)\nfn run() = hand_on(inner)",
  "fn inner() = BODY\nfn each(f) = map([1], _ => f())\nfn run() = each(inner)",
  "view Inner() = <p>{BODY}</p>\nfn run() = <Inner/>",
];

test.each(SPELLINGS)("all the rules agree on what is run by: %s", (spelling) => {
  const program = (body: string, rest: string) => `${spelling.replace("BODY", body)}\n${rest}`;
  expect(codes(program("now()", "fn limited() with http = run()"))).toEqual(["effect_through_helper"]);
  expect(codes(program("LATE", "print(run())\nlet LATE = 1"))).toEqual(["name_before_let"]);
  expect(codes(program('publish("a")', '/// T.\nfn mcp go() { let _ = run(); confirm("?") }'))).toEqual([
    "question_after_change",
  ]);
  expect(codes(program("load()", "server fn load() = 1\ncomponent C() = <p>{run()}</p>"))).toEqual([
    "component_waits_to_draw",
  ]);
  const { analysis, names } = analysed(program("sleep(1)", "fn last() = run()"));
  expect(analysis.waits(names.loaded.main.body.at(-1) as never)).toBe(true);
});

test.each([
  'let other = unwrap(db.connect("b.db"))\nfn write() = other.exec("delete from a")',
  'fn other() = db.connect("b.db")\nfn write() = other()?.exec("delete from a")',
  'fn clear(on) = on.exec("delete from a")\nfn write() = clear(db.connect("b.db")?)',
  'let other = db.connect("b.db") ?? exit(1)\nfn write() = "delete from a" | other.exec',
])("a write to a further database is a change: %s", (source) => {
  expect(codes(`${source}\n/// T.\nfn mcp go() with db { write()?; confirm("?") }`)).toEqual(["question_after_change"]);
});

test.each([
  "fn later(f) = () => f()\nfn stamp() = now()\nfn limited() with http = later(stamp)",
  "fn call(f) = f()\nfn stamp() = now()\nfn one() = 1\nfn limited() with http = call(one)\nprint(call(stamp))",
  "let jobs = { stamp: () => now(), one: () => 1 }\nfn limited() with http = jobs.one()",
])("a function that is not run is not counted: %s", (source) => expect(codes(source)).toEqual([]));

test("a long chain of helpers needs no deep stack", () => {
  const helpers = Array.from({ length: 5000 }, (_, n) => `fn h${n}() = h${n + 1}()`).join("\n");
  const { analysis, names, diagnostics } = analysed(
    `${helpers}\nfn h5000() = publish("a")\n/// T.\nfn mcp go() { h0(); confirm("?") }`,
  );
  expect(diagnostics.map(({ code }) => code)).toEqual(["question_after_change"]);
  expect(toolFacts(analysis, names.loaded.main.body.at(-1) as never).readOnly).toBe(false);
});
