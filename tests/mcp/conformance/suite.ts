// Runs the official MCP conformance suite against main.qwe: `npm run test:conformance`, on Node 22 or later.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { programFolder } from "../../support/quillo.ts";
import { served } from "../shop.ts";
import { NOT_MET } from "./not-met.ts";

const SUITE = fileURLToPath(
  new URL("../../../node_modules/@modelcontextprotocol/conformance/dist/index.js", import.meta.url),
);

/** The suite sends no token, so a proxy adds the one of `--watch` and changes nothing else. */
async function endpointWithToken(folder: string) {
  const { port, log } = await served(folder, "--watch", "--max-tool-calls", "10000");
  const authorization = /Bearer qmcp_[\w-]+/.exec(log())?.[0];
  const proxy = createServer((incoming, outgoing) => {
    const { url: path, method, headers } = incoming;
    const onward = request({ host: "127.0.0.1", port, path, method, headers: { ...headers, authorization } });
    onward.on("response", (answer) => answer.pipe(outgoing.writeHead(answer.statusCode as number, answer.headers)));
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void proxy.close());
  await once(proxy, "listening");
  return `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/_quillo/mcp`;
}

async function checksOf(revision: string, url: string) {
  const output = programFolder({});
  const args = [SUITE, "server", "--url", url, "--requirements", revision, "-o", output];
  await once(spawn(process.execPath, args, { cwd: output, stdio: ["ignore", "ignore", "inherit"] }), "close");
  return readdirSync(output).flatMap((name) => {
    const scenario = name.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, "");
    return JSON.parse(readFileSync(join(output, name, "checks.json"), "utf8")).map((check: object) => ({
      ...check,
      scenario,
    }));
  });
}

test("every check passes, but for those that are listed with a reason", async () => {
  expect(Number.parseInt(process.versions.node, 10), "the suite needs Node 22 or later").toBeGreaterThanOrEqual(22);
  const url = await endpointWithToken(
    programFolder({ "main.qwe": readFileSync(new URL("main.qwe", import.meta.url)) }),
  );
  const checks = [...(await checksOf("2026-07-28", url)), ...(await checksOf("2025-11-25", url))];
  const listed = Object.values(NOT_MET).flat();
  const entryFor = ({ scenario, id }: any) =>
    listed.find((entry) => entry === scenario || entry === `${scenario}:${id}`);
  const failed = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
  const passed = checks.filter((check) => check.status === "SUCCESS" && !entryFor(check));

  console.log(`Passed ${passed.length} checks in: ${[...new Set(passed.map(({ scenario }) => scenario))].join(", ")}`);
  for (const [reason, entries] of Object.entries(NOT_MET))
    console.log(`Not met, because ${reason}: ${entries.join(", ")}`);
  expect(failed.filter((check) => !entryFor(check) || check.id === "wire-schema-valid")).toEqual([]);
  expect(new Set(failed.map(entryFor))).toEqual(new Set(listed));
  expect(passed.length).toBeGreaterThan(0);
});
