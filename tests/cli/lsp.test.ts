import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createProtocolConnection } from "vscode-languageserver-protocol/node";
import { programFolder, QUILLO } from "../support/quillo.ts";

const MAIN = `use "lib/größe.qwe"
type Pot = { size: int, glaze: str }
/// Litres of soil.
let soil = 40
fn fill(pot: Pot) = litres(pot.size) + soil
routes /pots {
    route GET /:n(int) = db.one("select ? as n", n)
}
`;
const LIBRARY = "/// How much a pot holds.\nfn litres(size: int) -> int = size * 2\n";

const folder = programFolder({
  "migrations/1.sql": "create table pots (size integer)",
  "main.qwe": MAIN,
  "lib/größe.qwe": LIBRARY,
});
const uriOf = (path: string) => pathToFileURL(join(folder, path)).href;
const child = spawn(process.execPath, [QUILLO, "lsp", "--stdio"], {
  env: { ...process.env, XDG_CACHE_HOME: join(folder, "cache") },
});
const client = createProtocolConnection(child.stdout, child.stdin);
const findings = new Map();
let version = 0;

/** Sends a file's new text. A `¦` in it marks the cursor. */
function edit(path: string, marked: string) {
  const uri = uriOf(path);
  const text = marked.replace("¦", "");
  const lines = marked.split("¦")[0].split(/\r?\n/);
  version++;
  client.sendNotification("textDocument/didOpen", { textDocument: { uri, languageId: "quillo", version, text } });
  return { textDocument: { uri }, position: { line: lines.length - 1, character: lines.at(-1).length } };
}

const ask = (method: string, marked: string, path = "main.qwe"): Promise<any> =>
  client.sendRequest(`textDocument/${method}`, edit(path, marked));
const labels = async (marked: string) => (await ask("completion", marked)).items.map(({ label }) => label);
const findingsOf = (path: string) =>
  expect.poll(() => findings.get(uriOf(path))?.map(({ code }) => code), { timeout: 20_000 });

beforeAll(async () => {
  client.onNotification("textDocument/publishDiagnostics", ({ uri, diagnostics }) => findings.set(uri, diagnostics));
  client.listen();
  await client.sendRequest("initialize", { processId: null, rootUri: uriOf(""), capabilities: {} });
  client.sendNotification("initialized", {});
});

afterAll(async () => {
  await client.sendRequest("shutdown");
  client.sendNotification("exit");
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("findings are placed right in text with CRLF and astral characters, and go when mended", async () => {
  edit("main.qwe", 'let soil = 1\r\nprint("🌱", siol)\r\n');
  await findingsOf("main.qwe").toEqual(["name_unknown"]);
  expect(findings.get(uriOf("main.qwe"))[0]).toMatchObject({
    range: { start: { line: 1, character: 12 }, end: { line: 1, character: 16 } },
    message: expect.stringContaining("`soil`"),
  });
  edit("main.qwe", MAIN);
  await findingsOf("main.qwe").toEqual([]);
});

test("an unsaved change in one file shows its effect in another", async () => {
  edit("main.qwe", MAIN);
  edit("lib/größe.qwe", "fn litres(size, depth) = size * depth");
  await findingsOf("main.qwe").toEqual(["call_argument_count"]);
  edit("lib/größe.qwe", LIBRARY);
  await findingsOf("main.qwe").toEqual([]);
});

test("a file of tests sees the program and the testing builtins", async () => {
  edit("main.qwe", MAIN);
  edit("pots.test.qwe", 'test "fills" { expect(fill({ size: 1, glaze: "" }), nothing) }');
  await findingsOf("pots.test.qwe").toEqual(["name_unknown"]);
});

test.each([
  ["db.o¦ne", "db.one(sql: str, ...values"],
  ["= lit¦res", "fn litres(size: int) -> int\n```\nHow much a pot holds."],
  ["+ so¦il", "let soil: int\n```\nLitres of soil."],
  ["pot: P¦ot", "type Pot = { size: int, glaze: str }"],
])("hover on %s", async (marked, shown) => {
  expect((await ask("hover", MAIN.replace(marked.replace("¦", ""), marked))).contents.value).toContain(shown);
});

test("go to definition crosses files", async () => {
  expect(await ask("definition", MAIN.replace("= litres", "= li¦tres"))).toEqual({
    uri: uriOf("lib/größe.qwe"),
    range: { start: { line: 1, character: 3 }, end: { line: 1, character: 9 } },
  });
});

test("completion knows scopes, modules and fields, in half-typed code too", async () => {
  const inFill = await labels(MAIN.replace("+ soil", "+ ¦"));
  expect(inFill).toEqual(expect.arrayContaining(["pot", "soil", "litres", "trim", "db", "match"]));
  expect(inFill).not.toContain("n");
  expect(await labels(`${MAIN}print(math.¦`)).toEqual(expect.arrayContaining(["pi", "sin"]));
  expect(await labels(`${MAIN}fn f(pot: Pot) {\n  print(upper(pot.¦\n}`)).toEqual(
    expect.arrayContaining(["size", "glaze", "keys"]),
  );
  expect(await labels(`${MAIN}route GET /x = request.¦`)).toContain("cookies");
  expect(await labels('print("so¦")')).toEqual([]);
});

test("the outline nests a group's routes", async () => {
  const outline = await ask("documentSymbol", MAIN);
  expect(outline.map(({ name, children }) => [name, ...children.map((one) => one.name)])).toEqual([
    ["Pot"],
    ["soil"],
    ["fill"],
    ["/pots", "GET /:n(int)"],
  ]);
});

test("PostgreSQL's findings come once PGlite has answered in the background", async () => {
  edit("main.qwe", 'db.open("postgres://127.0.0.1:1/shop")?; db.migrate()?\nprint(db.query("select sise from pots")?)');
  await findingsOf("main.qwe").toEqual(["sql_column_unknown"]);
}, 60_000);
