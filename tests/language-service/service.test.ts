import { expect, test } from "vitest";
import { BUILTINS } from "../../runtime/builtins/index.ts";
import { LanguageService } from "../../runtime/language-service/service.ts";

/** A `¦` marks the cursor in main.qwe. */
function open(marked: string, others: Record<string, string> = {}) {
  const files = { "main.qwe": marked.replace("¦", ""), ...others };
  const neighbours = () => Object.keys(others);
  const service = new LanguageService({
    main: "main.qwe",
    read: (path) => files[path] ?? null,
    builtins: BUILTINS,
    neighbours,
  });
  return { files, service, offset: marked.indexOf("¦") };
}

function renamed(marked: string, name: string, others = {}) {
  const { files, service, offset } = open(marked, others);
  const result = service.rename("main.qwe", offset, name);
  if ("problem" in result) return "refused";
  for (const { at, text } of result.edits.toReversed())
    files[at.file] = files[at.file].slice(0, at.start) + text + files[at.file].slice(at.end);
  return Object.values(files).join(" | ");
}

test.each([
  ["let ¦a = 1; print({ a }, <p {a}/>, a => a)", "b", "let b = 1; print({ a: b }, <p a={b}/>, a => a)"],
  ["route GET / ? { ¦q: int = 1 } = q", "n", "route GET / ? { q: int as n = 1 } = n"],
  ["view ¦Box(children) = children; <Box>a</Box>", "Bin", "view Bin(children) = children; <Bin>a</Bin>"],
  ["view Box(¦a) = a; <Box a='1'/>", "b", "view Box(b) = b; <Box b='1'/>"],
  ["type ¦Box = { a: Box? }; Box({})", "Bin", "type Bin = { a: Bin? }; Bin({})"],
  ["let ¦a = 1; let b = 2", "b", "refused"],
  ["let ¦a = 1; print(a)", "if", "refused"],
  ["let ¦a = 1; fn f(b) = a + b", "b", "refused"],
  ["¦print(1)", "say", "refused"],
])("renaming in %s", (marked, name, expected) => expect(renamed(marked, name)).toBe(expected));

test("renaming reaches imports and tests", () => {
  const others = { "lib.qwe": "fn f() = 1", "a.test.qwe": "test 'a' { f() }" };
  expect(renamed("import lib use f\n¦f()", "g", others)).toBe("import lib use g\ng() | fn g() = 1 | test 'a' { g() }");
});

test.each([
  "// my first te¦",
  "print(1) /* pri¦ */",
  'print("pri¦")',
  'print("pri¦',
  "<p>pri¦</p>",
  "<p>pri¦",
  "let a = true¦",
  "fn f() { return¦ }",
  "let pri¦ = 1",
])("nothing is offered at %s", (marked) => {
  const { service, offset } = open(marked);
  expect(service.completions("main.qwe", offset)).toEqual([]);
});

test.each(["pri¦", "<p>{pri¦}</p>", "len(pri¦"])("names are offered at %s", (marked) => {
  const { service, offset } = open(marked);
  expect(service.completions("main.qwe", offset).map(({ label }) => label)).toContain("print");
});

test("a builtin's hover names its reference page, and that of a name from JavaScript names none", () => {
  const { files, service } = open('import js "./a.mjs" use shout\nprint(shout("a"))');
  const hoverOn = (name: string) => service.hover("main.qwe", files["main.qwe"].lastIndexOf(name));
  expect(hoverOn("print")?.builtin).toBe("print");
  expect(hoverOn("shout")).toMatchObject({ heading: expect.stringContaining("shout("), builtin: undefined });
});
