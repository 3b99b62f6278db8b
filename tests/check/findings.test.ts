// Each row is a program and exactly what the checker finds in it, as `LINE CODE`.

import { describe, expect, test } from "vitest";
import { compileText, findingsOf } from "./support.ts";

const rows = (title: string, table: [source: string, ...findings: string[]][]) =>
  describe(title, () => {
    test.each(table)("%j", (source, ...findings) => expect(findingsOf(source)).toEqual(findings));
  });

const BOX = "type Box = { w: int, tags: list<str> = [], note: str? }\n";

rows("names", [
  ["total = 1", "1 name_unknown"],
  ["fn f() = request", "1 name_unknown"],
  ["print(math.nope)", "1 name_unknown"],
  ["fn f() {\nprint(a)\nlet a = 1\n}", "2 name_before_let"],
  ["fn f() { let g = () => a; let a = 1; g() }"],
  ["print(f())\nlet a = 1\nfn f() = g()\nfn g() = a", "1 name_before_let"],
  ["print([1] | map(f))\nlet a = 1\nfn f(n) = a + n", "1 name_before_let"],
  ["print([1] | map(n => a + n))\nlet a = 1", "1 name_before_let"],
  ["let f = () => a\nlet a = 1\nprint(f())"],
  ["type Box = int\ntype Box = str", "2 name_twice"],
  ["type Box = { w: int,\nw: str }", "2 name_twice"],
  ["fn f() { let a = 1; a = 2 }", "1 name_unread"],
  ["fn trim(a) = a\nlet json = 1\nlet len = 2", "1 name_hides_builtin", "2 name_hides_builtin"],
  ["use nowhere\nprint(from_there)", "1 file_missing"],
]);

rows("after a syntax error", [
  ["let a = )\nprint(a, b)", "1 syntax_unexpected", "2 name_unknown"],
  ["fn f(a b) = 1\nprint(f(1))", "1 syntax_unexpected"],
  ["const a = 1\nprint(a * 'x')", "1 habit_keyword", "2 operator_mismatch"],
]);

rows("calls", [
  ["let f = (a: int) => a\nprint(f('x'))\nprint(f())", "2 call_argument_type", "3 call_argument_count"],
  ["print(['a'] | map(abs))", "1 call_argument_type"],
  ["print(['a'] | map((n: int) => n))", "1 call_argument_type"],
  ["print(reduce([1], 0, n => n))", "1 call_argument_count"],
  ["fn f(a: { w: int }) = a\nprint(f({ w: 'x' }))\nprint(f({ w: 1, h: 2 }))", "2 call_argument_type"],
  ["fn f(a: date) = a\nprint(f('2027-02-30'))\nprint(f('2027-02-28'))", "2 call_argument_type"],
  [
    "print(1 | 2)\nprint(math.pi())\nprint({ go: 1 }.go())",
    "1 call_not_function",
    "2 call_not_function",
    "3 call_not_function",
  ],
  ["let V = 1\nprint(<V/>)", "2 call_not_function"],
  ["fn f(m) = m.upper(1, 2, 3)"],
]);

rows("types", [
  [
    "print(-'a')\nprint('a' < 1)\nprint(1.5..2)\nprint([1]['a'])\nprint(5[0])",
    ...[1, 2, 3, 4, 5].map((n) => `${n} operator_mismatch`),
  ],
  ["for a in 5 { print(a) }", "1 operator_mismatch"],
  ["for a in ['x'] { print(a * 2) }", "1 operator_mismatch"],
  ["let [a, _] = split('x y')\nprint(a * 2)", "2 operator_mismatch"],
  ["print(math.pi * 2m)\nprint(sqrt(2) * 2m)", "1 operator_mismatch", "2 operator_mismatch"],
  ["for a in ['x'] + ['y'] { print(a * 2) }", "1 operator_mismatch"],
  ["print(['x'] | map(math.sin))", "1 call_argument_type"],
  ["let a = 1\na = 'x'\nprint(upper(a), a * 2)"],
  ["print(1 % 0)\nprint(1.5 / 0)", "1 division_by_zero"],
  ["fn f(a) -> int {\nif a { return }\nif !a { return 'x' }\nerr(1)\n}", "2 result_mismatch", "3 result_mismatch"],
  ["fn f(a) -> int = a ? 1 : null"],
  ["fn g() -> int ! int = err(1)\nfn f() -> int ! str = g()?", "2 error_mismatch"],
  [
    "let [a] = [1, 2]\nlet { b } = { c: 1 }\nlet { d = 1 } = { c: 1 }",
    "1 pattern_never_matches",
    "2 pattern_never_matches",
  ],
  ["print(match 1 { Nope => 1, _ => 2 })", "1 type_unknown"],
  ["fn f(a) = match a {\n1 if a => 1\n1 => 2\n1 => 3\n}", "4 arm_unreachable"],
  ["type Loop = Loop | int\nfn f(a: Loop) = a"],
]);

rows("records", [
  [`${BOX}print(Box({ w: 1 }).h)`, "2 field_unknown"],
  [`${BOX}print(Box({ w: 1, tags: [1] }))`, "2 record_mismatch"],
  [`${BOX}print(Box({ w: 1, tags: null }).error, Box(5))`],
  ["type Box = { w: int = 'x' }", "1 default_mismatch"],
  ["let a = { w: 1 }\nprint(a['h'], { ...a }.h)"],
  ["let a = { w: 1 }\na = { h: 1 }\nprint(a.h, a.d)", "3 field_unknown"],
]);

rows("effects", [
  ["fn f() with db = [1] | map(n => now())", "1 effect_missing"],
  ["fn f() with time = 'select 1' | db.query", "1 effect_missing"],
  ["fn g() = h()\nfn h() = now()\nfn f() with db = g()", "3 effect_through_helper"],
  ["routes /a with db {\nroute GET /b with http = 1\nroute GET /c = now()\n}", "2 effect_missing", "3 effect_missing"],
]);

rows("flow", [
  ["let a = [1]\na[0] = 2", "2 assign_to_part"],
  ["fn f(a) {\nif a { return 1 } else { reply 404 }\n2\n}", "3 code_unreachable"],
  ["fn f(a) {\n-a\n<br>\nmap(a, n => n + 1)\n1\n}", "2 value_dropped", "3 value_dropped", "4 value_dropped"],
  ["fn f(a) {\nmap(a, print)\nmap(a, n => print(n))\na && print(1)\n1\n}"],
  ["fn f(a) = int(a)?\nf(1)\nlet _ = f(1)", "2 error_dropped"],
  ["fn f(a) = map(a, n => int(n)?)", "1 try_in_map"],
  ["fn f(a) { if a { return 1 } }", "1 result_missing"],
  ["fn f(a) { for n in a { if n { return n }; print(n) } }", "1 result_missing"],
  ["let n = 0\nfn f(a) { if a < 0 { return err('negative') }; n += a }"],
  ["fn f(a) { if !a { return [] }; for n in a { n * 2 } }"],
]);

rows("habits", [
  ["var a = 1\nfunction f() { a }", "1 habit_keyword", "2 habit_keyword"],
  ["fn f(a: str, b) = a.length + b.length", "1 habit_foreign"],
  ["fn f(a: str, n: int) = [\n!a,\nn && 1,\na || '', n || 0]", "2 always_truthy", "3 condition_number"],
  ["fn f() = 1\nif f { print(1) }", "2 condition_function"],
  ["fn f(a: str?) = a ? 1 : 2"],
  ["print('\\${a}', index_of([1], 1) != -1)", "1 index_of_minus_one"],
  ["route GET / = db.query('select ' + request.query.a)", "1 sql_injection"],
  ["route GET /:a = `select ${a}` | db.query", "1 sql_injection"],
  ["let other = db.connect('a.db')?\nroute GET /:a = other.query(`select ${a}`)", "2 sql_injection"],
  ["route GET / = db.query('select ' + cookie('a'))", "1 sql_injection"],
  ["route GET / ? { a: [str] } = db.query('select ' + (a | map(db.sql_name) | join(',')))"],
  ["server fn f(a: str) { let q = `select ${a}`; db.query(q) }", "1 sql_injection"],
  ["route GET /:a/:n(int) = db.query(`select ${sql_name(a)} limit ${n}`)"],
  ["let TABLE = 'a'\nfn f(text) = [db.query(`select * from ${TABLE}`), db.query(text)]"],
]);

rows("markup", [
  ["print(<p><b>{[1] | map(n => <div/>)}</b></p>)", "1 markup_nesting"],
  ["print(<form><div><form/></div></form>)", "1 markup_nesting"],
  ["print(<a onclick='go()'/>, <img {...{ alt: 'x' }}>)"],
  ["view V(a: int, b: str?, children) = <i/>\nprint(<V a={1} key='k'/>)\nprint(<V a='1'/>)", "3 view_attribute"],
]);

rows("routes", [
  ["route GET / { cookys: a } = a", "1 field_unknown"],
  ["routes /:a {\nroute GET /:a = a\n}", "2 route_name_twice"],
  ["route ANY /*rest = 1\nroute POST /a = 2", "2 route_shadowed"],
  ["route GET /:n(int) = 1\nroute GET /new = 2\nroute GET /a ? { b } = 3\nroute GET /a = 4"],
  ["route POST /a = redirect('/a')", "1 link_unanswered"],
  ["print(<a href='/nowhere'/>)"],
]);

test.each([
  ["fn f(price: dec, unit: str) = price * unit", ["price", "unit"]],
  ["let order = { paid: 1 }\norder.paid = 2", ["order", "paid"]],
  ["let order = { paid: 1 }\nprint(order.total)", ["order", "total"]],
  ["fn f(unread: int) = !unread", ["unread"]],
  ["const a = 1", ["const", "let"]],
])("the message for %j holds each name concerned", (source, names) => {
  for (const name of names) expect(compileText(source).diagnostics[0].message).toContain(name);
});
