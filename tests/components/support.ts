import { afterEach } from "vitest";
import WebSocket from "ws";
import { programFolder, serve } from "../support/quillo.ts";

const cleanups: (() => unknown)[] = [];

afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

/** Serves a program until the test ends. */
export async function site(source: string | Record<string, string>, ...flags: string[]) {
  const folder = programFolder(typeof source === "string" ? { "main.qwe": source } : source);
  const server = await serve(folder, ...flags);
  cleanups.push(() => server.stop());
  const url = `http://127.0.0.1:${server.port}`;
  const text = async (path: string) => (await fetch(url + path)).text();

  async function call(name: string, body: unknown, headers: Record<string, string> = {}) {
    const answer = await fetch(`${url}/_quillo/rpc/${name}`, {
      method: "POST",
      headers: { "content-type": "application/json", connection: "close", ...headers },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    return `${answer.status} ${await answer.text()}`;
  }

  /** A page's live socket. `heard` has each answer so far, as `ID: VALUE`. */
  async function socket(headers: Record<string, string> = {}, page?: string) {
    const connection = new WebSocket(`ws://127.0.0.1:${server.port}/_quillo/live`, { headers });
    const heard: string[] = [];
    connection.on("message", (data) => {
      const { id, ok, err, failed, refused } = JSON.parse(`${data}`);
      heard.push(`${id}: ${failed ?? refused ?? JSON.stringify(err ?? ok)}`);
    });
    await new Promise((resolve, reject) => connection.on("open", resolve).on("error", reject));
    cleanups.push(() => connection.terminate());
    const follow = (id: number, name: string, ...args: unknown[]) =>
      connection.send(JSON.stringify({ id, name, args, page }));
    return { heard, follow, isOpen: () => connection.readyState === WebSocket.OPEN };
  }

  return { server, folder, url, text, call, socket };
}
