import type { Context } from "../../context/context.ts";
import type { IncomingAnswer, OutgoingRequest } from "../../context/host-network.ts";
import { type Steps, settle, wait } from "../../context/waiting.ts";
import { fail } from "../../values/failure.ts";
import { parseJson } from "../../values/json-parse.ts";
import { JsonProblem } from "../../values/json-problem.ts";
import { writeJson } from "../../values/json-write.ts";
import { entriesOf, mapFrom } from "../../values/map.ts";
import { nestedText, textOf } from "../../values/print.ts";
import { builtinError, ErrorValue, type Eventually, Html, type Value, type ValueMap } from "../../values/value.ts";
import { checkHeaderValue } from "../responses/headers.ts";
import { HttpCache } from "./http-cache.ts";
import { type RequestOptions, requestSettings } from "./request-options.ts";

const MAX_ANSWER_BYTES = 64 * 1024 * 1024;

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const REDIRECTS = [301, 302, 303, 307, 308];
const SET_BY_THE_HOST = ["content-length", "transfer-encoding", "connection"];
const SENT_TO_OTHER_ORIGINS = ["accept", "accept-language", "content-type", "user-agent"];

type OptionalMap = ValueMap | null | undefined;

function encodeBody(ctx: Context, body: Value): { text: string; type: string } | null {
  if (body === null) return null;
  if (typeof body === "string") return { text: body, type: "text/plain; charset=utf-8" };
  if (body instanceof Html) return { text: body.markup, type: "text/html; charset=utf-8" };
  const text = writeJson(body, { mask: ctx.mask });
  return text instanceof JsonProblem
    ? fail(`the body cannot be sent: ${text.message}`)
    : { text, type: "application/json" };
}

function headersOf(ctx: Context, given: OptionalMap, type: string | undefined): [string, string][] {
  const headers = new Map([["user-agent", "quillo"]]);
  if (type) headers.set("content-type", type);
  for (const [written, value] of entriesOf(given ?? {})) {
    if (!TOKEN.test(written)) fail(`${nestedText(written)} is no header's name`);
    const name = written.toLowerCase();
    if (value === null || SET_BY_THE_HOST.includes(name)) headers.delete(name);
    else headers.set(name, checkHeaderValue(name, textOf(value, ctx.mask)));
  }
  return [...headers];
}

/** Messages name only the origin, since a path or a query often holds a key. */
function* exchange(ctx: Context, first: OutgoingRequest, redirects: number): Steps<IncomingAnswer | ErrorValue> {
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
    const location = answer.headers.find(([name]) => name === "location")?.[1];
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

const isOk = ({ status }: IncomingAnswer) => status >= 200 && status <= 299;

function resultOf(answer: IncomingAnswer): ValueMap {
  const { status, headers, cookies = [], body } = answer;
  const json = parseJson(body);
  return {
    status,
    ok: isOk(answer),
    headers: mapFrom(headers),
    body,
    json: json instanceof JsonProblem ? null : json,
    cookies,
  };
}

function* send(
  ctx: Context,
  method: string,
  url: string,
  body: Value,
  givenHeaders: OptionalMap,
  options: RequestOptions | undefined,
): Steps<Value> {
  const { timeoutMs, cacheMs, redirects, publicOnly } = requestSettings(method, options);
  if (body instanceof ErrorValue) return body;
  const encoded = encodeBody(ctx, body);
  const headers = headersOf(ctx, givenHeaders, encoded?.type);
  const request = {
    method,
    url,
    headers,
    body: encoded?.text ?? null,
    timeoutMs,
    maxBytes: MAX_ANSWER_BYTES,
    publicOnly,
  };
  const { program } = ctx;
  const key = cacheMs > 0 ? JSON.stringify([url, headers.toSorted(), request.body, redirects, publicOnly]) : null;
  const cached = key === null ? undefined : program.state(HttpCache).find(key, program.host.now(), cacheMs);
  if (cached) return resultOf(cached);
  const answer = yield* exchange(ctx, request, redirects);
  if (answer instanceof ErrorValue) return answer;
  if (key !== null && isOk(answer)) program.state(HttpCache).keep(key, answer, program.host.now(), cacheMs);
  return resultOf(answer);
}

export function httpRequest(
  ctx: Context,
  method: string,
  url: string,
  body: Value = null,
  headers?: OptionalMap,
  options?: RequestOptions,
): Eventually<Value> {
  if (!TOKEN.test(method)) fail(`${nestedText(method)} is no HTTP method`);
  return settle(send(ctx, method.toUpperCase(), url, body, headers, options));
}

export const withoutBody =
  (method: string) => (ctx: Context, url: string, headers?: OptionalMap, options?: RequestOptions) =>
    httpRequest(ctx, method, url, null, headers, options);

export const withBody =
  (method: string) => (ctx: Context, url: string, body?: Value, headers?: OptionalMap, options?: RequestOptions) =>
    httpRequest(ctx, method, url, body, headers, options);
