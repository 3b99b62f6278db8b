import type { Eventually, Fn, Value } from "../values/value.ts";
import { type Run, report } from "./run.ts";
import { batch } from "./signals.ts";

/** Calls a handler with as many of the arguments as it declares. A failure ends it, is logged, and gives null. */
export function runHandler(run: Run, handler: Fn, ...args: Value[]): Eventually<Value> {
  const failed = (thrown: unknown) => {
    report(thrown);
    return null;
  };
  return batch(() => {
    try {
      const result = handler(run, ...args.slice(0, Math.max(0, handler.length - 2)));
      return result instanceof Promise ? result.catch(failed) : result;
    } catch (thrown) {
      return failed(thrown);
    }
  });
}
