// Runs the built `quillo` command as a user would.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseSetCookie } from "cookie";

export const QUILLO = fileURLToPath(new URL("../../dist/quillo.cjs", import.meta.url));

export const ENV = { ...process.env, NO_COLOR: "1", QUILLO_SECRET: "only-for-tests-0123456789abcdefghijklmnop" };

/** A new temporary folder holding `files`, a map from path to content. */
export function programFolder(files: Record<string, string | Uint8Array>) {
  const folder = mkdtempSync(join(tmpdir(), "quillo-test-"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export const quillo = (folder: string, ...args: string[]) =>
  spawnSync(process.execPath, [QUILLO, ...args], {
    cwd: folder,
    env: ENV,
    encoding: "utf8",
    timeout: 50_000,
    maxBuffer: 2 ** 28,
  });

/** Serves the folder's main.qwe on a free port. A last argument that is an object adds to the environment. */
export const serve = (folder: string, ...options: (string | Record<string, string>)[]) =>
  serveWith(QUILLO, folder, ...options);

/** Likewise, with the `quillo` command at that path. */
export async function serveWith(command: string, folder: string, ...options: (string | Record<string, string>)[]) {
  const flags = options.filter((option) => typeof option === "string");
  const env = { ...ENV, ...options.find((option) => typeof option === "object") };
  const child = spawn(process.execPath, [command, "run", "main.qwe", "--port", "0", ...flags], { cwd: folder, env });
  const exited = once(child, "close").then(([status]) => status as number | null);
  let log = "";
  const port = await new Promise<number>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        log = (log + chunk).slice(-1_000_000);
        const found = /listening on http:\/\/\S+:(\d+)/.exec(log);
        if (found) resolve(Number(found[1]));
      });
    }
    exited.then(() => reject(new Error(`the server did not start: ${log}`)));
  });
  const stop = (signal: NodeJS.Signals = "SIGKILL") => {
    child.kill(signal);
    return exited;
  };
  return { port, url: `http://127.0.0.1:${port}`, pid: child.pid as number, log: () => log, exited, stop };
}

export interface Step {
  /** Such as "POST /notes?draft=1". */
  send: string;
  form?: Record<string, string>;
  json?: unknown;
  text?: string;
  headers?: Record<string, string>;
}

function encodeBody({ form, json, text }: Step) {
  if (form !== undefined) return [String(new URLSearchParams(form)), "application/x-www-form-urlencoded"];
  if (json !== undefined) return [JSON.stringify(json), "application/json"];
  return text === undefined ? [] : [text, "text/plain"];
}

/** Sends one request with the cookies of `jar`, and keeps those that come back. It follows no redirect. */
export async function send(port: number, step: Step, jar = new Map<string, string>()) {
  const [method, path] = step.send.split(" ");
  const [body, type] = encodeBody(step);
  const headers: Record<string, string | number> = type
    ? { "content-type": type, "content-length": Buffer.byteLength(body) }
    : {};
  if (jar.size > 0) headers.cookie = [...jar].map((pair) => pair.join("=")).join("; ");
  for (const [name, value] of Object.entries(step.headers ?? {})) headers[name.toLowerCase()] = value;

  const [answer] = await once(
    request({ host: "127.0.0.1", port, method, path, headers, agent: false }).end(body),
    "response",
  );
  for (const line of answer.headers["set-cookie"] ?? []) {
    const { name, value = "", maxAge } = parseSetCookie(line, { decode: (text) => text });
    if (maxAge === 0) jar.delete(name);
    else jar.set(name, value);
  }
  return { status: answer.statusCode, headers: answer.headers, body: Buffer.concat(await answer.toArray()).toString() };
}
