import { describe, expect, test } from "vitest";
import { parseDeclaredType } from "../../runtime/syntax/declared-type.ts";
import { parse } from "../../runtime/syntax/parse.ts";
import { shape } from "./shape.ts";

const cases = (title: string, rows: [source: string, tree: string][]) =>
  describe(title, () => test.each(rows)("%j", (source, tree) => expect(shape(source)).toBe(tree)));

cases("tokens", [
  ["1_000; 0xff_ff; 4e-2; 0.40m; 1e999", "1000; 65535; 0.04; 40e-2m; Infinity"],
  ["-9223372036854775808", "-9223372036854775808"],
  ["1..2; 5.len", "(.. 1 2); (field len 5)"],
  [String.raw`"\u{1F41D}\uD83D\uDC1D\$\{\0"`, '"🐝🐝${\\u0000"'],
  ["e\u0301", "\u00e9"],
  ...["007", ".5", "5.", "1__0", "1_", "0x_1", "3px", "1e3m", "9223372036854775808", "-(9223372036854775808)"].map(
    (number): [string, string] => [number, "1 syntax_number"],
  ),
  ...["\\d", "\\uD800", "\\u{110000}", "\\u12"].map((text): [string, string] => [`"${text}"`, "1 syntax_escape"]),
  ...["a++", "a--b", "a ** b", "a *= 2", "a /= 2", "a === b", "a !== b"].map((text): [string, string] => [
    text,
    "1 syntax_operator",
  ]),
  ["let f = function (a) { a }", "1 habit_keyword"],
  ["if a {} elif b {}", "1 habit_keyword"],
  ["a and b", "1 habit_keyword"],
  ["a.and; { not: 1 }", "(field and a); (map (entry not 1))"],
  ['"open\nb', "1 syntax_unclosed"],
  ["a\n/* open", "2 syntax_unclosed"],
]);

cases("line breaks", [
  ["a\n(b)\n[c]\n-d\n<br>", "a; b; (list c); (- d); (element br)"],
  ["a\n- b\n* c\n.d", "(- a (* b (field d c)))"],
  ["f(a\n(b)\n[c])", "(call f (index (call a b) c))"],
  ["f({ a\n(b) })", "(call f (block a b))"],
  ["a /*\n*/ b", "a; b"],
  ["if a {}\nelse {}", "(if a (block) (block))"],
  ["(return\n)", "(return)"],
  ["a\n/ b", "2 syntax_unexpected"],
]);

cases("operators", [
  ["a ?? b | f || c", "(?? a (pipe b (call (|| f c))))"],
  ["a | f(b)? | m.g()", "(pipe (try (pipe a (call f b))) (method m g))"],
  ["a | (f(b))", "(pipe a (call (call f b)))"],
  ["(a.f)(b)", "(call (field f a) b)"],
  ["a ? b : c ? d : e", "(ternary a b (ternary c d e))"],
  ["a?b:c", "(ternary a b c)"],
  ["f()?[0]; f()? - 1; a?.b", "(index (try (call f)) 0); (- (try (call f)) 1); (field b (try a))"],
  ["a ? (b) : c", "(ternary a b c)"],
  ["a ? return : reply 404", "(ternary a (return) (reply))"],
  ["-2.abs()", "(- (method 2 abs))"],
  ["a < b == c", "1 syntax_chained"],
  ["1..2..3", "1 syntax_chained"],
  ["f() = 1", "1 syntax_target"],
]);

cases("braces and arrows", [
  ["{ a }; {}; { a; }", "(map (entry a a)); (map); (block a)"],
  ["() => { a }", "(function (block a))"],
  ["() => { a } | f", "(pipe (function (block a)) (call f))"],
  ["() => { a: 1 } | f", "(function (pipe (map (entry a 1)) (call f)))"],
  ["for a in b => { a: 1 } | f", "(pipe (for a b (map (entry a 1))) (call f))"],
  ["for a in (b) => a", "(for a b a)"],
  ["(a): int => a", "(function (param a) (kindType int) a)"],
  ["match a { b if c => { b } }", "(match a (arm b c (block b)))"],
]);

cases("contextual words", [
  ["routes / 2; state = 1; type(a); test; style", "(/ routes 2); (= state 1); (call type a); test; style"],
  ["fn mcp() = 1; fn mcp a() = 1", "(function mcp 1); (function a 1)"],
  ["let list = 1; let [list] = a", "(let list 1); (let (listPattern (typePattern (kindType list))) a)"],
  ["fn f(a: list<int>= b) = 1", "(function f (param a (listType (kindType int)) b) 1)"],
  ["let view = 1", "1 syntax_reserved"],
  ["fn f() {\n  use a\n}", "2 syntax_top_level"],
  ["private fn mcp a() = 1", "1 syntax_private"],
]);

cases("routes", [
  ["route GET /a%20b/*rest = 1", "(route (pathText a b) (pathRest rest) (function 1))"],
  ["route GET / { a }", "(route (function (block a)))"],
  ["route GET / { a } { a }", "(route (mapPattern (entryPattern a)) (function (block a)))"],
  [
    "route GET / ? { a: [int] } = a",
    "(route (mapPattern (entryPattern a (repeatedPattern (typePattern (kindType int))))) (function a))",
  ],
  ["routes /a | f | g(1) {}", "(group (pathText a) (call f) (call g 1))"],
  ["route GET /*a/b = 1", "1 syntax_path"],
  ["route GET /:a(bool) = 1", "1 syntax_path"],
  ["route GET /a | f = 1", "1 syntax_unexpected"],
  ["route POST /a { form: { b } } | f = 1", "1 syntax_unexpected"],
]);

cases("markup", [
  ["<p>\n  a\n  <!-- c -->\n  // d <b>\n  b <i/> </p>", '(element p "a b " (element i) " ")'],
  ["<pre>\n a\n// b<b>\n</b></pre>", '(element pre " a\\n// b" (element b "\\n"))'],
  ["<p>it's a < b &amp; ?x=1&copy=2</p>", '(element p "it\'s a < b & ?x=1&copy=2")'],
  ["<script>a <b &amp; </p></script>", '(element script "a <b &amp; </p>")'],
  ["<a.w-1/2 {b} c=/d/>", '(element a (attribute class "w-1/2") (attribute b b) (attribute c "/d"))'],
  ["<br></br> == a", "(== (element br) a)"],
  ["<a>\n</b>", "2 syntax_end_tag"],
  ["<a #x id=y/>", "1 syntax_attribute_twice"],
  ["<a onclick={`${b}`}/>", "1 syntax_handler_template"],
]);

cases("going on after an error", [
  ["let a = )\nlet b = 1\nlet c = ]", "1 syntax_unexpected; 3 syntax_unexpected"],
  ["fn f() {\n  a b\n  c d\n}\ne f", "2 syntax_unexpected; 3 syntax_unexpected; 5 syntax_unexpected"],
  ["fn f() {\na b\n}\nc", "2 syntax_unexpected"],
  ["f(1\ng(2)", "1 syntax_unclosed"],
  ["let a = {\n  b: ,\n}\nc", "2 syntax_unexpected"],
  ["view V() = <div>\n  <b>it's</i>\n</div>\nc", "2 syntax_end_tag"],
  ["fn f() {\n  if a {\n    b\n}\n", "1 syntax_unclosed"],
]);

test.each([
  ["[", "]"],
  ["(", ")"],
  ["-(", ")"],
  ["if a { ", " }"],
  ["<b>", "</b>"],
  ["`${", "}`"],
])("%s nests up to the limit and no further", (open, close) => {
  const nested = (depth: number) => parse("main.qwe", `${open.repeat(depth)}a${close.repeat(depth)}`).diagnostics;
  expect(nested(open === "-(" ? 128 : 256)).toEqual([]);
  for (const depth of [257, 100_000]) expect(nested(depth)[0].code).toBe("syntax_too_deep");
});

test("a long chain is not nesting, but has its own limit", () => {
  expect(parse("main.qwe", `a${" + a".repeat(2000)}`).diagnostics).toEqual([]);
  expect(shape(`a${".b".repeat(2001)}`)).toBe("1 syntax_too_deep");
});

test("the middleware of many groups is no chain", () => {
  expect(parse("main.qwe", "routes /a | check(1) { route GET / = 1 }\n".repeat(2100)).diagnostics).toEqual([]);
});

test("descriptions attach to what is directly below them", () => {
  const source =
    "//! About\n//! it\n/// Lost\n\n/// One\n// skipped\n//// skipped\n/// two\nfn f(\n/// A\na) = 1 /// no\nfn g() = 1";
  expect(parse("main.qwe", source).file).toMatchObject({
    doc: "About\nit",
    body: [{ doc: "One\ntwo", params: [{ doc: "A" }] }, { doc: null }],
  });
});

test("a builtin's declaration can give an error's payload", () => {
  expect(parseDeclaredType("list | error(str)")).toMatchObject({
    options: [{ name: "list" }, { name: "error", payload: { name: "str" } }],
  });
  expect(() => parseDeclaredType("list<str")).toThrow("bad type");
});
