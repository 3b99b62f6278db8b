import { expect, it } from "vitest";
import { checkFolder, runSource } from "../support/in-process.ts";
import { programFolder, quillo } from "../support/quillo.ts";

const FILES = {
  "lib.mjs": `
    export const same = (value) => value;
    export const kinds = (...values) => values.map((value) => value?.constructor.name ?? "null");
    export const odd = () => [undefined, -0, 2n ** 60n, new Date(0), new Set([1]), new Map([[10, 1], [2, 2]]), new ArrayBuffer(1)];
    export const spoil = (list, bytes) => { list.push(1); bytes[0] = 9; };
    export const rejects = async () => { throw new TypeError("no"); };
    export const circle = () => { const one = {}; one.self = one; return one; };
    export const twice = async (fn) => [await fn(1, "surplus"), await fn(2)];
    export const swallow = (fn) => { try { fn(); } catch {} };
    export const counter = () => ({ n: 0, next() { return ++this.n; } });
    export const LIMITS = { most: 3 };
    export const match = () => "matched";
    export default () => "default";`,
  "throws.mjs": 'export const a = 1; throw new Error("broken");',
  "all.mjs": 'export * from "./lib.mjs";',
  "node_modules/old/package.json": '{ "name": "old" }',
  "node_modules/old/index.js": 'module.exports = Object.assign({}, { word: "hi", greet() { return this.word; } });',
};

const run = (names: string, code: string) => runSource(`import js "./lib.mjs" use ${names}\n${code}`, FILES);
const findings = (source: string) =>
  checkFolder(programFolder({ ...FILES, "main.qwe": source })).map(({ code }) => code);

it.each([
  [
    "same",
    'print(same({ a: [1, 2.5, null, "é"], "__proto__": bytes("a") }) == { a: [1, 2.5, null, "é"], "__proto__": bytes("a") })',
    "true",
  ],
  [
    "kinds",
    'print(kinds(1.0, 1.10m, bytes(""), <b/>, 9007199254740993))',
    '["Number", "String", "Buffer", "String", "BigInt"]',
  ],
  [
    "odd",
    "print(take(odd(), 6), type_of(last(odd())))",
    '[null, 0, 1152921504606846976, "1970-01-01T00:00:00.000Z", [1], { "10": 1, "2": 2 }] bytes',
  ],
  ["spoil", "let xs = []\nlet b = bytes([1])\nspoil(xs, b)\nprint(xs, b[0])", "[] 1"],
  ["rejects", "print(rejects())", 'err("rejects: no")'],
  ["same", 'print(same([err("mine")]))', 'err("mine")'],
  ["circle", "print(is_err(circle()))", "true"],
  ["twice", "print(twice(n => { sleep(1)\n n * 10 }))", "[10, 20]"],
  ["counter", "let c = counter()\nprint(c.next(), c.next())", "1 2"],
  ["LIMITS", "print(LIMITS.most + 1)", "4"],
  ["default as usual, match as fits", "print(usual(), fits())", "default matched"],
  ["same as len, same", 'print(len("ab"), map([1], same), 2 | same, "x".same())', "ab [1] 2 x"],
])("use %s: %s", async (names, code, printed) => {
  expect(await run(names, code)).toEqual({ failed: false, printed: `${printed}\n`, logged: "" });
});

it("imports Node's modules and CommonJS packages", async () => {
  const source = `import js "node:zlib" use gzipSync, gunzipSync, constants
    import js "node:path" use default as path
    import js "old" use greet
    print(decode(gunzipSync(gzipSync("né"))), constants.Z_BEST_SPEED, greet(), path.extname("a.b"))`;
  expect(findings(source)).toEqual([]);
  expect((await runSource(source, FILES)).printed).toBe("né 1 hi .b\n");
});

it("fails on a callback's failure, even if JavaScript catches it", async () => {
  expect((await run("swallow", 'swallow(() => unwrap(err("inner")))')).logged).toContain("inner");
});

it("logs the failure of a callback that JavaScript did not wait for, and goes on", async () => {
  const { logged, printed } = await run(
    "swallow",
    'swallow(() => { sleep(1)\n unwrap(err("late")) })\nsleep(50)\nprint("on")',
  );
  expect([logged, printed]).toEqual([expect.stringContaining("late"), "on\n"]);
});

it("fails at the import when the module cannot be loaded", async () => {
  const { logged } = await runSource('\nimport js "./throws.mjs" use a', FILES);
  expect(logged).toMatch(/main\.qwe:2.*cannot be imported: broken/s);
});

it("keeps what could be imported from being changed, and lets a package's files be read", async () => {
  const { printed } = await run(
    "same",
    `for name in ["lib.mjs", "all.mjs", "node_modules/new/index.js", "package.json", "fresh.js"] {
      print(is_err(write_file(name, "")))
    }
    print(is_err(delete_file("node_modules")))`,
  );
  expect(printed.trim().split("\n")).toEqual(["true", "true", "true", "true", "false", "true"]);
  const folder = programFolder({
    ...FILES,
    "main.qwe": 'import js "old" use greet\nroute GET /old/*path = files("node_modules/old", path)',
    "a.test.qwe": 'test "served" { expect(visitor().get("/old/index.js").status, 200) }',
  });
  const { status, stdout, stderr } = quillo(folder, "test");
  expect(status, stdout + stderr).toBe(0);
});

it("refuses a function from JavaScript where the effect is not allowed", async () => {
  const { logged } = await run("counter", "let c = counter()\nfn pure() with db = c.next()\npure()");
  expect(logged).toContain("needs the effect `js`");
});

it.each([
  ['import js "./none.mjs" use a', ["module_missing"]],
  ['import js "not-installed" use a', ["module_missing"]],
  ['import js "node:none" use a', ["module_missing"]],
  ['import js "./lib.mjs" use sane', ["export_missing"]],
  ['import js "node:zlib" use zip', ["export_missing"]],
  ['import js "old" use great', ["export_missing"]],
  ['import js "./all.mjs" use same', []],
  ['import js "./lib.mjs" use same\nfn same() = 1', ["name_twice"]],
  ['import js "./lib.mjs" use same, odd as same', ["name_twice"]],
  ['import js "./lib.mjs" use same\nroute GET / = raw(same(request.query.q))', ["markup_injection"]],
  ['import js "./lib.mjs" use same\nroute GET / = raw(same("<hr>"))', []],
  ['import js "./lib.mjs" use same\nfn f() with db = same(1)', ["effect_missing"]],
  ['import js "./lib.mjs" use same\nfn f() with js = same(1)', []],
  ["let import = 1\nlet js = 2\nprint(import + js)", expect.not.arrayContaining([expect.stringMatching(/unexpected/)])],
])("checks %s", (source, codes) => {
  expect(findings(source)).toEqual(codes);
});

it("keeps an import out of the page", () => {
  const source = `import js "./lib.mjs" use same
    component A() { <button onclick={() => same(1)}>a</button> }
    route GET / = <A/>`;
  expect(findings(source)).toHaveLength(1);
});

it("leaves a Quillo file called js, and variables called import and js, alone", async () => {
  const source = "import js use two\nlet import = 1\nlet js = two\nimport = import + js\nprint(import)";
  expect((await runSource(source, { "js.qwe": "let two = 2" })).printed).toBe("3\n");
});

it("runs under quillo test, where a tool that calls JavaScript is not read-only", () => {
  const folder = programFolder({
    ...FILES,
    "main.qwe": 'import js "./lib.mjs" use same\n/// Gives its number back.\nfn mcp echo(n: int) = same(n)',
    "a.test.qwe": `test "echo" {
      expect(same(2), 2)
      expect(contains(json.stringify(ai_client().tools()), "\\"readOnlyHint\\":true"), false)
    }`,
  });
  const { status, stdout, stderr } = quillo(folder, "test");
  expect(status, stdout + stderr).toBe(0);
});

it("keeps all that JavaScript logs before the end, and out of the MCP protocol", () => {
  const folder = programFolder({
    "lib.mjs":
      "export const shout = (n) => { for (let i = 0; i < n; i++) console.log('line %d', i); console.error('done') }\nexport const show = () => console.dir({ a: 1 })",
    "main.qwe": 'import js "./lib.mjs" use shout\nshout(50_000)',
    "tools.qwe": 'import js "./lib.mjs" use shout, show\nshout(1)\nshow()\n/// Gives one.\nfn mcp one() = 1',
  });
  const script = quillo(folder, "run");
  expect([script.stdout.split("\n").at(-2), script.stderr]).toEqual(["line 49999", "done\n"]);
  const server = quillo(folder, "mcp", "tools.qwe");
  expect([server.stdout, server.stderr]).toEqual(["", "line 0\ndone\n{ a: 1 }\n"]);
});

it("shows an exception that ends the process with the places in the source", () => {
  const folder = programFolder({
    "lib.mjs": "export function arm() { const error = new Error('late'); setTimeout(() => { throw error }) }",
    "main.qwe": 'import js "./lib.mjs" use arm\narm()\nsleep(1000)',
  });
  const { status, stderr } = quillo(folder, "run");
  expect(status).toBe(1);
  expect(stderr).toMatch(/Error: late\n.*lib\.mjs.*\n\s+at runtime\/builtins\/javascript\/call\.ts:\d+\n/);
});

it("leaves the places in a user's main.cjs as they are, and reports whatever is thrown", () => {
  const folder = programFolder({
    "main.cjs": `${"\n".repeat(400)}exports.late = (isNull) => void setTimeout(() => { throw isNull ? null : new Error("own") })`,
    "main.qwe": 'import js "./main.cjs" use late\nlate(false)\nsleep(1000)',
    "null.qwe": 'import js "./main.cjs" use late\nlate(true)\nsleep(1000)',
  });
  expect(quillo(folder, "run").stderr).toMatch(/Error: own\n.*main\.cjs:401/);
  expect(quillo(folder, "run", "null.qwe")).toMatchObject({ status: 1, stderr: "quillo: null\n" });
});
