import { createRequire } from "node:module";
import { type Context, createContext, Script } from "node:vm";
import type { SearchHost } from "../../context/host-search.ts";
import { linearSearch } from "../common/linear-search.ts";

export function createSearchHost(): SearchHost {
  let timed: { script: Script; scope: Context } | undefined;
  return {
    searchLinearly: linearSearch(() => createRequire(import.meta.url)("re2js").RE2JS),
    withinTime(maxMs, work) {
      timed ??= { script: new Script("work()"), scope: createContext() };
      timed.scope.work = work;
      try {
        return timed.script.runInContext(timed.scope, { timeout: maxMs });
      } catch (thrown) {
        // A RangeError is the engine's backtracking stack running out.
        if (thrown instanceof RangeError || (thrown as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT")
          return null;
        throw thrown;
      } finally {
        timed.scope.work = null;
      }
    },
  };
}
