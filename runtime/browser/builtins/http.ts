import { andThen } from "../../context/waiting.ts";
import { toHex } from "../../values/bytes.ts";
import { fail } from "../../values/failure.ts";
import { entriesOf, mapFrom } from "../../values/map.ts";
import { textOf } from "../../values/print.ts";
import { builtinError, ErrorValue, type Fields, type Value, type ValueMap } from "../../values/value.ts";
import { bodyFields } from "../../web/client/answer-body.ts";
import { type BodyTools, encodeBody } from "../../web/client/outgoing-body.ts";
import { type RequestOptions, requestSettings } from "../../web/client/request-options.ts";
import { withFilesRead } from "../chosen-files.ts";
import type { Run } from "../run.ts";
import { requireWaiting } from "../server-calls.ts";
import { decodeText } from "../text-decoder.ts";
import { withBase } from "../transport.ts";

type Settings = ValueMap | null | undefined;

const BODY_TOOLS: BodyTools = {
  mask: null,
  encodeUtf8: (text) => new TextEncoder().encode(text),
  boundary: () => toHex(crypto.getRandomValues(new Uint8Array(16))),
};

export function requestInit(method: string, body: Value, given: Settings): RequestInit {
  const encoded = encodeBody(body, given, BODY_TOOLS);
  const headers: Record<string, string> = encoded ? { "content-type": encoded.type } : {};
  for (const [name, value] of entriesOf(given ?? {})) if (value !== null) headers[name.toLowerCase()] = textOf(value);
  if (encoded?.isMultipart) headers["content-type"] = encoded.type;
  return { method: method.toUpperCase(), headers, body: encoded?.content as BodyInit | undefined };
}

async function send(url: string, request: RequestInit): Promise<Value> {
  try {
    const response = await fetch(withBase(url), request);
    const { status, ok, headers } = response;
    const bytes = new Uint8Array(await response.arrayBuffer());
    const fields = bodyFields(decodeText, bytes, headers.get("content-type") ?? "");
    return { status, ok, headers: mapFrom(headers), ...fields };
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

/**
 * Browsers hide redirects and resolved addresses from a page. So `redirects` is only on or off here, and `public_only`
 * is refused.
 */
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
  return andThen(withFilesRead(body ?? null), (content) => {
    if (content instanceof ErrorValue) return content;
    const request: RequestInit = {
      ...requestInit(method, content, given),
      redirect: redirects === 0 ? "error" : "follow",
      signal: AbortSignal.timeout(timeoutMs),
    };
    return cacheMs ? sendOrReuse(url, request, cacheMs) : send(url, request);
  });
}

export const httpWithoutBody =
  (method: string) => (ctx: Run, url: string, headers?: Settings, options?: RequestOptions) =>
    httpRequest(ctx, method, url, null, headers, options);

export const httpWithBody =
  (method: string) => (ctx: Run, url: string, body?: Value, headers?: Settings, options?: RequestOptions) =>
    httpRequest(ctx, method, url, body, headers, options);
