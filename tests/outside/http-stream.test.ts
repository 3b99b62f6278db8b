import { once } from "node:events";
import type { RequestListener, ServerResponse } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { runSource } from "../support/in-process.ts";
import { programFolder, serve } from "../support/quillo.ts";
import { listenOnLoopback } from "./loopback.ts";

async function upstream(listener: RequestListener): Promise<string> {
  const { url, close } = await listenOnLoopback(listener);
  onTestFinished(close);
  return url;
}

const open = (response: ServerResponse, type: string) => response.writeHead(200, { "content-type": type });

it("gives each event whole, however its bytes are cut", async () => {
  const url = await upstream(async (_, response) => {
    open(response, "text/event-stream");
    for (const byte of Buffer.from(
      ': hi\r\n\r\nevent: word\r\ndata: {"t":"é😀"}\r\n\r\ndata: a\ndata: b\n\ndata: cut',
    )) {
      await new Promise((written) => response.write(Buffer.of(byte), written));
    }
    response.end();
  });
  const { printed } = await runSource(`print(http.stream("${url}", (data, name) => print(name, [data]))?.status)`);
  expect(printed).toBe('word [{ t: "é😀" }]\nmessage ["a\\nb"]\n200\n');
});

it("stops on false, and closes the connection", async () => {
  let closed: Promise<unknown> | undefined;
  const url = await upstream((_, response) => {
    closed = once(response, "close");
    open(response, "application/x-ndjson").write("1\n\n2\n3\n");
  });
  const { printed } = await runSource(`http.stream("${url}", n => { print(n)\n n < 2 })?`);
  expect(printed).toBe("1\n2\n");
  await closed;
});

it.each<[string, RequestListener, string]>([
  ["refused", (_, response) => response.writeHead(429).end("slow\ndown"), "it answered 429: slow down"],
  ["silent", (_, response) => open(response, "text/plain").write("a"), "it timed out"],
  ["cut", (_, response) => open(response, "text/plain").write("a", () => response.destroy()), "the connection was cut"],
  ["not text", (_, response) => open(response, "text/plain").end(Buffer.of(255)), "not valid"],
])("gives an error value for a stream that is %s", async (_, listener, reason) => {
  const url = await upstream(listener);
  const { printed } = await runSource(`print(http.stream("${url}", text => null, { timeout: 1 }))`);
  expect(printed).toMatch(new RegExp(`^err\\(.*${reason}`));
});

it("passes the first word on before the second exists", async () => {
  let model: ServerResponse | undefined;
  const url = await upstream((_, response) => {
    model = open(response, "text/event-stream");
    model.write('data: {"text":"Hello"}\n\n');
  });
  const source = `route POST /ask = stream(send => http.stream("${url}", event => send(event.text), { body: {} }))`;
  const server = await serve(programFolder({ "main.qwe": source }));
  onTestFinished(() => void server.stop());
  const { body } = await fetch(`${server.url}/ask`, { method: "POST" });
  const reader = (body as ReadableStream).pipeThrough(new TextDecoderStream()).getReader();
  expect((await reader.read()).value).toBe("Hello");
  model?.end('data: {"text":" there"}\n\n');
  expect((await reader.read()).value).toBe(" there");
});
