import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { WatchToken } from "../../runtime/cli/watch-token.ts";
import { ENV, programFolder, QUILLO, quillo } from "../support/quillo.ts";
import { officialClient, SHOP, served, withToken } from "./shop.ts";
import { expectValid, initialize, MODERN, message } from "./wire.ts";

function piped(source: string, input: string) {
  const folder = programFolder({ "main.qwe": source });
  const { status, stdout, stderr } = spawnSync(process.execPath, [QUILLO, "mcp", folder], {
    input,
    cwd: tmpdir(),
    env: ENV,
    encoding: "utf8",
  });
  return {
    folder,
    status,
    stderr,
    answers: stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line)),
  };
}

const call = (name: string, args = {}) => JSON.stringify(message("tools/call", { name, arguments: args }));

test("quillo mcp writes only protocol to stdout, finishes its calls, and ends with stdin", () => {
  const source = `print("top")\nroute GET / = 1\nfn mcp echo(text: str) { print("inside"); sleep(20); write_file("seen.txt", text); text }`;
  const text = `${"é".repeat(100_000)}\u2028\r`;
  const input = `\ufeff${call("echo", { text })}\r\n\r\n${"x".repeat(11 * 2 ** 20)}\n${call("echo", { text: "last, with no line end" })}`;
  const { folder, status, stderr, answers } = piped(source, input);
  expect([status, stderr]).toEqual([0, "top\ninside\ninside\n"]);
  expect(new Set(answers.map(({ result, error }) => error?.code ?? result.content[0].text))).toEqual(
    new Set([text, -32600, "last, with no line end"]),
  );
  expect(existsSync(join(folder, "seen.txt"))).toBe(true);
});

test("quillo mcp ends an open question when stdin closes, and leaves no file behind", () => {
  const asks = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "go" } };
  const input = [call("go"), JSON.stringify(initialize("2025-11-25")), JSON.stringify(asks), ""].join("\n");
  const { folder, status, answers } = piped('fn mcp go() = confirm("Go?")', input);
  expect([status, answers.at(-1).result.isError, readdirSync(folder)]).toEqual([0, true, ["main.qwe"]]);
});

test("quillo mcp checks first", () => {
  const { status, stderr, answers } = piped('let n = 0\nfn mcp go() { n += 1\n confirm("Go?") }', call("go"));
  expect([status, answers]).toEqual([1, []]);
  expect(stderr).toContain("main.qwe:3: error: `confirm` asks after a change");
});

test("quillo docs --mcp prints what a client is told, and runs nothing", () => {
  const folder = programFolder({ "main.qwe": SHOP });
  const { instructions, tools } = JSON.parse(quillo(folder, "docs", "--mcp", "main.qwe").stdout);
  expect(instructions).toContain("A shop.");
  expect(tools).toEqual(piped(SHOP, JSON.stringify(message("tools/list"))).answers[0].result.tools);
  for (const tool of tools) expectValid("Tool", tool);
  expect(readdirSync(folder)).toEqual(["main.qwe"]);
});

test("--watch prints a line for Claude Code, whose token outlasts a reload", async () => {
  const folder = programFolder({ "main.qwe": "fn mcp before() = session()" });
  const { endpoint, log } = await served(folder, "--watch");
  const [, url, token] =
    /claude mcp add --transport http [\w-]+ (\S+) --header "Authorization: Bearer (qmcp_[\w-]{43})"/.exec(log()) ?? [];
  expect(url).toBe(endpoint.href);
  const { client } = officialClient(MODERN);
  await client.connect(withToken(endpoint, token));
  expect((await client.callTool({ name: "before" })).content).toEqual([{ type: "text", text: "{}" }]);
  writeFileSync(join(folder, "main.qwe"), "fn mcp after() = 1");
  await vi.waitFor(async () => expect((await client.callTool({ name: "after" })).isError).toBeFalsy(), 30_000);
  expect(log().split(token)).toHaveLength(2);
});

test("there is no such token without --watch, or off loopback", async () => {
  expect((await served(programFolder({ "main.qwe": "fn mcp t() = 1" }))).log()).not.toContain("qmcp_");
  for (const address of ["0.0.0.0", "::", "127.example"]) expect(WatchToken.for(address, "app")).toBeNull();
});
