// What is read from the builtins' declarations: signatures, options, and the names that a program may keep.

import { expect, test } from "vitest";
import { CORE_NAMES } from "../../runtime/builtins/core-names.ts";
import type { Builtin } from "../../runtime/builtins/declare.ts";
import { BUILTINS } from "../../runtime/builtins/index.ts";
import { INTRINSICS } from "../../runtime/builtins/intrinsics.ts";
import { signatureText } from "../../runtime/builtins/signature-text.ts";
import { LanguageService } from "../../runtime/language-service/service.ts";
import { parseDeclaredType } from "../../runtime/syntax/declared-type.ts";
import { BUILTINS_WITH_TESTING } from "../../runtime/testing/builtins.ts";
import { runSource } from "../support/in-process.ts";
import { compileText, findingsOf } from "./support.ts";

test("every declared type parses, and whatever takes a function says how it calls it", () => {
  for (const { name, parameters = {}, result } of BUILTINS_WITH_TESTING.values()) {
    parseDeclaredType(result);
    for (const parameter of Object.values(parameters)) {
      for (const { type, callback } of [parameter, ...Object.values(parameter.options ?? {})]) {
        parseDeclaredType(type);
        if (/\bfn\b/.test(type)) expect(callback, name).toBeDefined();
      }
    }
  }
  expect(Object.keys(INTRINSICS).filter((name) => !BUILTINS.has(name))).toEqual([]);
});

test.each([
  "about(question: str, choices: map, default: str?) -> str?",
  'split(text: str, separator: str = " ") -> list<str>',
  "mcp_token(options: map? = null) -> str",
  "slice(sequence: list | str | bytes, start: int, end: int = ...) -> list | str | bytes",
  "math.hypot(...components: num) -> float",
  "math.pi: float",
])("a signature reads %s", (text) => {
  expect(signatureText(BUILTINS.get(text.split(/[(:]/)[0]) as Builtin)).toBe(text);
});

test.each([
  ['markdown("a", { inlin: true })', "unknown option `inlin`: did you mean `inline`?"],
  ['"a" | markdown({ Html: true })', "did you mean `html`?"],
  ['"a".markdown({ ...shared })', "unknown option `inlin`"],
  ['markdown("a", shared)', "unknown option `inlin`"],
  ['markdown("a", { html: "yes" })', 'option `html` must be true or false, not "yes"'],
  ['markdown("a", { html: [] })', "option `html` must be true or false, not a list"],
  ['date.at("2027-01-01 10:00", "UTC", { skipped: "erlier" })', 'did you mean `"earlier"`?'],
  ['http.get("https://a.example", null, { redirects: 21 })', "an int from 0 to 20"],
  ["upper(1)", "argument 1 (`text`) must be str"],
])("the checker reports %s", (call, message) => {
  const { diagnostics } = compileText(`let shared = { inlin: true }\nprint(${call})`);
  expect(diagnostics.map((one) => one.message)).toEqual([expect.stringContaining(message)]);
});

test.each([
  'print(markdown("a", { html: null, inline: len(args()) > 0 ? true : null }))',
  'print(markdown("a", { ...{ html: 1 }, html: true }))',
  'let options = { style: "long" }\nprint(date.format("2027-01-01", options))\noptions = { html: true }\nprint(markdown("a", options))',
  "let page = { markdown: (options) => options }\nprint(page.markdown({ own: 1 }))",
])("the checker leaves alone %s", (source) => expect(findingsOf(source)).toEqual([]));

test("options are checked as the program runs too, however the builtin is reached", async () => {
  const { printed } = await runSource(`let render = markdown
for options in json.parse(\`[{ "inlin": true }, { "html": 1 }, { "constructor": 1 }, { "inline": true, "html": null }, null]\`) {
    let result = attempt(() => render("*a*", options))
    print(error(result) ?? trim(str(result)))
}`);
  expect(printed.trimEnd().split("\n")).toEqual([
    expect.stringContaining("unknown option `inlin`: the options are html, inline"),
    expect.stringContaining("option `html` must be true or false, not 1"),
    expect.stringContaining("unknown option `constructor`"),
    "<em>a</em>",
    "<p><em>a</em></p>",
  ]);
});

function completionsIn(marked: string) {
  const read = (path: string) => (path === "main.qwe" ? marked.replace("^", "") : null);
  const service = new LanguageService({ main: "main.qwe", read, builtins: BUILTINS });
  return service.completions("main.qwe", marked.indexOf("^")).map(({ label }) => label);
}

test("an editor is offered the options that are left, and an option's choices", () => {
  expect(completionsIn('markdown("a", { ^ })')).toEqual(["html", "inline", "autolink", "fence_meta"]);
  expect(completionsIn('"a" | markdown({ html: true, in^')).toEqual(["inline", "autolink", "fence_meta"]);
  expect(completionsIn('set_cookie("a", 1, { same_site: "^" })')).toEqual(["Lax", "Strict", "None"]);
  expect(completionsIn('let safe = true\nmarkdown("a", { html: ^ })')).toContain("safe");
});

const LATER_NAMES = [...new Set([...BUILTINS.keys()].map((name) => name.split(".")[0]))].filter(
  (name) => !CORE_NAMES.has(name),
);

test.each(LATER_NAMES)("a program may use `%s` for something of its own", async (name) => {
  const source = `fn as_variable() {
    let ${name} = "ana"
    ${name}.upper()
}
fn ${name}(a, b, c, d) = a + d
fn as_entry(object) with time = object.${name}(1, 2, 3, 4, 5)
print(as_variable(), ${name}(1, 2, 3, 4), as_entry({ ${name}: (a, b, c, d, e) => e }))`;
  const onlyEntry = source.replace(/^fn \w+\(a, b, c, d\).*$/m, "").replace(`${name}(1, 2, 3, 4), `, "");
  expect([...findingsOf(source), ...findingsOf(onlyEntry)]).toEqual([]);
  expect((await runSource(source)).printed).toBe("ANA 5 5\n");
  expect((await runSource(onlyEntry)).printed).toBe("ANA 5\n");
});

test.each(LATER_NAMES)("a component may call a page object's `%s`", (name) => {
  const source = `component Widget() {
    <button onclick={() => { let _ = js("widget").${name}(1, 2, 3, 4, 5) }}>Go</button>
}
route GET / = <Widget />`;
  expect(findingsOf(source)).toEqual([]);
});

test("another file's name still counts when it was not imported, unless only the builtin fits", async () => {
  const { printed } = await runSource('use lib.qwe\nlet stats = { mean: 7 }\nfn ord(x) = "own"\nreport()', {
    "lib.qwe": 'fn report() = print(stats.mean, stats.mean([1, 2]), ord("a"))',
  });
  expect(printed).toBe("7 1.5 own\n");
});
