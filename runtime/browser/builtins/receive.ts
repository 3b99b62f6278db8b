import { mapFrom } from "../../values/map.ts";
import { builtinError, ErrorValue, type Fn, type Value } from "../../values/value.ts";
import { methodOf, requestSettings, type StreamOptions } from "../../web/client/request-options.ts";
import { withFilesRead } from "../chosen-files.ts";
import type { Run } from "../run.ts";
import { requireWaiting } from "../server-calls.ts";
import { withBase } from "../transport.ts";
import { requestInit } from "./http.ts";
import { messagesIn } from "./response-messages.ts";
import { background } from "./timers.ts";

export function receive(ctx: Run, url: string, handler: Fn, options: StreamOptions = {}): Promise<Value> {
  requireWaiting(ctx, "receive");
  const method = methodOf(options);
  const { timeoutMs } = requestSettings(method, options);
  const [life, call] = background(ctx);
  const stop = new AbortController();
  const forget = life.add(() => stop.abort(new Error("its component is gone")));
  const failed = (reason: string) => builtinError(`${method} ${url}: ${reason}`);
  let timer: ReturnType<typeof setTimeout> | undefined;
  const restartTimer = () => {
    clearTimeout(timer);
    timer = setTimeout(() => stop.abort(new Error("it timed out")), timeoutMs);
  };

  const follow = async (request: RequestInit): Promise<Value> => {
    restartTimer();
    const response = await fetch(withBase(url), { ...request, signal: stop.signal, cache: "no-store" });
    if (!response.ok) return failed(`the server answered ${response.status}`);
    for await (const { data, name } of messagesIn(response, restartTimer)) {
      stop.signal.throwIfAborted();
      // The timeout is for the server's silence, so it is paused while the program's function runs.
      clearTimeout(timer);
      const result = await call(handler, data, name);
      if (result instanceof ErrorValue) return result;
      if (result === false) break;
      restartTimer();
    }
    return { status: response.status, headers: mapFrom(response.headers) };
  };
  return Promise.resolve(withFilesRead(options.body ?? null))
    .then((body) =>
      body instanceof ErrorValue
        ? body
        : follow(requestInit(method, body, options.headers)).catch((thrown: Error) => failed(thrown.message)),
    )
    .finally(() => {
      clearTimeout(timer);
      stop.abort();
      forget();
    });
}
