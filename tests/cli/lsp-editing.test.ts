import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { createProtocolConnection } from "vscode-languageserver-protocol/node";
import { programFolder, QUILLO, quillo } from "../support/quillo.ts";

test("the server formats, renames, hears of changes on disk and survives another machine's file", async () => {
  const text = "use lib\nprint( f() )";
  const folder = programFolder({
    "main.qwe": text,
    "lib.qwe": "fn f() = 1",
    "scripts/seed.qwe": "use lib\nprint(f())",
    "unrelated.qwe": "fn f( =",
  });
  const child = spawn(process.execPath, [QUILLO, "lsp", "--stdio", `--clientProcessId=${process.pid}`]);
  const client = createProtocolConnection(child.stdout, child.stdin);
  const counts = new Map();
  client.onNotification("textDocument/publishDiagnostics", ({ uri, diagnostics }) =>
    counts.set(uri, diagnostics.length),
  );
  client.listen();
  await client.sendRequest("initialize", { processId: null, rootUri: null, capabilities: {} });
  const textDocument = { uri: pathToFileURL(join(folder, "main.qwe")).href };
  for (const uri of ["file://host/a.qwe", textDocument.uri])
    client.sendNotification("textDocument/didOpen", { textDocument: { uri, languageId: "quillo", version: 1, text } });
  const ask = (method: string, more: object): Promise<any> =>
    client.sendRequest(`textDocument/${method}`, { textDocument, position: { line: 1, character: 7 }, ...more });
  expect(await ask("formatting", { options: {} })).toMatchObject([{ newText: "use lib\nprint(f())\n" }]);
  expect(await ask("references", { context: { includeDeclaration: true } })).toHaveLength(3);
  expect(Object.keys((await ask("rename", { newName: "g" })).changes)).toHaveLength(3);
  await expect.poll(() => counts.get(textDocument.uri), { timeout: 20_000 }).toBe(0);
  writeFileSync(join(folder, "lib.qwe"), "fn f(a) = a");
  await expect.poll(() => counts.get(textDocument.uri), { timeout: 20_000 }).toBe(1);
  await client.sendRequest("shutdown");
  client.sendNotification("exit");
  await once(child, "exit");
});

test("quillo fmt rewrites what it can, and --check nothing", () => {
  const folder = programFolder({ "a.qwe": "\uFEFFlet a='x'// why\r\n", "broken.qwe": "let = 1" });
  expect(quillo(folder, "fmt", "--check", "a.qwe")).toMatchObject({ status: 1, stdout: "a.qwe\n" });
  expect(quillo(folder, "fmt")).toMatchObject({ status: 1, stderr: expect.stringContaining("broken.qwe:1: error") });
  expect(readFileSync(join(folder, "a.qwe"), "utf8")).toBe('let a = "x" // why\n');
  expect(quillo(folder, "fmt", "--check", "a.qwe").status).toBe(0);
});
