import { expect, test } from "vitest";
import { compileText } from "./support.ts";

const codesOf = (text: string) => compileText(text).diagnostics.map(({ code }) => code);
const component = (body: string) => `component C() {\n${body}\n}`;

test.each([
  ["state_reads_state", component("state a = 1\nstate b = a * 2\n<b onclick={() => a += 1}>{b}</b>")],
  ["let_not_redrawn", component("let n = 0\n<b onclick={() => n += 1}>{n}</b>")],
  ["let_not_redrawn", component("let n = 0\nfn up() { n += 1 }\n<b onclick={() => up()}>{n}</b>")],
  ["field_of_error", 'fn f(n) { if n > 1 { return err("no") }\n{ a: 1 } }\nprint(f(1).a)'],
  ["script_json_twice", "print(<script>let a = {json.stringify([1])}</script>)"],
  ["attribute_foreign", 'print(<input v-model="name"/>)'],
  ["attribute_foreign", component("<b on:click={() => notify('a')}>a</b>")],
  ["words_joined", "print(<p>\nsee\n<b>this</b>\n</p>)"],
  ["words_joined", "print(<p>\n<b>see</b>\nthis\n</p>)"],
  ["top_level_only", 'fn plan() = schedule("1h", () => print(1))\nroute GET / = plan()'],
  ["argument_value", 'schedule("soon", () => print(1))'],
  ["argument_value", "route GET / = respond(103)"],
  ["browser_only", 'print(js("innerWidth"))'],
  ["browser_only", 'server fn width() = js("innerWidth")'],
])("%s: %s", (code, text) => expect(codesOf(text)).toContain(code));

test.each([
  component("state a = 'x'\nstate draft = a\n<p><input value={draft}/><b onclick={() => a = draft}>{a}</b></p>"),
  component("let n = 0\n<b onclick={() => { n += 1; notify(str(n)) }}>a</b>"),
  'fn f(n) = n > 1 ? err("no") : { a: 1 }\nprint(f(1)?.a, f(2).error)',
  "print(<script>let a = JSON.parse({json.stringify([1])})</script>)",
  'print(<p>\nsee{" "}\n<b>this</b>\n.\n<br/>\nnext\n<span class="badge">new</span>\n</p>)',
  'fn plan() = schedule("@daily", () => print(1))\nplan()\nroute GET / = respond(201)',
  `fn width() = js("innerWidth")\n${component("<b onclick={() => notify(str(width()))}>a</b>")}`,
])("leaves alone: %s", (text) => expect(codesOf(text)).toEqual([]));

test("an attribute's unclosed brace is blamed on the brace", () => {
  const text = 'let url = "/"\nprint(<a href={url>Go home</a>)';
  expect(compileText(text).diagnostics[0].at.start).toBe(text.indexOf("{"));
});

test("middleware with two parameters is told its shape", () => {
  const [{ hint }] = compileText("fn guard(request, next) = null\nroutes /a | guard {\nroute GET / = 1\n}").diagnostics;
  expect(hint).toContain("`fn name(request)`");
});
