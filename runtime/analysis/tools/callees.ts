import type { Builtin } from "../../builtins/declare.ts";
import type { Expr } from "../../syntax/ast.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { type CallShape, isCall, moduleMemberOf } from "../program/calls.ts";
import { fixedValue } from "./changes.ts";

/** The builtin that an expression names without calling it. */
export function builtinNamed(analysis: ProgramAnalysis, node: Expr): Builtin | null {
  const meaning = node.kind === "name" ? analysis.meaningOf(node) : null;
  return meaning?.kind === "builtin" ? meaning.builtin : moduleMemberOf(analysis, node);
}

/** What `x.f(a)` really calls, if `x` is set once to a map with that entry, or to a further database. */
export function entryCalled(analysis: ProgramAnalysis, call: CallShape): CallShape | null {
  const held = call.receiver && fixedValue(analysis, call.receiver);
  if (!held) return null;
  const args = call.args.slice(1);
  if (held.kind === "map") {
    // A spread after the entry may replace it.
    const last = held.entries.findLast((entry) => entry.kind !== "entry" || entry.key === call.name);
    if (last?.kind !== "entry") return null;
    return { ...call, args, callee: { kind: "value", expression: last.value, lambda: analysis.lambdaOf(last.value) } };
  }
  const source = held.kind === "try" ? held.value : held;
  const maker = isCall(source) ? analysis.callOf(source).callee : null;
  const isDatabase = maker?.kind === "builtin" && maker.builtin.name === "db.connect";
  const builtin = isDatabase && analysis.memberOf("db", call.name);
  return builtin ? { ...call, args, callee: { kind: "builtin", builtin } } : null;
}
