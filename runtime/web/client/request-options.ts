// The options of `http.*`, for the server and for a page alike.

import { fail } from "../../values/failure.ts";
import { durationSeconds } from "../../values/options.ts";
import type { Value, ValueMap } from "../../values/value.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;
const MAX_TIMEOUT_SECONDS = 300;
const DEFAULT_REDIRECTS = 5;
const MAX_CACHE_SECONDS = 86_400;

export interface RequestOptions {
  readonly timeout?: number;
  readonly redirects?: number;
  readonly public_only?: boolean;
  readonly cache?: Value;
}

export function requestSettings(method: string, options: RequestOptions = {}) {
  const { timeout = DEFAULT_TIMEOUT_SECONDS, redirects = DEFAULT_REDIRECTS, public_only = false, cache = 0 } = options;
  if (timeout > MAX_TIMEOUT_SECONDS) fail(`option \`timeout\` can be ${MAX_TIMEOUT_SECONDS} seconds at most`);
  const cacheSeconds = cache === 0 ? 0 : durationSeconds(cache, "option `cache`");
  if (cacheSeconds > MAX_CACHE_SECONDS) fail("option `cache` can be a day at most");
  if (cacheSeconds > 0 && method !== "GET") fail(`option \`cache\` is for GET, not ${method}`);
  return { timeoutMs: 1000 * timeout, cacheMs: 1000 * cacheSeconds, redirects, publicOnly: public_only };
}

/** The options of `http.stream` and `receive`. */
export interface StreamOptions extends RequestOptions {
  readonly method?: string;
  readonly body?: Value;
  readonly headers?: ValueMap;
}

export const methodOf = ({ method, body }: StreamOptions): string => method ?? (body === undefined ? "GET" : "POST");
