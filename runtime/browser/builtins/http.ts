import { fail } from "../../values/failure.ts";
import { parseJson } from "../../values/json-parse.ts";
import { JsonProblem } from "../../values/json-problem.ts";
import { writeJson } from "../../values/json-write.ts";
import { entriesOf, mapFrom } from "../../values/map.ts";
import { Options } from "../../values/options.ts";
import { textOf } from "../../values/print.ts";
import { builtinError, Html, type Value, type ValueMap } from "../../values/value.ts";
import type { Run } from "../run.ts";
import { requireWaiting } from "../server-calls.ts";
import { withBase } from "../transport.ts";

type Settings = ValueMap | null | undefined;

const DEFAULT_SECONDS = 60;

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

/** Redirects and caching are the browser's to decide, so `timeout` is the only option here. */
export function httpRequest(ctx: Run, method: string, url: string, body?: Value, given?: Settings, options?: Settings) {
  requireWaiting(ctx, "http");
  const seconds = new Options(options, ["timeout"]).duration("timeout") ?? DEFAULT_SECONDS;
  const [type, text] = body === undefined || body === null ? [] : encodeBody(body);
  const headers: Record<string, string> = type ? { "content-type": type } : {};
  for (const [name, value] of entriesOf(given ?? {})) if (value !== null) headers[name.toLowerCase()] = textOf(value);
  return send(url, { method: method.toUpperCase(), headers, body: text, signal: AbortSignal.timeout(seconds * 1000) });
}

export const httpWithoutBody = (method: string) => (ctx: Run, url: string, headers?: Settings, options?: Settings) =>
  httpRequest(ctx, method, url, null, headers, options);

export const httpWithBody =
  (method: string) => (ctx: Run, url: string, body?: Value, headers?: Settings, options?: Settings) =>
    httpRequest(ctx, method, url, body, headers, options);
