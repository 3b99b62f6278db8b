import { expect, test } from "vitest";
import { analyse } from "../../runtime/program.ts";

/** As under `--no-check`, since these rules hold there too. */
const findings = (source: string) =>
  analyse({ readSource: () => source }, { main: "main.qwe", check: false }).diagnostics.map(({ code }) => code);

const inHandler = (code: string) => `component C() = <p onclick={() => { ${code} }}/>`;
const LOADER = "server fn load(n = 1) = n";

test.each([
  'db.query("select 1")',
  '"select 1" | db.one',
  "let q = db.query",
  "let d = db",
  "request.ip",
  "reply 404",
  "respond(200)",
  'redirect("/")',
  "session()",
  'cookie("a")',
  '"a.txt".read_file()',
  'map(["a"], read_file)',
  'crypto.sha256("a")',
  "sleep(1)",
  'publish("a")',
  'watch("a")',
  "tenant()",
  'env("SECRET")',
  'env("PUBLIC_" + "A")',
  "let e = env",
])("browser code cannot use %s, nor can its helpers", (code) => {
  expect(findings(inHandler(code))).toEqual(["component_server_only"]);
  expect(findings(`fn far() { ${code} }\nview Near() = far()\ncomponent C() = <Near/>`)).toEqual([
    "component_server_only",
  ]);
  expect(findings(`server fn far() { ${code} }\n${inHandler("far()")}`)).toEqual([]);
});

test.each([
  ["component_server_only", `type Row = { at: str = env("A") }\n${inHandler("Row({})")}`],
  ["component_server_variable", `let n = 0\nroute GET / { n += 1 }\n${inHandler("n")}`],
  ["component_server_variable", `let n = 0\nlet n = 1\n${inHandler("n")}`],
  ["component_server_variable", `let n = 0\nfn bump() { n += 1 }\nserver fn s() = bump()\n${inHandler("bump")}`],
  ["component_server_constant", `let A = env("A")\nlet B = [A]\n${inHandler("B")}`],
  ["component_server_constant", `let { a } = { a: read_file("a") }\n${inHandler("a")}`],
  ["component_server_constant", `server fn s() = env("A")\nlet A = s()\n${inHandler("A")}`],
  ["component_server_constant", `let get_key = () => env("A")\n${inHandler("get_key()")}`],
  ["component_tool_question", inHandler('confirm("a")')],
  ["component_tool_question", inHandler('about("a", { b: "B" }, null)')],
  ["component_waits_to_draw", `${LOADER}\ncomponent C() = <p>{load()}</p>`],
  ["component_waits_to_draw", `${LOADER}\nfn far() = map([1], load)\ncomponent C() { let a = far(); a }`],
  ["component_waits_to_draw", 'component C() { ask("a"); null }'],
  ["component_waits_to_draw", `${LOADER}\ncomponent C() { state a = live(load, load()); a }`],
  ["component_waits_to_draw", 'component C() = markdown("a")'],
  ["component_waits_to_draw", `${LOADER}\nfn twice(f) = f() * 2\ncomponent C() = twice(load)`],
  ["component_waits_to_draw", `${LOADER}\nfn twice(f) = f() * 2\ncomponent C() = twice(() => load())`],
  ["component_waits_to_draw", `${LOADER}\ncomponent C() { let again = load; again() }`],
  ["component_let_assigned", "component C(all) { let sum = 0; for n in all { sum += n }; <p>{sum}</p> }"],
  ["live_options", `${LOADER}\ncomponent C() { let gap = "3s"; state a = live({ every: gap }, load); a }`],
  ["component_key_parameter", "component C(key) = key"],
  ["component_called", "component C() = 1\nC()"],
  ["component_nested", "fn f() { component C() = 1 }"],
  ["component_unknown_prop", "component C() = 1\n<C key={1} size={1}/>"],
  ["component_body_assignment", "component C() { state a = 1; a = 2; a }"],
  ["state_nested", "component C() = for n in [1] { state a = 1; a }"],
  ["state_outside_component", "view V() { state a = 1; a }"],
  ["bind_attribute", "component C() { state a = 1; <input bind:title={a}/> }"],
  ["bind_attribute", "component C() { state a = 1; <div bind:value={a}/> }"],
  ["bind_target", "component C() { state a = {}; <input bind:value={a.b}/> }"],
  ["bind_target", "component C(a) = <input bind:value={a}/>"],
  ["event_modifier", "component C() = <a @click.prevent={() => 1}/>"],
  ["style_misplaced", 'component C() { state a = 1; style "p{}"; a }'],
  ["style_misplaced", 'fn f() { style "p{}" }'],
  ["style_not_constant", "component C(a) { style css`p { top: ${a} }`; a }"],
  ["live_misplaced", `${LOADER}\ncomponent C() { let a = live(load); a }`],
  ["live_misplaced", `${LOADER}\ncomponent C() { state a = live(load) ?? 1; a }`],
  ["live_loader", "component C() { state a = live(() => 1); a }"],
  ["live_options", `${LOADER}\ncomponent C() { state a = live({ every: "soon" }, load); a }`],
  ["waiting_argument", "component C(a) = waiting(a)"],
  ["js_name", inHandler('js("a" + "b")')],
  ["js_name", inHandler('js_new("a()")')],
  ["js_blocked", inHandler('js("window.eval", "1")')],
])("%s: %s", (code, source) => expect(new Set(findings(source))).toEqual(new Set([code])));

test.each([
  inHandler('env("PUBLIC_A", "b")'),
  `let A = env("PUBLIC_A")\nlet T = now()\n${inHandler("[A, T]")}`,
  `let cache = {}\n${inHandler('cache = set(cache, "a", 1)')}`,
  `${LOADER}\ncomponent C() { let go = () => load(); state a = load(); every(9, go); <p onclick={go}/> }`,
  `${LOADER}\ncomponent C() { state a = live({ every: "1.5s" }, load, 2); waiting(a) }`,
  `server fn s() = env("A")\nlet call = () => s()\n${inHandler("call()")}`,
  'let CSS = read_file("a.css")\ncomponent C() { style CSS; 1 }',
  "component C() { let a = 1; <input bind:value={a} @shown.bs.modal={() => a}/> }",
  `${LOADER}\nfn later(f) = () => f()\ncomponent C() = <p onclick={later(load)}/>`,
  `${LOADER}\nlet GAP = 500\ncomponent C() { state a = live({ every: GAP }, load); a }`,
  "component C() { let sum = 0; for n in [1, 2] { sum += n }; <p>{sum}</p> }",
  "component C(all) { let sum = { let so_far = 0; for n in all { so_far += n }; so_far }; <p>{sum}</p> }",
  `let session = 1\n${inHandler("session")}`,
])("allowed: %s", (source) => expect(findings(source)).toEqual([]));
