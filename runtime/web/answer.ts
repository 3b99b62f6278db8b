import type { Context } from "../context/context.ts";
import { Reply } from "../context/signals.ts";
import { toFailure } from "../context/to-failure.ts";
import { type Steps, settle, wait } from "../context/waiting.ts";
import { BINARY, type Bytes, isBytes } from "../values/bytes.ts";
import { Failure, fail } from "../values/failure.ts";
import { writeJson } from "../values/json-write.ts";
import { entriesOf } from "../values/map.ts";
import { textOf } from "../values/print.ts";
import { ErrorValue, Html, Response, type Value, visiblePayload } from "../values/value.ts";
import { judgeFileRequest, namesTag } from "./files/conditions.ts";
import type { HttpResponse, Sink } from "./messages.ts";
import { addDefaultHeaders } from "./protection/default-headers.ts";
import type { WebRequest } from "./request/request.ts";
import { type HeaderList, headerValue, removeHeader, setHeader, valueIndex } from "./responses/headers.ts";
import { FileResponse, ManagedResponse, SocketResponse, StreamResponse, statusOf } from "./responses/responses.ts";
import { mayRun, UNTRUSTED_CONTENT_HEADERS } from "./responses/untrusted-content.ts";
import type { WebSettings } from "./settings.ts";

export const TEXT = "text/plain; charset=utf-8";
export const HTML = "text/html; charset=utf-8";

function markupType(markup: string): string {
  const root = /^(?:<\?xml[^>]*>\s*)?<(rss|feed|urlset|sitemapindex|opml)[\s>]/.exec(markup)?.[1];
  return root === undefined
    ? HTML
    : `application/${root === "rss" ? "rss+" : root === "feed" ? "atom+" : ""}xml; charset=utf-8`;
}

const typeOf = (body: Value) =>
  typeof body === "string" ? TEXT : body instanceof Html ? markupType(body.markup) : "application/json";

function bodyText(ctx: Context, body: Value): string {
  if (typeof body === "string") return body;
  if (body instanceof Html) return body.markup;
  if (typeof body === "function") fail("a function cannot be sent as an answer: is a call missing?");
  return jsonText(ctx, body instanceof ErrorValue ? { error: visiblePayload(body, ctx.mask) } : body);
}

export function jsonText({ mask }: Context, value: Value): string {
  const text = writeJson(value, { mask, isAnswer: true });
  return typeof text === "string" ? text : fail(`the answer cannot be sent as JSON: ${text.message}`);
}

/** The HTTP answer for what a route gave. */
export function toAnswer(ctx: Context, request: WebRequest, web: WebSettings, result: Value): HttpResponse {
  let answer: HttpResponse;
  if (result instanceof Response) answer = fromResponse(ctx, request, result);
  else if (result === null) answer = { status: 204, headers: [], body: null };
  else if (isBytes(result)) answer = fromBytes(200, [], result);
  else answer = { status: statusOf(result), headers: ["content-type", typeOf(result)], body: bodyText(ctx, result) };

  const { status, headers } = answer;
  if (request.uploadsRead && mayHoldUpload(request.uploadsRead, result)) keepFromRunning(headers);
  if (request.usedVisitor) makePrivate(headers, result);
  addDefaultHeaders(headers, status, request, web, ctx.program.settings);
  if (request.visitor?.cookies) for (const line of request.visitor.cookies.values()) headers.push("set-cookie", line);
  if (request.isReplay) headers.push("idempotent-replayed", "true");
  request.headIsOut = true;
  return answer;
}

function makePrivate(headers: HeaderList, result: Value): void {
  const index = valueIndex(headers, "cache-control");
  if (index < 0) headers.push("cache-control", "private");
  else if (result instanceof ManagedResponse && headers[index] === result.chosenCaching) {
    headers[index] = `private, ${headers[index].replace("public, ", "")}`;
  }
}

function fromResponse(ctx: Context, request: WebRequest, response: Response): HttpResponse {
  const { status, body } = response;
  const headers: HeaderList = [];
  for (const [name, value] of entriesOf(response.headers)) headers.push(name, textOf(value));
  if (valueIndex(headers, "set-cookie") >= 0) request.usedVisitor = true;
  if (status >= 300 && status < 400) addBase(headers, ctx.program.settings.base);

  if (response instanceof SocketResponse) return { status, headers, body: { kind: "socket", open: response.open } };
  if (status === 204 || status === 205 || status === 304) return withoutBody(status, headers);
  if (response instanceof FileResponse) return fromFile(request, response, headers);
  if (isKnownToClient(request, status, headers)) return withoutBody(304, headers);
  if (response instanceof StreamResponse) {
    // The stream's function runs after the headers are sent, too late to mark the response as private. So assume that
    // it reads the session.
    if (request.headers.cookie !== undefined) request.usedVisitor = true;
    return { status, headers, body: { kind: "stream", run: (sink) => settle(runStream(ctx, response, sink)) } };
  }
  if (body === null) return { status, headers, body: "" };
  if (isBytes(body)) return fromBytes(status, headers, body);
  if (valueIndex(headers, "content-type") < 0) headers.push("content-type", typeOf(body));
  return { status, headers, body: bodyText(ctx, body) };
}

/**
 * Bytes often come from a visitor, with a content type that the visitor chose. So a browser may not run them unless the
 * route allows it.
 */
function fromBytes(status: number, headers: HeaderList, bytes: Bytes): HttpResponse {
  if (valueIndex(headers, "content-type") < 0) headers.push("content-type", BINARY);
  keepFromRunning(headers);
  return { status, headers, body: { kind: "bytes", bytes } };
}

function keepFromRunning(headers: HeaderList): void {
  const type = headerValue(headers, "content-type");
  if (type === undefined || !mayRun(type) || valueIndex(headers, "content-security-policy") >= 0) return;
  for (const [name, value] of Object.entries(UNTRUSTED_CONTENT_HEADERS)) {
    if (valueIndex(headers, name) < 0) headers.push(name, value);
  }
}

/** Any text may be made from an upload. Markup escapes what is put in it, so it holds one only through `raw`. */
function mayHoldUpload(uploads: readonly string[], result: Value): boolean {
  const body = result instanceof Response ? result.body : result;
  return body instanceof Html ? uploads.some((text) => body.markup.includes(text)) : typeof body === "string";
}

function addBase(headers: HeaderList, base: string): void {
  const index = base === "" ? -1 : valueIndex(headers, "location");
  if (index >= 0 && /^\/(?!\/)/.test(headers[index])) headers[index] = base + headers[index];
}

function withoutBody(status: number, headers: HeaderList): HttpResponse {
  removeHeader(headers, "content-type");
  return { status, headers, body: null };
}

function isKnownToClient(request: WebRequest, status: number, headers: HeaderList): boolean {
  const known = request.headers["if-none-match"];
  if (known === undefined || status >= 300 || !request.onlyReads) return false;
  const etag = headerValue(headers, "etag");
  return etag !== undefined && namesTag(known, etag);
}

function fromFile(request: WebRequest, { status, path, size }: FileResponse, headers: HeaderList): HttpResponse {
  if (status !== 200) return { status, headers, body: { kind: "file", path, start: 0, length: size } };
  const verdict = judgeFileRequest(request, headers, size);
  if (!("start" in verdict)) {
    if (verdict.status === 304) return withoutBody(304, headers);
    return {
      status: verdict.status,
      headers: verdict.status === 416 ? ["content-range", `bytes */${size}`] : [],
      body: "",
    };
  }
  const { start, length } = verdict;
  if (verdict.status === 206) setHeader(headers, "content-range", `bytes ${start}-${start + length - 1}/${size}`);
  return { status: verdict.status, headers, body: { kind: "file", path, start, length } };
}

function* runStream(ctx: Context, response: StreamResponse, sink: Sink): Steps<"done" | "cut"> {
  try {
    yield* wait(response.write(sink, ctx));
    return "done";
  } catch (thrown) {
    const late = thrown instanceof Reply && new Failure(`\`reply ${thrown.status}\` came after the stream had begun`);
    ctx.program.logFailure(ctx, late || toFailure(thrown));
    return "cut";
  }
}
