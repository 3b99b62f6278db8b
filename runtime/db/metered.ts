import type { Context } from "../context/context.ts";
import type { Eventually } from "../values/value.ts";

/** A wait may be long through no fault of the request's, as when another holds up the process, so it counts only so far. */
const LARGEST_SHARE_OF_LIMIT = 1 / 100;

/**
 * A wait for the database does not start the compute limit's count again, as other waits do. So a loop of statements
 * that never ends meets the limit on PostgreSQL as it does on SQLite.
 */
export function metered<T>({ meter, program: { host } }: Context, result: Eventually<T>): Eventually<T> {
  if (meter === null || !(result instanceof Promise)) return result;
  const usedMs = meter.usedMs(host);
  const start = host.monotonic();
  const goOn = () =>
    meter.goOnFrom(host, usedMs + Math.min(host.monotonic() - start, meter.limitMs * LARGEST_SHARE_OF_LIMIT));
  // It is the first to listen, so it has run by the time the caller goes on.
  result.then(goOn, goOn);
  return result;
}
