import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Sandbox } from "../../runtime/hosts/sandbox/sandbox.ts";
import { example, ROOT } from "../support/refcheck.ts";

const MARKDOWN = example('print(markdown("*hi*"))');
const RENDERED = { output: "<p><em>hi</em></p>\n", problem: null };

function recordingSandbox() {
  const network = { isUp: true, read: [] as string[] };
  const readModule = (name: string) => {
    if (!network.isUp) throw new Error("the network is down");
    network.read.push(name);
    return readFileSync(`${ROOT}/dist/sandbox/guest/${name}`, "utf8");
  };
  return { network, sandbox: new Sandbox({ readModule, stackBytes: 256 * 1024, timeMs: 30_000 }) };
}

test("a heavy builtin's code is read once, and only when a program names it", async () => {
  const { network, sandbox } = recordingSandbox();
  const reads = () => network.read.filter((name) => name.startsWith("markdown")).length;
  expect(await sandbox.run(example("print(1)"))).toEqual({ output: "1", problem: null });
  expect(reads()).toBe(0);
  for (let run = 0; run < 3; run++) expect(await sandbox.run(MARKDOWN)).toEqual(RENDERED);
  expect(reads()).toBe(1);
});

test("a chunk that could not be read is named as the problem, and asked for again by the next run", async () => {
  const { network, sandbox } = recordingSandbox();
  await sandbox.run(example("print(1)"));
  network.isUp = false;
  expect(JSON.stringify(await sandbox.run(MARKDOWN).catch(String))).toContain("the network is down");
  network.isUp = true;
  expect(await sandbox.run(MARKDOWN)).toEqual(RENDERED);
});

test("a chunk still works after a program that imported it made the memory grow", async () => {
  const { sandbox } = recordingSandbox();
  const greedy = example('print(markdown("a"), len(upper(repeat("x", 9000000))))');
  expect((await sandbox.run(greedy)).problem).toBeNull();
  expect(await sandbox.run(MARKDOWN)).toEqual(RENDERED);
});

test("a program reads no more of the browser's library than its components use", async () => {
  const kilobytesFor = async (shown: string) => {
    const { network, sandbox } = recordingSandbox();
    const source = `component Shown(text: str) = <p>{${shown}}</p>\nroute GET / = <Shown text="a" />`;
    const { output } = await sandbox.run({ ...example(source), scenario: 'print(visitor().get("/").status)' });
    expect(output).toMatch(/200$/);
    const tables = network.read.filter((name) => /^browser-data-\d/.test(name));
    return gzipSync(tables.map((name) => readFileSync(`${ROOT}/dist/sandbox/guest/${name}`)).join("")).length / 1000;
  };
  const withBuiltin = await kilobytesFor("upper(text)");
  expect(await kilobytesFor("text")).toBeLessThan(30);
  expect(withBuiltin).toBeLessThan(80);
  expect(await kilobytesFor('re.test("a", text)')).toBeGreaterThan(withBuiltin);
});

test("RE2 is there for a scenario that needs it, and the lexer for a file that imports JavaScript", async () => {
  const { sandbox } = recordingSandbox();
  const scenario = 'print(re.test(repeat("a", 60) + "!", "^(a+)+$"))';
  expect(await sandbox.run({ ...example("let a = 1"), scenario })).toEqual({ output: "false", problem: null });
  const files = {
    "lib.qwe": 'import js "./a.mjs" use two\nfn get_two() with js = two()',
    "a.mjs": "export const two = () => 2",
  };
  const importing = example("import lib use get_two\nprint(get_two())", { files });
  expect(await sandbox.run(importing)).toEqual({ output: "2", problem: null });
});
