// The MCP endpoint beside the official SDK and mcp-lite.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { interleave, median } from "../support/interleave.mjs";
import { compareUnderLoad, loadRow, prepare, QUILLO, startQuillo, startServer } from "../support/load.mjs";
import { temporaryFolder } from "../support/temporary-folder.mjs";

const SDK = "the official SDK";
const MODERN = "2026-07-28";
const META = {
  "io.modelcontextprotocol/protocolVersion": MODERN,
  "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
  "io.modelcontextprotocol/clientInfo": { name: "bench", version: "1" },
};

const program = (name) => fileURLToPath(new URL(`../programs/mcp/${name}`, import.meta.url));

function toolCall(token, params, revision = MODERN) {
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": revision,
    ...(revision === MODERN && { "mcp-method": "tools/call", "mcp-name": params.name }),
  };
  const body = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { ...params, ...(revision === MODERN && { _meta: META }) },
  };
  return prepare("POST", "/_quillo/mcp", headers, JSON.stringify(body));
}

function quoting(token, revision) {
  const counts = Array.from({ length: 64 }, (_, count) => count);
  const calls = counts.map((count) => toolCall(token, { name: "quote", arguments: { item: "tea", count } }, revision));
  return async (ask, index) => {
    const { body } = await ask(calls[index % 64]);
    assert(body.includes(`"structuredContent":{"buyer":"ada","item":"tea","cents":${250 * (index % 64)}}`), body);
  };
}

const buying = (token) => async (ask, index) => {
  const call = async (more) =>
    JSON.parse((await ask(toolCall(token, { name: "buy", arguments: { item: `${index}` }, ...more }))).body).result;
  let result = await call();
  for (const content of [{ choice: "paper" }, { ok: true }]) {
    const inputResponses = { [Object.keys(result.inputRequests)[0]]: { action: "accept", content } };
    result = await call({ requestState: result.requestState, inputResponses });
  }
  assert(result.structuredContent.result > 0);
};

const startPeer = (name, token) => startServer([program(name)], { cwd: temporaryFolder(), env: { TOKEN: token } });

async function overHttp() {
  const quillo = await startQuillo(readFileSync(program("shop.qwe")), {
    flags: ["--max-tool-calls=1000000000"],
    logs: true,
  });
  const token = await (await fetch(`${quillo.url}/token`, { method: "POST" })).text();
  const [sdk, lite] = [await startPeer("sdk.mjs", token), await startPeer("mcp-lite.mjs", token)];
  try {
    const calls = await compareUnderLoad({
      Quillo: { server: quillo, work: quoting(token) },
      [SDK]: { server: sdk, work: quoting(token), count: 3000 },
      // It does not speak the newest revision.
      "mcp-lite": { server: lite, work: quoting(token, "2025-06-18") },
    });
    const contenders = { Quillo: { server: quillo, work: buying(token) }, [SDK]: { server: sdk, work: buying(token) } };
    const conversations = await compareUnderLoad(contenders, { count: 1000 });
    return [
      loadRow("a tool call, with a token in SQLite", calls, SDK, 10),
      loadRow("a tool call, with a token in SQLite", calls, "mcp-lite", 2),
      loadRow("an `about` and `confirm` conversation", conversations, SDK, 3),
    ];
  } finally {
    await Promise.all([quillo, sdk, lite].map((server) => server.stop()));
  }
}

async function overStdio() {
  const megabytes = { Quillo: [], [SDK]: [] };
  const firstList = (name, args) => async () => {
    const started = performance.now();
    const child = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit"] });
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list", params: { _meta: META } })}\n`);
    const [line] = await once(child.stdout, "data");
    const ms = performance.now() - started;
    assert.equal(JSON.parse(line).result.tools[0].name, "add");
    megabytes[name].push(Number(execFileSync("ps", ["-o", "rss=", "-p", child.pid])) / 1024);
    child.stdin.end();
    await once(child, "close");
    return ms;
  };
  const ms = await interleave(
    {
      Quillo: firstList("Quillo", [QUILLO, "mcp", program("stdio.qwe")]),
      [SDK]: firstList(SDK, [program("sdk-stdio.mjs")]),
    },
    15,
  );
  const row = (measure, unit, { Quillo: ours, [SDK]: theirs }, target) => ({
    work: "`quillo mcp`, from start to the first tool list",
    measure: `${measure}, against ${SDK}`,
    ratio: ours / theirs,
    target,
    detail: `Quillo ${ours.toFixed(0)} ${unit}; ${SDK} ${theirs.toFixed(0)} ${unit}`,
  });
  return [
    row("time", "ms", ms, { atMost: 1 }),
    row("memory", "MB", { Quillo: median(megabytes.Quillo), [SDK]: median(megabytes[SDK]) }),
  ];
}

export default async () => [...(await overHttp()), ...(await overStdio())];
