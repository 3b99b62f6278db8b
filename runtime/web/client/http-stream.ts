import type { Context } from "../../context/context.ts";
import type { AnswerStream, IncomingAnswer } from "../../context/host-network.ts";
import { settle } from "../../context/waiting.ts";
import { mapFrom } from "../../values/map.ts";
import { builtinError, ErrorValue, type Fn, type Value } from "../../values/value.ts";
import { contentTypeOf, exchange, outgoingRequest, readBody } from "./http-client.ts";
import { methodOf, requestSettings, type StreamOptions } from "./request-options.ts";
import { messagesOf } from "./stream-messages.ts";

const SHOWN_LENGTH = 300;

async function* chunksOf(stream: AnswerStream, timeoutMs: number): AsyncGenerator<string> {
  for (let text = await stream.read(timeoutMs); text !== null; text = await stream.read(timeoutMs)) {
    if (text !== "") yield text;
  }
}

/** An API says in the body why it refused, so the start of that is kept. */
function describeRefusal(ctx: Context, answer: IncomingAnswer): string {
  const { body } = readBody(ctx.program.host, answer);
  const reason = typeof body === "string" ? body.slice(0, SHOWN_LENGTH).replace(/\s+/g, " ").trim() : "";
  return `it answered ${answer.status}${reason && `: ${reason}`}`;
}

export async function httpStream(ctx: Context, url: string, handler: Fn, options: StreamOptions = {}): Promise<Value> {
  const { body = null, headers } = options;
  if (body instanceof ErrorValue) return body;
  const settings = requestSettings(methodOf(options), options);
  const request = { ...outgoingRequest(ctx, methodOf(options), url, body, headers, settings), streams: true };
  const { depth } = ctx;
  const answer = await settle(exchange(ctx, request, settings.redirects));
  if (answer instanceof ErrorValue) return answer;
  const failed = (reason: string) =>
    builtinError(`the stream from ${ctx.program.host.parseUrl(url)?.origin} failed: ${reason}`);
  const { stream } = answer;
  if (!stream) return failed(describeRefusal(ctx, answer));

  const messages = messagesOf(chunksOf(stream, settings.timeoutMs), contentTypeOf(answer));
  // An emitted function has two parameters besides its own, and a builtin as a value takes just the data.
  const takesName = handler.length > 3 && !handler.name.startsWith("builtin ");
  try {
    for (;;) {
      const next = await messages.next().catch((error: Error) => failed(error.message));
      if (next instanceof ErrorValue) return next;
      if (next.done) break;
      ctx.depth = depth;
      const result = await handler(ctx, next.value.data, ...(takesName ? [next.value.name] : []));
      if (result instanceof ErrorValue) return result;
      if (result === false) break;
    }
  } finally {
    stream.close();
  }
  return { status: answer.status, headers: mapFrom(answer.headers) };
}
