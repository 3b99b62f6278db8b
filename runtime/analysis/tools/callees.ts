import type { Builtin } from "../../builtins/declare.ts";
import type { Expr } from "../../syntax/ast.ts";
import { type CallShape, isCall, moduleMemberOf } from "../execution/calls.ts";
import type { Execution } from "../execution/execution.ts";
import { fixedValue } from "./changes.ts";

/** The builtin that an expression names without calling it. */
export function builtinNamed(execution: Execution, node: Expr): Builtin | null {
  const meaning = node.kind === "name" ? execution.meaningOf(node) : null;
  return meaning?.kind === "builtin" ? meaning.builtin : moduleMemberOf(execution, node);
}

/** What `x.f(a)` really calls, if `x` is set once to a map with that entry, or to a further database. */
export function entryCalled(execution: Execution, call: CallShape): CallShape | null {
  const held = call.receiver && fixedValue(execution, call.receiver);
  if (!held) return null;
  const args = call.args.slice(1);
  if (held.kind === "map") {
    // A spread after the entry may replace it.
    const last = held.entries.findLast((entry) => entry.kind !== "entry" || entry.key === call.name);
    if (last?.kind !== "entry") return null;
    return { ...call, args, callee: { kind: "value", expression: last.value, lambda: execution.lambdaOf(last.value) } };
  }
  const source = held.kind === "try" ? held.value : held;
  const maker = isCall(source) ? execution.callOf(source).callee : null;
  const isDatabase = maker?.kind === "builtin" && maker.builtin.name === "db.connect";
  const builtin = isDatabase && execution.memberOf("db", call.name);
  return builtin ? { ...call, args, callee: { kind: "builtin", builtin } } : null;
}
