import { expect, test } from "vitest";
import { toolFacts } from "../../runtime/analysis/tools/facts.ts";
import { analyse } from "../../runtime/program.ts";
import { isError } from "../../runtime/syntax/diagnostic.ts";

const analysed = (source: string) => analyse({ readSource: () => source }, { main: "main.qwe" });

test.each([
  ['fn mcp resource "a://{id}/{+rest}{?page}" a(id: int, rest: str, page: int = 1) = id', []],
  ['fn mcp resource "a://b" a() = <p>A page</p>', []],
  ['fn mcp resource "a://b" a() with http = http.get("https://a.example")?.body', []],
  ['fn mcp resource "a://{x}" a(x: int) = x\nfn mcp resource "a://{y}" b(y: str) = y', []],
  ["fn mcp prompt(a: int) = a\nfn mcp resource(a: int) = a", []],
  ['fn mcp resource "notes" a() = 1', ["resource_uri_invalid"]],
  ['fn mcp resource "a://b c" a() = 1', ["resource_uri_invalid"]],
  ['fn mcp resource "a://{x}{y}" a(x: str, y: str) = 1', ["resource_uri_invalid"]],
  ['fn mcp resource "a://{x" a() = 1', ["resource_uri_invalid"]],
  ['fn mcp resource "a://{x}" a() = 1', ["resource_variable_unknown"]],
  ['fn mcp resource "a://b{?x}" a(x: int) = x', ["resource_parameter_unfilled"]],
  ['fn mcp resource "a://{x}" a(x: int) = x\nfn mcp resource "a://{y}" b(y: int) = y', ["resource_uri_twice"]],
  ['fn wipe() = db.exec("delete from t")\nfn mcp resource "a://b" a() with db = wipe()?', ["resource_changes"]],
  ['let n = 0\nfn mcp resource "a://b" a() { n = n + 1\nn }', ["resource_changes"]],
  ['fn mcp resource "a://b" a() with http = http.post("https://a.example")?.body', ["resource_changes"]],
  ['fn mcp resource "a://b" a() = confirm("Sure?")', ["resource_asks"]],
  ['type Form = { password_hint: str, tokens_used: int }\nfn mcp a() = ask_for("?", Form)', []],
  ['type Form = { newPassword: str }\nfn mcp a() = ask_for("?", Form)', ["form_invalid"]],
  ['type Form = { next: Form? }\nfn mcp a() = ask_for("?", Form)', ["form_invalid"]],
  [
    'type Form = { a: str }\nfn mcp a() with db { db.exec("delete from t")?\nask_for("?", Form) }',
    ["question_after_change"],
  ],
])("%s", (source, codes) => {
  const errors = analysed(source).diagnostics.filter(isError);
  expect(errors.map(({ code }) => code)).toEqual(codes);
});

test("a resource with no URI is told how to write one", () => {
  expect(analysed("fn mcp resource note() = 1").diagnostics[0].hint).toContain('"note://{id}"');
});

const sql = (text: string) => `db.exec("${text}", id)?`;

test.each([
  ['db.query("select * from t")', false, true],
  [sql("insert into t values (?)"), false, false],
  [sql("insert into t values (replace(?, 'a', 'delete')) on conflict do nothing"), false, false],
  ['http.get("https://a.example")', false, false],
  [sql("insert or replace into t values (?)"), true, false],
  [sql("insert into t values (?) on conflict (id) do update set n = 1"), true, false],
  [sql("with gone as (delete from u returning id) insert into t select ? from gone"), true, false],
  [sql("delete from t where id = ?"), true, true],
  [sql("update t set done = true, note = 'x' where id = ? and n > 0"), true, true],
  [sql("update t set n = n + 1 where id = ?"), true, false],
  [sql("update t set a = b where id = ?"), true, false],
  [sql("delete from t where id = (select max(id) from t where id < ?)"), true, false],
  [`${sql("delete from t where id = ?")}\n${sql("update t set id = ? where id = 0")}`, true, false],
  ['db.exec("update t set at = ?", now())?', true, false],
  ['db.exec("update t set n = ?", db.one("select n from t")?.n + 1)?', true, false],
  [`${sql("insert into t values (?)")}\nwrite_file("a", "b")`, true, false],
  ['http.post("https://a.example")', true, false],
])("%s is destructive: %s, idempotent: %s", (body, destructive, idempotent) => {
  const { analysis, names } = analysed(`fn work(id) { ${body} }\nfn mcp tool(id: int) = work(id)`);
  expect(toolFacts(analysis, names.loaded.main.body[1] as any)).toMatchObject({ destructive, idempotent });
});
