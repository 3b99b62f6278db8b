// Each way of carrying a text is tried with each use of it: once with a visitor's text, and once with a literal.

import { describe, expect, test } from "vitest";
import { analyse } from "../../runtime/program.ts";

const errors = (source: string) =>
  analyse({ readSource: () => source }, { main: "main.qwe" })
    .diagnostics.filter(({ level }) => level === "error")
    .map(({ code }) => code);

const HELPERS = `
let KEPT = []
type Box = { text: str, other: str = "" }
fn same(text) = text
fn apply(f, value) = f(value)
fn wrap(text) = () => text
fn second(_, text) = text
fn nested(text, n) = n == 0 ? text : nested(text, n - 1)
fn keep(text) { KEPT = push(KEPT, text) }
fn refuse(text) = err(text)
`;

/** `other` is always a visitor's text, and never reaches the use. */
const inRoute = (body: string, top = "") => `${HELPERS}${top}\nroute GET / ? { given: str, other: str } { ${body} }`;

const CARRIERS = [
  "USE(TEXT)",
  "TEXT | USE",
  "let run = USE; run(TEXT)",
  "apply(USE, TEXT)",
  "apply(text => USE(text), TEXT)",
  "map([TEXT], USE)",
  "[TEXT].map(text => USE(text))",
  "let uses = { go: text => USE(text) }; uses.go(TEXT)",
  "let uses = [text => USE(text)]; uses[0](TEXT)",
  "print(same(other)); USE(same(TEXT))",
  "USE(second(other, TEXT))",
  "USE(nested(TEXT, 3))",
  "USE(wrap(TEXT)())",
  "USE(trim(TEXT))",
  "USE(`${TEXT}`)",
  'USE("" + TEXT)',
  'let text = ""; text += TEXT; USE(text)',
  'USE(other == "" ? TEXT : "a")',
  'USE(match other { "a" => TEXT, _ => "b" })',
  'USE(filled(TEXT) ?? "a")',
  "let box = { text: TEXT, other }; USE(box.text)",
  "let { text } = { text: TEXT, other }; USE(text)",
  "USE({ ...request.query, text: TEXT }.text)",
  "USE(Box({ text: TEXT, other })?.text)",
  "USE({ a: TEXT }[other])",
  'USE(get({ a: TEXT, other }, "a"))',
  'USE(set({ other }, "a", TEXT).a)',
  "USE(merge({ other }, { a: TEXT }).a)",
  "USE(first(keys(set({}, TEXT, other))))",
  "USE(first(values({ a: TEXT })))",
  "for [key, _] in set({}, TEXT, other) => USE(key)",
  "for [text, _] in [[TEXT, other]] => USE(text)",
  "for [_, pair] in enumerate([[TEXT, other]]) => USE(pair[0])",
  "for [text, _] in zip([TEXT], [other]) => USE(text)",
  "let [_, ..rest] = [1, TEXT]; USE(rest[0])",
  'USE(reverse(["a", TEXT])[0])',
  "let all = []; all = push(all, { text: TEXT, other }); USE(all | map(one => one.text) | join)",
  "USE(find([TEXT], text => text == other))",
  'USE(reduce([TEXT], "", (all, one) => all + one))',
  "USE(parallel(() => TEXT)[0])",
  "USE(db.transaction(() => TEXT))",
  "USE(json.parse(TEXT)?.a)",
  "USE(refuse(TEXT).error)",
  "keep(TEXT); USE(last(KEPT))",
];

describe.each([
  ["db.query", "sql_injection"],
  ["raw", "markup_injection"],
  ["redirect", "redirect_open"],
  ["http.get", "request_forgery"],
])("%s", (use, code) => {
  test.each(CARRIERS)("%s", (carrier) => {
    const body = carrier.replaceAll("USE", use);
    expect(errors(inRoute(body.replaceAll("TEXT", "given")))).toEqual([code]);
    expect(errors(inRoute(body.replaceAll("TEXT", '"a"')))).toEqual([]);
  });

  test.each([
    "route GET /:a = USE(a)",
    "route GET /*a = USE(a)",
    "route POST / { form: { a: str } } = USE(a)",
    "route POST / { json: { a: [b, ..] } } = USE(b.c)",
    "route GET / = USE(request.headers.referer)",
    'route GET / = USE(cookie("a"))',
    "route POST / { files: { a } } = USE(read_upload(a))",
    "fn guard(request) = USE(request.query.a)\nroutes / | guard { route GET / = 1 }",
    "routes /:a { route GET / = USE(a) }",
    "server fn go(a: str) = USE(a)",
    "type In = { a: list<str> }\nfn mcp go(given: In) = str(USE(given.a[0]))",
    "view Show(a) = <p>{USE(a)}</p>\nroute GET /:b = <Show a={b}/>",
    "view Show(a) = <p>{USE(a)}</p>\nroute GET / = <Show {...request.query}/>",
    "tenant_from(request => USE(request.query.a))",
  ])("request text from: %s", (source) => expect(errors(source.replaceAll("USE", use))).toEqual([code]));

  test.each([
    'contains(["a", "b"], given) ? USE(given) : null',
    'if !contains(["a", "b"], given) { reply 400 }; USE(given)',
    "has({ a: 1 }, request.query.b) || reply 400; USE(request.query.b)",
    'if given == "a" || given == "b" { USE(given) }',
    'match given { "a" | "b" => USE(given), _ => null }',
    'let text = given; text = "a"; USE(text)',
    "USE(str(int(given)?))",
    "USE(str(len(given)))",
  ])("a test clears it: %s", (body) => expect(errors(inRoute(body.replaceAll("USE", use)))).toEqual([]));

  test.each([
    'contains(["a"], given) ? null : USE(given)',
    'if !contains(["a"], given) { print("odd") }; USE(given)',
    'if contains(["a"], given) != null { USE(given) }',
    "if contains([other], given) { USE(given) }",
    'if contains(given, "a") { USE(given) }',
    'if given == "a" || other == "b" { USE(given) }',
    'let text = "a"; if text == "a" { text = given; USE(text) }',
    'let text = given; if other == "" { text = "a" }; USE(text)',
    'match given { "a" => null, _ => USE(given) }',
  ])("this test does not: %s", (body) => expect(errors(inRoute(body.replaceAll("USE", use)))).toEqual([code]));
});

test.each([
  ["db.query(`select ${db.one('select a from b')?.a}`)", "sql_built"],
  ["db.exec(read_file('a.sql')?)", "sql_built"],
  ["db.query(`select * from ${env('TABLE')}`)", "sql_built"],
  ["db.query(`select ${session().user}`)", "sql_built"],
  ["db.query(sql`select ${given}`)", "sql_injection"],
  ["db.query(`select ${escape(given)}`)", "sql_injection"],
  ["db.query(replace('select X', 'X', given))", "sql_injection"],
  ["db.query(sql_unchecked('select ') + given)", "sql_injection"],
  ["db.exec_many(`insert into a (${join(keys(request.form), ',')}) values (?)`, [])", "sql_injection"],
  ["apply(on => on.query(given), unwrap(db.connect('b.db')))", "sql_injection"],
  ["let { exec } = db.connect('b.db')?; exec(given)", "sql_injection"],
  ["let own = db; own.one(given)", "sql_injection"],
  ["db.query(`select '${int(given)}'`)", "sql_injection"],
  ["raw(`<b>${int(given)}</b>`)", "markup_injection"],
  ["raw(json.stringify({ given }))", "markup_injection"],
  ["markdown(given, { html: true })", "markup_injection"],
  ["respond(302, null, { location: given })", "redirect_open"],
  ["redirect(`https://${given}/a`)", "redirect_open"],
  ["redirect(`https://${url_encode(given)}/a`)", "redirect_open"],
  ["redirect(`https://a.example${given}`)", "redirect_open"],
  ["if re.test(given, '^[a-z]+') { redirect(given) }", "redirect_open"],
  ["if re.test(given, '^[A-z/]+$') { redirect(given) }", "redirect_open"],
  ["if re.test(given, '^[a-z]+$') { http.get(`http://${given}/`) }", "request_forgery"],
  ["if re.test(given, '^[a-z]+$') { db.query(given) }", "sql_injection"],
  ["redirect(request.path)", "redirect_open"],
  ["redirect(local_path(given) ?? other)", "redirect_open"],
  ["if starts_with(given, '/') { redirect(given) }", "redirect_open"],
  ["http.get(`https://${given}.example/a`)", "request_forgery"],
  ["http.get(env('API') + given)", "request_forgery"],
  ["http.get(`https://a.example:${given}/`)", "request_forgery"],
  ["http.get(given, null, { public_only: other == '' })", "request_forgery"],
  ["http.get(given, { public_only: true })", "request_forgery"],
  ["http.request('GET', given)", "request_forgery"],
])("refused: %s", (body, code) => expect(errors(inRoute(body))).toEqual([code]));

test.each([
  "db.query('select * from a where b = ?', given)",
  "db.query(sql_unchecked(given))",
  "db.query(`select ${sql_name(given)} from a where b = ${sql_param(given)}`)",
  "db.query(`select * from a where b in (${join(map(split(given), _ => '?'), ', ')})`, given)",
  "db.query(`select * from a where b in (${join(for _ in split(given) => '?', ', ')})`, given)",
  "db.query(`select * from a where b in (?${repeat(', ?', len(given))})`, given)",
  "let row = { given, other }; db.exec(`insert into a (${join(keys(row), ', ')}) values (?, ?)`, values(row))",
  "let q = 'select * from a'; if given != '' { q += ' where b = ?' }; db.query(q, given)",
  "db.query(`select '${int(given)?}' limit ${int(other)}`)",
  "raw(escape(given) + '<br>')",
  "raw(str(<p>{given}</p>))",
  "raw(markdown(given))",
  "raw(t('hello', { given }))",
  "raw(db.one('select body from pages where name = ?', given)?.body)",
  "markdown(given)",
  "redirect(local_path(request.query.next) ?? '/')",
  "if local_path(given) != null { redirect(given) }",
  "if starts_with(given, 'https://a.example/') { redirect(given) }",
  "redirect(`/notes/${given}`)",
  "redirect(`/${given}`)",
  "redirect(same(`/${url_encode(given)}`))",
  "redirect('?q=' + given)",
  "redirect(`https://${request.headers.host}${request.path}`)",
  "redirect(`https://${url_encode(given)}.a.example/`)",
  "if !re.test(given, '^[a-z][a-z0-9-]{2,30}$') { reply 400 }; redirect(`https://${given}.a.example/`)",
  "redirect(`https://a.example/${given}`)",
  "let to = '/find'; to += `?q=${given}`; to = to + other; redirect(to)",
  "respond(200, given, { 'x-name': given })",
  "http.get(given, null, { public_only: true })",
  "let safely = { public_only: true }; http.post(given, other, null, safely)",
  "http.get(`${env('API')}/users/${given}`)",
  "let api = { base: 'https://a.example/' }; http.get(api.base + given)",
  "http.get((other == '' ? 'https://a.example/' : 'https://b.example/') + given)",
  "http.get(join(['https://a.example', 'users', given], '/'))",
  "http.post('https://a.example', given, { given })",
])("accepted: %s", (body) => expect(errors(inRoute(body))).toEqual([]));

test.each([
  ["route GET / ? { ids: [int] } = db.query(`select ${join(ids, ',')}, ${ids | map(str) | join(',')}`)", []],
  [
    "type In = { n: int, a: str }\nfn limit(of) = `limit ${of.n}`\nserver fn go(given: In) = db.query(limit(given))",
    [],
  ],
  ["fn rows(sql) = db.query(sql)", []],
  ["fn rows(name) = db.query(`select ${name}`)", ["sql_built"]],
  ["fn rows(name) = db.query(`select ${name}`)\nprint(rows('a'))", []],
  ["type By = 'a' | 'b'\nroute GET /:n(int)/:day(date) ? { by: By } = db.query(`select ${by}, ${n}, '${day}'`)", []],
  ["component Show(text) = <p>{raw(text)}</p>\nroute GET /:a = <Show text={a}/>", ["markup_injection"]],
  ["component Go() = <p onclick={() => navigate(url().query.to)}/>", ["redirect_open"]],
  ["fn grow(tree) = grow({ a: tree, b: [tree] }).a.b[0]\nroute GET /:a = raw(grow(a))", []],
])("%s", (source, expected) => expect(errors(source)).toEqual(expected));

test("a long chain of helpers needs no deep stack", () => {
  const helpers = Array.from({ length: 3000 }, (_, n) => `fn h${n}(text) = h${n + 1}(text)`).join("\n");
  expect(errors(`${helpers}\nfn h3000(text) = text\nroute GET /:a = raw(h0(a))`)).toEqual(["markup_injection"]);
});
