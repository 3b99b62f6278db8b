import type { Context } from "../../context/context.ts";
import type { Host } from "../../context/host.ts";
import type { IncomingAnswer, OutgoingRequest } from "../../context/host-network.ts";
import { mustBeSeen } from "../../context/unseen-errors.ts";
import { type Steps, settle, wait } from "../../context/waiting.ts";
import { fail } from "../../values/failure.ts";
import { entriesOf, mapFrom } from "../../values/map.ts";
import { nestedText, textOf } from "../../values/print.ts";
import { builtinError, ErrorValue, type Eventually, type Value, type ValueMap } from "../../values/value.ts";
import { checkHeaderValue, TOKEN } from "../responses/headers.ts";
import { REDIRECTS } from "../responses/status.ts";
import { type BodyFields, bodyFields } from "./answer-body.ts";
import { HttpCache } from "./http-cache.ts";
import { encodeBody, type OutgoingBody } from "./outgoing-body.ts";
import { type RequestOptions, requestSettings } from "./request-options.ts";

const MAX_ANSWER_BYTES = 64 * 1024 * 1024;

const SET_BY_THE_HOST = ["content-length", "transfer-encoding", "connection"];
const SENT_TO_OTHER_ORIGINS = ["accept", "accept-language", "content-type", "user-agent"];

type OptionalMap = ValueMap | null | undefined;

function headersOf(ctx: Context, given: OptionalMap, body: OutgoingBody | null): [string, string][] {
  const headers = new Map([["user-agent", "quillo"]]);
  if (body) headers.set("content-type", body.type);
  for (const [written, value] of entriesOf(given ?? {})) {
    if (!TOKEN.test(written)) fail(`${nestedText(written)} is no header's name`);
    const name = written.toLowerCase();
    if (value === null || SET_BY_THE_HOST.includes(name)) headers.delete(name);
    else headers.set(name, checkHeaderValue(name, textOf(value, ctx.mask)));
  }
  if (body?.isMultipart) headers.set("content-type", body.type);
  return [...headers];
}

export function outgoingRequest(
  ctx: Context,
  method: string,
  url: string,
  body: Value,
  givenHeaders: OptionalMap,
  { timeoutMs, publicOnly }: Pick<OutgoingRequest, "timeoutMs" | "publicOnly">,
): OutgoingRequest {
  if (!TOKEN.test(method)) fail(`${nestedText(method)} is no HTTP method`);
  const { host } = ctx.program;
  const tools = { mask: ctx.mask, encodeUtf8: host.encodeUtf8, boundary: () => host.secureToken(16, "hex") };
  const encoded = encodeBody(body, givenHeaders, tools);
  const headers = headersOf(ctx, givenHeaders, encoded);
  return {
    method: method.toUpperCase(),
    url,
    headers,
    body: encoded?.content ?? null,
    timeoutMs,
    maxBytes: MAX_ANSWER_BYTES,
    publicOnly,
  };
}

/** Messages name only the origin, since a path or a query often holds a key. */
export function* exchange(ctx: Context, first: OutgoingRequest, redirects: number): Steps<IncomingAnswer | ErrorValue> {
  const { host } = ctx.program;
  const deadline = host.monotonic() + first.timeoutMs;
  let request = first;
  let place = host.parseUrl(first.url);
  for (let hop = 0; ; hop++) {
    if (place === null || !/^https?:/.test(place.href)) {
      return builtinError(`${hop === 0 ? "the address" : "the address of a redirect"} is no http:// or https:// URL`);
    }
    const { href, origin } = place;
    const timeoutMs = Math.max(1, deadline - host.monotonic());
    const answer = yield* wait(host.sendHttp({ ...request, url: href, timeoutMs }));
    if ("problem" in answer) return builtinError(`the request to ${origin} failed: ${answer.problem}`);
    const location = headerIn(answer, "location");
    if (redirects === 0 || location === undefined || !REDIRECTS.includes(answer.status)) return answer;
    if (hop === redirects) return builtinError(`the request to ${origin} failed: more than ${redirects} redirects`);
    place = host.parseUrl(location, href);
    // As browsers do. A PUT that became a GET would seem to succeed, with nothing written.
    const keepsMethod =
      answer.status === 303 ? request.method === "HEAD" : answer.status >= 307 || request.method !== "POST";
    const isKept = (name: string) =>
      (keepsMethod || name !== "content-type") && (place?.origin === origin || SENT_TO_OTHER_ORIGINS.includes(name));
    const headers = request.headers.filter(([name]) => isKept(name));
    request = keepsMethod ? { ...request, headers } : { ...request, headers, method: "GET", body: null };
  }
}

export const isOk = ({ status }: IncomingAnswer) => status >= 200 && status <= 299;

export const headerIn = ({ headers }: Pick<IncomingAnswer, "headers">, wanted: string): string | undefined =>
  headers.find(([name]) => name === wanted)?.[1];

export const contentTypeOf = (message: Pick<IncomingAnswer, "headers">): string =>
  headerIn(message, "content-type") ?? "";

/** The `body`, `json` and `bytes` of an answer or a request. */
export function readBody(host: Host, message: Pick<OutgoingRequest, "headers" | "body">): BodyFields {
  const body = message.body ?? "";
  if (typeof body === "string") return bodyFields(() => body, host.encodeUtf8(body));
  return bodyFields(host.decodeText, body, contentTypeOf(message));
}

function resultOf({ program }: Context, answer: IncomingAnswer): ValueMap {
  const { status, headers, cookies = [] } = answer;
  const { body, json, bytes } = readBody(program.host, answer);
  return { status, ok: isOk(answer), headers: mapFrom(headers), body, json, cookies, bytes };
}

function* send(
  ctx: Context,
  method: string,
  url: string,
  body: Value,
  givenHeaders: OptionalMap,
  options: RequestOptions | undefined,
): Steps<Value> {
  const settings = requestSettings(method.toUpperCase(), options);
  const { cacheMs, redirects, publicOnly } = settings;
  if (body instanceof ErrorValue) return body;
  const request = outgoingRequest(ctx, method, url, body, givenHeaders, settings);
  const { headers } = request;
  const { program } = ctx;
  const key = cacheMs > 0 ? JSON.stringify([url, headers.toSorted(), request.body, redirects, publicOnly]) : null;
  const cache = program.state(HttpCache);
  const cached = key === null ? undefined : cache.find(key, program.host.now(), cacheMs);
  if (cached) return resultOf(ctx, cached);
  const answer = yield* exchange(ctx, request, redirects);
  // A payment that was never sent must not end in "paid". What was only to be read may go unused.
  if (answer instanceof ErrorValue) return /^(?:GET|HEAD)$/i.test(method) ? answer : mustBeSeen(ctx, answer);
  if (key !== null && isOk(answer)) cache.keep(key, answer, program.host.now(), cacheMs);
  return resultOf(ctx, answer);
}

export function httpRequest(
  ctx: Context,
  method: string,
  url: string,
  body: Value = null,
  headers?: OptionalMap,
  options?: RequestOptions,
): Eventually<Value> {
  return settle(send(ctx, method, url, body, headers, options));
}

export const withoutBody =
  (method: string) => (ctx: Context, url: string, headers?: OptionalMap, options?: RequestOptions) =>
    httpRequest(ctx, method, url, null, headers, options);

export const withBody =
  (method: string) => (ctx: Context, url: string, body?: Value, headers?: OptionalMap, options?: RequestOptions) =>
    httpRequest(ctx, method, url, body, headers, options);
