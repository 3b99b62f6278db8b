import { textOf } from "../values/print.ts";
import { ErrorValue, type Eventually, type Fn, type Value } from "../values/value.ts";
import { type Run, report } from "./run.ts";
import { batch, type Cell } from "./signals.ts";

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

/**
 * Marks the start of a call whose result will be assigned to these states. If the call really waits, older handlers can
 * no longer assign them, so a slow reply to an earlier search never replaces that to a later one.
 */
export function beginWait(run: Run, states: readonly Cell[]): { isOver: boolean; happened: boolean } {
  const wait = { isOver: false, happened: false };
  queueMicrotask(() => {
    wait.happened = !wait.isOver;
    if (wait.happened) for (const state of states) state.claim(run);
  });
  return wait;
}

/**
 * Logs an error value that a handler or a timer returned, such as that of a server fn, since nothing else will see it.
 */
export function logDropped(result: Value): void {
  if (result instanceof ErrorValue) console.warn(`quillo: a handler ended with ${textOf(result)}`);
}
