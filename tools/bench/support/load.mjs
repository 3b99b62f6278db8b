// Starts servers and loads them over HTTP. The client is bare sockets, so that it is not what is measured.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { median } from "./interleave.mjs";
import { temporaryFolder } from "./temporary-folder.mjs";

export const QUILLO = fileURLToPath(new URL("../../../dist/quillo.cjs", import.meta.url));
const PROBE = new URL("usage-probe.mjs", import.meta.url).href;

/** Runs `node ...args`, which must print `listening on http://HOST:PORT`. */
export async function startServer(args, { env, cwd } = {}) {
  const options = {
    cwd,
    env: { ...process.env, NODE_ENV: "production", ...env },
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  };
  const child = spawn(process.execPath, ["--import", PROBE, ...args], options);
  const exited = once(child, "close");
  let log = "";
  const port = await new Promise((resolve, reject) => {
    const hear = (chunk) => {
      log = (log + chunk).slice(-10_000);
      const found = /listening on http:\/\/\S+:(\d+)/.exec(log);
      if (!found) return;
      // A log is still read, or it would fill its pipe, but no longer searched.
      for (const stream of [child.stdout, child.stderr]) stream.off("data", hear).resume();
      resolve(Number(found[1]));
    };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", hear);
    exited.then(() => reject(new Error(`the server did not start: ${log}`)));
  });
  return {
    port,
    pid: child.pid,
    url: `http://127.0.0.1:${port}`,
    /** Gives `{ cpuMicros, rssBytes }` of the whole process. */
    async usage() {
      child.send("usage");
      return (await once(child, "message"))[0];
    },
    async stop() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}

/** Serves a program with its default protections on and, unless it `logs`, the log off. */
export function startQuillo(source, { flags = [], env, logs = false } = {}) {
  const cwd = temporaryFolder();
  writeFileSync(join(cwd, "main.qwe"), source);
  return startServer([QUILLO, "run", "--port=0", ...(logs ? [] : ["--log=off"]), ...flags], { cwd, env });
}

/** A request's bytes, to send any number of times. */
export function prepare(method, path, headers = {}, body = "") {
  const all = { Host: "127.0.0.1", ...headers, ...(body && { "content-length": Buffer.byteLength(body) }) };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`${method} ${path} HTTP/1.1\r\n${lines.join("")}\r\n${body}`);
}

/** Null until the answer is whole. Texts hold one character for each byte. */
function readAnswer(text) {
  const start = text.indexOf("\r\n\r\n") + 4;
  if (start < 4) return null;
  const head = text.slice(0, start);
  const status = Number(head.slice(9, 12));
  const length = /\r\ncontent-length: (\d+)/i.exec(head)?.[1] ?? (/chunked\r\n/i.test(head) ? null : 0);
  if (length !== null) return text.length - start < Number(length) ? null : { status, head, body: text.slice(start) };
  if (!text.endsWith("\r\n0\r\n\r\n")) return null;
  let body = "";
  for (let at = start; at < text.length; ) {
    const [size, data] = [Number.parseInt(text.slice(at, at + 8), 16), text.indexOf("\n", at) + 1];
    body += text.slice(data, data + size);
    at = data + size + 2;
  }
  return { status, head, body };
}

/** One kept connection. `ask(prepared)` gives `{ status, head, body }`. */
export async function openConnection(port) {
  let received = "";
  let waiting = null;
  const callback = (size, buffer) => {
    received += buffer.latin1Slice(0, size);
    const answer = readAnswer(received);
    if (answer === null) return;
    received = "";
    waiting.resolve(answer);
  };
  const socket = connect({
    port,
    host: "127.0.0.1",
    noDelay: true,
    onread: { buffer: Buffer.alloc(65_536), callback },
  });
  await once(socket, "connect");
  socket.on("error", () => {}).on("close", () => waiting?.reject(new Error("the server closed the connection")));
  const ask = (prepared) =>
    new Promise((resolve, reject) => {
      waiting = { resolve, reject };
      socket.write(prepared);
    });
  return { ask, close: () => socket.destroy() };
}

/** Runs `work(ask, index)` so many times. It may make several requests, and must throw on a wrong answer. */
export async function load(server, work, { count, connections = 32 }) {
  const opened = await Promise.all(Array.from({ length: connections }, () => openConnection(server.port)));
  const times = new Float64Array(count);
  let next = 0;
  const before = await server.usage();
  const started = performance.now();
  const keepBusy = async ({ ask, close }) => {
    for (let index = next++; index < count; index = next++) {
      const sent = performance.now();
      await work(ask, index);
      times[index] = performance.now() - sent;
    }
    close();
  };
  await Promise.all(opened.map(keepBusy));
  const seconds = (performance.now() - started) / 1000;
  const after = await server.usage();
  return {
    cpuMicros: (after.cpuMicros - before.cpuMicros) / count,
    perSecond: count / seconds,
    p99Ms: times.sort()[Math.floor(count * 0.99)],
  };
}

/**
 * Loads each contender, `{ server, work, count? }`, in turn: once to warm up, then round after round.
 * Gives each one's median `{ cpuMicros, perSecond, p99Ms }`, by name.
 */
export async function compareUnderLoad(contenders, { count = 20_000, connections, rounds = 5 } = {}) {
  const samples = Object.entries(contenders).map(([name, contender]) => ({ name, ...contender, results: [] }));
  for (let round = 0; round <= rounds; round++) {
    for (const one of samples) {
      const result = await load(one.server, one.work, { count: one.count ?? count, connections });
      if (round > 0) one.results.push(result);
    }
  }
  const middle = (results) => Object.keys(results[0]).map((key) => [key, median(results.map((result) => result[key]))]);
  return Object.fromEntries(samples.map(({ name, results }) => [name, Object.fromEntries(middle(results))]));
}

export const describeLoad = (name, { cpuMicros, perSecond, p99Ms }) =>
  `${name} ${cpuMicros.toFixed(1)} µs, ${Math.round(perSecond)}/s, p99 ${p99Ms.toFixed(1)} ms`;

/** A row for how many times more work Quillo does than a peer in the same CPU time. */
export const loadRow = (work, results, peer, atLeast) => ({
  work,
  measure: `requests for each CPU second, against ${peer}`,
  ratio: results[peer].cpuMicros / results.Quillo.cpuMicros,
  target: atLeast && { atLeast },
  detail: `${describeLoad("Quillo", results.Quillo)}; ${describeLoad(peer, results[peer])}`,
});
