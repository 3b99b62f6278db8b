import { fail } from "../../values/failure.ts";
import { parseJson } from "../../values/json-parse.ts";
import { JsonProblem } from "../../values/json-problem.ts";
import { writeJson } from "../../values/json-write.ts";
import { entriesOf, mapFrom } from "../../values/map.ts";
import { textOf } from "../../values/print.ts";
import { builtinError, type Fields, Html, type Value, type ValueMap } from "../../values/value.ts";
import { type RequestOptions, requestSettings } from "../../web/client/request-options.ts";
import type { Run } from "../run.ts";
import { requireWaiting } from "../server-calls.ts";
import { withBase } from "../transport.ts";

type Settings = ValueMap | null | undefined;

function encodeBody(body: Value): [type: string, text: string] {
  if (typeof body === "string") return ["text/plain; charset=utf-8", body];
  if (body instanceof Html) return ["text/html; charset=utf-8", body.markup];
  const json = writeJson(body);
  return json instanceof JsonProblem ? fail(json.message) : ["application/json", json];
}

async function send(url: string, request: RequestInit): Promise<Value> {
  try {
    const response = await fetch(withBase(url), request);
    const body = await response.text();
    const json = parseJson(body);
    const { status, ok } = response;
    return { status, ok, headers: mapFrom(response.headers), body, json: json instanceof JsonProblem ? null : json };
  } catch (thrown) {
    return builtinError(`${request.method} ${url}: ${(thrown as Error).message}`);
  }
}

const answers = /* @__PURE__ */ new Map<string, { until: number; answer: Value }>();

async function sendOrReuse(url: string, request: RequestInit, cacheMs: number): Promise<Value> {
  for (const [key, { until }] of answers) if (until <= performance.now()) answers.delete(key);
  const key = JSON.stringify([url, request.headers]);
  const known = answers.get(key);
  if (known) return known.answer;
  const answer = await send(url, request);
  if ((answer as Fields).ok) answers.set(key, { until: performance.now() + cacheMs, answer });
  return answer;
}

/** A page is shown neither a redirect nor the address that a name resolves to, which limits two of the options. */
export function httpRequest(
  ctx: Run,
  method: string,
  url: string,
  body?: Value,
  given?: Settings,
  options?: RequestOptions,
) {
  requireWaiting(ctx, "http");
  const { timeoutMs, cacheMs, redirects, publicOnly } = requestSettings(method.toUpperCase(), options);
  if (publicOnly) fail("option `public_only` works only on the server, as in a `server fn`");
  const [type, text] = body === undefined || body === null ? [] : encodeBody(body);
  const headers: Record<string, string> = type ? { "content-type": type } : {};
  for (const [name, value] of entriesOf(given ?? {})) if (value !== null) headers[name.toLowerCase()] = textOf(value);
  const request: RequestInit = {
    method: method.toUpperCase(),
    headers,
    body: text,
    redirect: redirects === 0 ? "error" : "follow",
    signal: AbortSignal.timeout(timeoutMs),
  };
  return cacheMs ? sendOrReuse(url, request, cacheMs) : send(url, request);
}

export const httpWithoutBody =
  (method: string) => (ctx: Run, url: string, headers?: Settings, options?: RequestOptions) =>
    httpRequest(ctx, method, url, null, headers, options);

export const httpWithBody =
  (method: string) => (ctx: Run, url: string, body?: Value, headers?: Settings, options?: RequestOptions) =>
    httpRequest(ctx, method, url, body, headers, options);
