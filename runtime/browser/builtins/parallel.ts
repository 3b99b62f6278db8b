import { fail } from "../../values/failure.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { describeKind, type Eventually, type Value } from "../../values/value.ts";
import type { Run } from "../run.ts";

export function parallel(ctx: Run, ...args: Value[]): Eventually<Value> {
  const given = args.length === 1 && isList(args[0]) ? itemsOf(args[0]) : args;
  const branches = given.map((fn) =>
    typeof fn === "function" ? fn : fail(`takes functions, not ${describeKind(fn)}`),
  );
  const results = branches.map((branch) => branch(ctx.child()));
  return results.some((result) => result instanceof Promise) ? Promise.all(results) : (results as Value[]);
}
