import { expect, test } from "vitest";
import { compileText } from "./support.ts";

const codesOf = (text: string) => compileText(text).diagnostics.map(({ code }) => code);
const component = (body: string) => `component C() {\n${body}\n}`;
const SEAT = 'fn seat(n) = n > 1 ? err("no") : { price: 1 }\n';

test.each([
  ["state_reads_state", component("state a = 1\nstate b = a * 2\n<b onclick={() => a += 1}>{b}</b>")],
  ["let_not_redrawn", component("let n = 0\n<b onclick={() => n += 1}>{n}</b>")],
  ["let_not_redrawn", component("let n = 0\nfn up() { n += 1 }\n<b onclick={() => up()}>{n}</b>")],
  ["field_of_error", 'fn f(n) { if n > 1 { return err("no") }\n{ a: 1 } }\nprint(f(1).a)'],
  [
    "state_reads_state",
    component("state a = 1\nlet twice = a * 2\nstate b = twice\n<b onclick={() => a += 1}>{b}</b>"),
  ],
  ["state_reads_state", component("state a = 1\nstate b = map([1], x => x + a)\n<b onclick={() => a += 1}>{b}</b>")],
  ["let_not_redrawn", component("let n = 0\nlet twice = n * 2\n<b onclick={() => n += 1}>{twice}</b>")],
  ["let_not_redrawn", component("let { n } = { n: 0 }\nfn shown() = n\n<b onclick={() => n += 1}>{shown()}</b>")],
  ["field_of_error", `${SEAT}fn price(n) = { amount: seat(n)?.price }\nprint(price(1).amount)`],
  ["field_of_error", `${SEAT}let found = seat(1)\nprint(found.price)`],
  ["field_of_error", `${SEAT}print(seat(1)["price"])`],
  ["field_of_error", "fn name_in(text) = json.parse(text).name"],
  ["script_json_twice", "let text = json.stringify([1])\nprint(<script>let a = {text}</script>)"],
  ["words_joined", "print(<p>\nrun\n<code>--check</code>\n</p>)"],
  ["words_joined", 'print(<p>\nhello\n<b>{upper("you")}</b>\n</p>)'],
  ["argument_value", 'let WHEN = "soon"\nschedule(WHEN, () => print(1))'],
  ["browser_only", 'schedule("1h", () => js("alert", 1))'],
  ["script_json_twice", "print(<script>let a = {json.stringify([1])}</script>)"],
  ["attribute_foreign", 'print(<input v-model="name"/>)'],
  ["attribute_foreign", component("<b on:click={() => notify('a')}>a</b>")],
  ["words_joined", "print(<p>\nsee\n<b>this</b>\n</p>)"],
  ["words_joined", "print(<p>\n<b>see</b>\nthis\n</p>)"],
  ["top_level_only", 'fn plan() = schedule("1h", () => print(1))\nroute GET / = plan()'],
  ["argument_value", 'schedule("soon", () => print(1))'],
  ["argument_value", "route GET / = respond(103)"],
  ["argument_value", "route GET / { reply 103 }"],
  ["browser_only", 'print(js("innerWidth"))'],
  ["browser_only", 'server fn width() = js("innerWidth")'],
])("%s: %s", (code, text) => expect(codesOf(text)).toContain(code));

test.each([
  component("state a = 'x'\nstate draft = a\n<p><input value={draft}/><b onclick={() => a = draft}>{a}</b></p>"),
  component("let n = 0\n<b onclick={() => { n += 1; notify(str(n)) }}>a</b>"),
  'fn f(n) = n > 1 ? err("no") : { a: 1 }\nprint(f(1)?.a, f(2).error)',
  `${SEAT}let found = seat(1)\nif !is_err(found) { print(found.price) }`,
  `${SEAT}fn price(n) = seat(n) ?? { price: 0 }\nprint(price(1).price)`,
  'print(db.one("select 1 as n").n, json.parse("{}").a)',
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
