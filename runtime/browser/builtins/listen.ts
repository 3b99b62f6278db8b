import type { Fn } from "../../values/value.ts";
import type { Run } from "../run.ts";
import { withBase } from "../transport.ts";
import { messagesIn } from "./response-messages.ts";
import { background } from "./timers.ts";

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 30_000;

export function listen(ctx: Run, url: string, fn: Fn): null {
  const [life, call] = background(ctx);
  const stop = new AbortController();
  let retryMs = FIRST_RETRY_MS;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let lastId: string | undefined;
  const end = () => {
    stop.abort();
    clearTimeout(retry);
  };
  const forget = life.add(end);

  /** Reads the stream. Gives true if it ended normally, and false if it should be tried again. */
  const follow = async () => {
    const headers: Record<string, string> = lastId ? { "last-event-id": lastId } : {};
    const response = await fetch(withBase(url), { headers, signal: stop.signal, cache: "no-store" });
    if (!response.ok) return false;
    for await (const { data, name, id } of messagesIn(response)) {
      retryMs = FIRST_RETRY_MS;
      lastId = id ?? lastId;
      if (stop.signal.aborted || (await call(fn, data, name)) === false) break;
    }
    return true;
  };
  const attempt = async () => {
    if ((await follow().catch(() => false)) || stop.signal.aborted) {
      end();
      forget();
    } else {
      retry = setTimeout(attempt, retryMs);
      retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
    }
  };
  attempt();
  return null;
}
