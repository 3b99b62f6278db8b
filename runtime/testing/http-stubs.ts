import type { Context } from "../context/context.ts";
import type { Host } from "../context/host.ts";
import type { IncomingAnswer, OutgoingRequest } from "../context/host-network.ts";
import type { Program } from "../context/program.ts";
import { within } from "../context/timers.ts";
import { BINARY, type Bytes, isBytes } from "../values/bytes.ts";
import { entriesOf, mapFrom } from "../values/map.ts";
import { textOf } from "../values/print.ts";
import { ErrorValue, type Fn, Html, Response, type Value } from "../values/value.ts";
import { HTML, TEXT } from "../web/answer.ts";
import { isOk, readBody } from "../web/client/http-client.ts";
import { StreamResponse, statusOf, withStatus } from "../web/responses/responses.ts";
import { joined } from "./answers.ts";
import { jsonText } from "./request-body.ts";
import { StubbedStream } from "./stubbed-stream.ts";
import type { Transcript } from "./transcript.ts";

type Result = IncomingAnswer | { readonly problem: string };

function encode(body: Value): [type: string, content: string | Bytes] {
  if (body instanceof Html) return [HTML, body.markup];
  if (isBytes(body)) return [BINARY, body];
  return typeof body === "string" || body === null ? [TEXT, body ?? ""] : ["application/json", jsonText(body)];
}

/** A stub's result means what a route's would. */
async function answerOf(ctx: Context, result: Value, streams = false): Promise<Result> {
  const { status, headers, body } = result instanceof Response ? result : withStatus(statusOf(result), result);
  const [type, content] = encode(body);
  const all = new Map([["content-type", type]]);
  for (const [name, value] of entriesOf(headers)) all.set(name, textOf(value));
  const cookie = all.get("set-cookie");
  const answer = { status, headers: [...all], cookies: cookie === undefined ? [] : [cookie], body: content };
  const source = result instanceof StreamResponse ? result : content;
  if (streams && isOk(answer)) return { ...answer, stream: new StubbedStream(ctx, source) };
  if (source === content) return answer;
  const stream = new StubbedStream(ctx, source);
  const chunks: (string | Bytes)[] = [];
  try {
    for (let chunk = await stream.next(); chunk !== null; chunk = await stream.next()) chunks.push(chunk);
  } catch (error) {
    return { problem: (error as Error).message };
  }
  return { ...answer, body: joined(ctx.program.host, chunks) };
}

/** What answers the program's `http.*` calls, since nothing may reach a network. */
export class HttpStubs {
  private readonly stubs = new Map<string, Fn>();

  constructor(
    private readonly stage: { readonly transcript: Transcript; readonly host: Host; readonly program: Program },
  ) {}

  add(prefix: string, answer: Fn): void {
    this.stubs.set(prefix, answer);
  }

  async send(request: OutgoingRequest): Promise<Result> {
    const { transcript, host } = this.stage;
    const [prefix] = [...this.stubs.keys()]
      .filter((key) => request.url.startsWith(key))
      .sort((a, b) => b.length - a.length);
    const stub = this.stubs.get(prefix);
    if (!stub) return { problem: "there is no network here, and no `stub_http` answers it" };
    const result = await within(host, request.timeoutMs, this.answer(stub, request), () => ({ problem: "timed out" }));
    transcript.step("http:", [
      `${request.method} ${request.url} -> ${"problem" in result ? result.problem : result.status}`,
    ]);
    return result;
  }

  private async answer(stub: Fn, request: OutgoingRequest): Promise<Result> {
    const { method, url, headers, streams } = request;
    const ctx = this.stage.program.newContext();
    const result = await stub(ctx, { method, url, headers: mapFrom(headers), ...readBody(this.stage.host, request) });
    return result instanceof ErrorValue ? { problem: textOf(result.payload) } : answerOf(ctx, result, streams);
  }
}
