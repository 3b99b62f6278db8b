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

/** A call whose answer is meant for these states. If it really waits, earlier runs' answers for them are dropped. */
export function beginWait(run: Run, states: readonly Cell[]): { isOver: boolean; happened: boolean } {
  const wait = { isOver: false, happened: false };
  queueMicrotask(() => {
    wait.happened = !wait.isOver;
    if (wait.happened) for (const state of states) state.claim(run);
  });
  return wait;
}

/** Nothing can use what a handler or a timer gives, so an error, as from a server fn that it ends with, is logged. */
export function logDropped(result: Value): void {
  if (result instanceof ErrorValue) console.warn(`quillo: a handler ended with ${textOf(result)}`);
}
