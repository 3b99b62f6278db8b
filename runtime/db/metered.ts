import type { Context } from "../context/context.ts";
import type { Eventually } from "../values/value.ts";

/**
 * A wait may be long through no fault of the request, as when another request blocks the process. So one wait counts
 * for at most this share of the limit.
 */
const LARGEST_SHARE_OF_LIMIT = 1 / 100;

/**
 * Makes a wait for the database count towards the compute limit. Other waits restart that count. So an endless loop of
 * statements is stopped on PostgreSQL, as it is on SQLite.
 */
export function metered<T>({ meter, program: { host } }: Context, result: Eventually<T>): Eventually<T> {
  if (meter === null || !(result instanceof Promise)) return result;
  const usedMs = meter.usedMs(host);
  const start = host.monotonic();
  const goOn = () =>
    meter.goOnFrom(host, usedMs + Math.min(host.monotonic() - start, meter.limitMs * LARGEST_SHARE_OF_LIMIT));
  // This listener is added first, so it runs before the caller resumes.
  result.then(goOn, goOn);
  return result;
}
