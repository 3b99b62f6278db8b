import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect } from "node:net";
import { parseSetCookie } from "cookie";
import { onTestFinished } from "vitest";
import { DEFAULT_SETTINGS, type Settings } from "../../runtime/context/program.ts";
import { createNodeHost } from "../../runtime/hosts/node/host.ts";
import type { HandlerOptions } from "../../runtime/hosts/node/http/handler.ts";
import { HttpServer } from "../../runtime/hosts/node/http/server.ts";
import { appFor, load } from "../../runtime/program.ts";
import type { FormPart } from "../../runtime/web/messages.ts";
import { programFolder, serve } from "../support/quillo.ts";

export const SECRET = "only-for-tests-0123456789abcdefghijklmnop";

type Files = Record<string, string | Uint8Array>;

interface SiteOptions {
  files?: Files;
  settings?: Partial<Settings>;
  env?: Record<string, string | undefined>;
  /** Another site's folder, for a second process or a restart. */
  folder?: string;
  clock?: { now: number };
}

export interface Sent {
  headers?: Record<string, string>;
  body?: string;
  form?: Record<string, string>;
  parts?: FormPart[];
}

export function folderWith(files: Files) {
  const folder = programFolder(files);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A program on the Node host, with no port and with a clock that stands still. */
export async function site(source: string, options: SiteOptions = {}) {
  const folder = options.folder ?? folderWith({ ...options.files, "main.qwe": source });
  const { clock = { now: Date.UTC(2027, 0, 15) }, env = { QUILLO_SECRET: SECRET } } = options;
  const logs: string[] = [];
  const host = {
    ...createNodeHost({ folder }),
    now: () => clock.now,
    log: (text) => logs.push(text),
    env: (name) => env[name],
  };
  const settings = { ...DEFAULT_SETTINGS, log: "off" as const, ...options.settings };
  const program = await load(host, { main: "main.qwe", settings, check: false });
  const app = await appFor(program);
  await program.start();
  onTestFinished(() => program.stop());

  async function ask(line: string, { headers = {}, body = "", form, parts }: Sent = {}) {
    const [method, target] = line.split(" ");
    const type = form ? "application/x-www-form-urlencoded" : parts && "multipart/form-data";
    const sent = { host: "localhost", ...(type && { "content-type": type }), ...headers };
    const text = form ? String(new URLSearchParams(form)) : body;
    const answer = await app.handle({ method, target, headers: sent, ip: "127.0.0.1", body: text, parts });
    const pairs = answer.headers.flatMap((name, index) => (index % 2 === 0 ? [[name, answer.headers[index + 1]]] : []));
    return {
      status: answer.status,
      headers: Object.fromEntries(pairs),
      cookies: pairs.filter(([name]) => name === "set-cookie").map(([, value]) => value),
      body: answer.body as any,
      get json() {
        return JSON.parse(answer.body as string);
      },
    };
  }

  /** Keeps cookies from one request to the next. `copy` gives a second browser with the same ones. */
  function browser(always: Record<string, string> = {}, jar = new Map<string, string>()) {
    const cookie = () => [...jar].map((pair) => pair.join("=")).join("; ");
    const visit = async (line: string, sent: Sent = {}) => {
      const answer = await ask(line, { ...sent, headers: { ...always, cookie: cookie(), ...sent.headers } });
      for (const text of answer.cookies) {
        const { name, value = "", maxAge } = parseSetCookie(text, { decode: (raw) => raw });
        if (maxAge === 0) jar.delete(name);
        else jar.set(name, value);
      }
      return answer;
    };
    return Object.assign(visit, { jar, cookie, copy: () => browser(always, new Map(jar)) });
  }

  const advance = (seconds: number) => {
    clock.now += seconds * 1000;
  };
  return { app, program, folder, clock, logs, ask, browser, advance };
}

/** A site behind the real Node server, in this process. */
export async function listening(source: string, options: SiteOptions & Partial<HandlerOptions> = {}) {
  const running = await site(source, options);
  const server = new HttpServer(running.app, { ...options, folder: running.folder });
  const { port } = await server.listen({ host: "127.0.0.1", port: 0 });
  onTestFinished(() => {
    server.listener.closeAllConnections();
    return server.close();
  });
  return { ...running, server, port, url: `http://127.0.0.1:${port}` };
}

/** The built command, in a process of its own. */
export async function running(folder: string, ...options: Parameters<typeof serve>[1][]) {
  const server = await serve(folder, ...options);
  onTestFinished(async () => void (await server.stop()));
  return server;
}

/** A bare connection, for what no HTTP client would send. */
export async function wire(port: number) {
  const socket = connect(port, "127.0.0.1");
  let received = "";
  socket.on("error", () => {});
  socket.on("data", (chunk) => {
    received += chunk.toString("latin1");
  });
  const closed = new Promise<string>((resolve) => socket.on("close", () => resolve(received)));
  await once(socket, "connect");
  onTestFinished(() => void socket.destroy());
  return { socket, closed, received: () => received };
}

/** Sends these bytes, and gives all that comes back before the server closes. */
export async function exchange(port: number, ...pieces: (string | Uint8Array)[]) {
  const { socket, closed } = await wire(port);
  for (const piece of pieces) socket.write(piece);
  return closed;
}
