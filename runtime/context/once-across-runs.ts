import type { Eventually } from "../values/value.ts";
import type { Context } from "./context.ts";

/** When a transaction runs its function again, the call that `parts` describe gives its first result, and is not made twice. */
export function onceAcrossRuns<T>(ctx: Context, parts: readonly unknown[], action: () => Eventually<T>): Eventually<T> {
  const journal = ctx.transaction?.journal;
  return journal ? journal.once(JSON.stringify([ctx.tenant, ...parts]), action) : action();
}
