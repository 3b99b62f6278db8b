import { ComputeMeter, type Context } from "../../context/context.ts";
import { runToCompletion } from "../../context/unseen-errors.ts";
import { andThen, type Steps, settle, wait } from "../../context/waiting.ts";
import { type Bytes, isBytes } from "../../values/bytes.ts";
import { Failure, fail, Signal } from "../../values/failure.ts";
import { entryOf, isMap, merged } from "../../values/map.ts";
import { type OptionRules, readOptions } from "../../values/options.ts";
import { textOf } from "../../values/print.ts";
import { describeKind, ErrorValue, type Fn, Html, type Value, type ValueMap } from "../../values/value.ts";
import { jsonText, TEXT } from "../answer.ts";
import type { Sink } from "../messages.ts";
import { requestOf } from "../request/request.ts";
import { SessionWatch } from "../sessions/session-watch.ts";
import { currentSession } from "../sessions/sessions.ts";
import { checkHeaderValue } from "./headers.ts";
import { headerMap } from "./respond.ts";
import { StreamResponse } from "./responses.ts";
import { isActive } from "./untrusted-content.ts";

class ClientGone extends Signal {}

type Format = (ctx: Context, value: Value, more: Value[]) => string | Bytes;

function* feed(ctx: Context, producer: Fn, format: Format, sink: Sink): Steps<void> {
  let ended = false;
  const send = (caller: Context, value?: Value, ...more: Value[]) => {
    if (value === undefined) fail("`send` needs something to send");
    if (ended || sink.closed) throw new ClientGone();
    caller.transaction?.noteOutsideEffect();
    return andThen(sink.write(format(caller, value, more)), () => null);
  };
  Object.defineProperty(send, "name", { value: "builtin send" });
  ctx.meter = new ComputeMeter(ctx.program.settings.maxComputeMs);
  try {
    const result = yield* wait(runToCompletion(ctx, (inner) => producer(inner, send as Fn)));
    // `?` left early, so the client must not take what it has for the whole.
    if (result instanceof ErrorValue) throw new Failure(`a stream ended with an error: ${textOf(result.payload)}`);
  } catch (thrown) {
    if (!(thrown instanceof ClientGone)) throw thrown;
  } finally {
    ended = true;
  }
}

/** Ends the stream when the visitor's session ends. The program's function is stopped at its next `send`. */
function* feedWhileSignedIn(ctx: Context, producer: Fn, format: Format, sink: Sink): Steps<void> {
  const session = yield* wait(currentSession(ctx));
  if (session === null) return yield* feed(ctx, producer, format, sink);
  let isOver = false;
  let stopWatching = () => {};
  const signedOut = new Promise<void>((resolve) => {
    stopWatching = ctx.program.state(SessionWatch).add(ctx, session, () => {
      isOver = true;
      resolve();
    });
  });
  const guarded: Sink = {
    write: (chunk) => sink.write(chunk),
    get closed() {
      return isOver || sink.closed;
    },
  };
  try {
    const fed = settle(feed(ctx, producer, format, guarded));
    if (fed instanceof Promise) yield Promise.race([fed, signedOut]);
  } finally {
    stopWatching();
  }
}

interface StreamOptions {
  readonly type?: string;
  readonly status?: number;
  readonly headers?: ValueMap;
}

type Feed = (ctx: Context, sink: Sink) => Steps<void>;

function streamed(ctx: Context, run: Feed, options: StreamOptions, own: Record<string, string>) {
  const headers = merged({ ...own, "x-accel-buffering": "no" }, headerMap(ctx, options.headers));
  const later = ctx.child();
  // Any transaction has ended by the time the function runs.
  later.transaction = null;
  // A response that was kept in a variable belongs to whichever request it answers.
  const write = (sink: Sink, answering: Context) =>
    settle(run(answering.request === later.request ? later : answering.child(), sink));
  return new StreamResponse(options.status ?? 200, headers, write, own["cache-control"]);
}

/** `wouldRun`: the headers, which are out before anything is sent, let a browser run the body. */
const chunkFormat =
  (wouldRun: boolean): Format =>
  (ctx, value, more) => {
    if (more.length > 0) fail("`send` takes one value in a `stream`");
    if (wouldRun && typeof value === "string" && requestOf(ctx)?.uploadsRead)
      fail("an upload could run as a page in a stream of this type: give it a `content-security-policy` header");
    if (!isBytes(value))
      return typeof value === "string" || value instanceof Html ? textOf(value) : `${jsonText(ctx, value)}\n`;
    if (wouldRun)
      fail("bytes could run as a page in a stream of this type: give it a `content-security-policy` header");
    return value;
  };

export function stream(ctx: Context, producer: Fn, options: StreamOptions = {}): StreamResponse {
  const type = checkHeaderValue("content-type", options.type ?? TEXT);
  const given = headerMap(ctx, options.headers);
  const hasPolicy = entryOf(given, "content-security-policy") !== undefined;
  const format = chunkFormat(!hasPolicy && isActive(textOf(entryOf(given, "content-type") ?? type)));
  return streamed(ctx, (later, sink) => feed(later, producer, format, sink), options, { "content-type": type });
}

const EVENT_OPTIONS: OptionRules = {
  event: { type: "str" },
  id: { type: "any" },
  retry: { type: "int", range: [0, 2 ** 31 - 1] },
};

const event: Format = (ctx, value, [label = null, ...more]) => {
  if (more.length > 0) fail("`send` takes a value, and at most a name or a map after it");
  if (label !== null && typeof label !== "string" && !isMap(label)) {
    fail(`\`send\` takes an event's name or { event, id, retry }, not ${describeKind(label)}`);
  }
  if (value === null && label === null) return ":\n\n";
  const options =
    readOptions<Record<string, Value>>(typeof label === "string" ? { event: label } : label, EVENT_OPTIONS) ?? {};
  const line = (name: string, field: Value | undefined = null) => {
    const text = field === null ? null : textOf(field, ctx.mask);
    if (text !== null && /[\r\n\0]/.test(text)) fail(`\`send\`: an event's \`${name}\` may not hold a line break`);
    return text === null ? "" : `${name}: ${text}\n`;
  };
  const head = line("event", options.event) + line("id", options.id);
  return `${head}${line("retry", options.retry)}data: ${jsonText(ctx, value)}\n\n`;
};

export const events = (ctx: Context, producer: Fn, options: StreamOptions = {}): StreamResponse =>
  streamed(ctx, (later, sink) => feedWhileSignedIn(later, producer, event, sink), options, {
    "content-type": "text/event-stream",
    "cache-control": "no-cache",
  });
