import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, openSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { LogBuffer } from "../../runtime/hosts/node/log-buffer.ts";
import { ENV, QUILLO, quillo, send } from "../support/quillo.ts";
import { folderWith, running, site } from "../web/support.ts";
import { PATIENCE, TRACEPARENT } from "./support.ts";

test("lines go out in batches that a pipe takes whole, and none is lost while the disk is full for a time", () => {
  const writes: string[] = [];
  let room = 10;
  const buffer = new LogBuffer(
    (bytes) => {
      if (room === 0) throw Object.assign(new Error("full"), { code: "ENOSPC" });
      const taken = Math.min(room, bytes.length);
      room -= taken;
      writes.push(bytes.toString("utf8", 0, taken));
      return taken;
    },
    () => expect.unreachable(),
  );
  const lines = Array.from({ length: 1000 }, (_, index) => `line ${index}\n`);
  for (const line of lines) buffer.add(line);
  expect(buffer.flush()).toBe(false);
  room = Number.POSITIVE_INFINITY;
  expect(buffer.flush()).toBe(true);
  expect(writes.join("")).toBe(lines.join(""));
  expect(writes).toHaveLength(4);
  expect(Math.max(...writes.map((text) => text.length))).toBeLessThanOrEqual(4096);
});

/** A server whose port is told on stdout, since its stderr is what the test tampers with. */
async function serverLoggingTo(stderr: "pipe" | number) {
  const folder = folderWith({ "main.qwe": 'route GET / = "hello"' });
  const trial = await running(folder);
  await trial.stop();
  const child = spawn(process.execPath, [QUILLO, "run", `--port=${trial.port}`], {
    cwd: folder,
    env: ENV,
    stdio: ["ignore", "ignore", stderr],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const ask = async (query = "") => (await fetch(`${trial.url}/?${query}`)).text();
  await expect.poll(() => ask().catch(() => null), PATIENCE).toBe("hello");
  return { child, ask };
}

test("a reader that pauses stalls nothing, and is told how many lines it lost", async () => {
  const { child, ask } = await serverLoggingTo("pipe");
  for (let count = 0; count < 200; count++) await ask(`q=${"x".repeat(30_000)}`);
  const chunks: Buffer[] = [];
  child.stderr?.on("data", (chunk) => chunks.push(chunk));
  child.kill("SIGTERM");
  await once(child, "close");
  const log = Buffer.concat(chunks).toString();
  const dropped = Number(/(\d+) lines were dropped/.exec(log)?.[1]);
  expect(dropped).toBeGreaterThan(0);
  expect(dropped + log.match(/^GET \/\?q=x+ -> 200/gm).length).toBe(200);
});

test.runIf(existsSync("/dev/full"))("a full disk does not end the server", async () => {
  const { child, ask } = await serverLoggingTo(openSync("/dev/full", "w"));
  for (let count = 0; count < 5; count++) expect(await ask(`q=${"x".repeat(5000)}`)).toBe("hello");
  child.kill("SIGTERM");
  expect(await once(child, "close")).toEqual([0, null]);
});

test("a path's variables are never logged, whether or not the route ran", async () => {
  const { ask, logs } = await site("route POST /reset/:token/*rest = 1", { settings: { log: "text" } });
  await ask("POST /reset/s3cret/a/b");
  await ask("GET /reset/s3cret/a");
  await ask("POST /reset/s3cret/a", { headers: { "sec-fetch-site": "cross-site" } });
  await ask("GET /rest/0123456789abcdefghijklmn");
  expect(logs.map((line) => line.replace(/ \(.*/, ""))).toEqual([
    "POST /reset/:token/*rest -> 200",
    "GET /reset/:token/*rest -> 405",
    "POST /reset/:token/*rest -> 403",
    "GET /rest/*** -> 404",
  ]);
});

test("under --log json every line is JSON, and those of a request name it", async () => {
  const source = `print("starting")
    fn share(n) = 1 / n
    route GET / { print("two\\nlines"); log.warn("odd", { level: "forged", price: 1.50m, f: share }); share(len("")) }`;
  const server = await running(folderWith({ "main.qwe": source }), "--log=json", { QUILLO_SECRET: "short" });
  await send(server.port, { send: "GET /", headers: { "x-request-id": "r1", traceparent: TRACEPARENT } });
  await server.stop("SIGTERM");
  const lines = server
    .log()
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const origin = { rid: "r1", traceparent: TRACEPARENT };
  for (const wanted of [
    { level: "info", message: "starting" },
    { level: "warn", message: expect.stringMatching(/^QUILLO_SECRET is under/) },
    { level: "info", message: expect.stringMatching(/^listening on/) },
    { level: "info", message: "two\nlines", ...origin },
    { level: "warn", message: "odd", _level: "forged", price: "1.50", f: "<fn share>", ...origin },
    { level: "error", message: "division by zero", file: "main.qwe", line: 2, ...origin },
    { level: "error", path: "/", status: 500, ...origin },
  ]) {
    expect(lines).toContainEqual(expect.objectContaining({ time: expect.any(String), ...wanted }));
  }
});

test("under --log json a program that does not load says so in JSON", () => {
  const { stderr } = quillo(folderWith({ "main.qwe": "print(nope)" }), "run", "--log=json");
  expect(JSON.parse(stderr)).toMatchObject({ level: "error", message: expect.stringContaining("nope") });
});
