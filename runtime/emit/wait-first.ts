// `hits = hits + slow()` would read `hits`, wait, and then overwrite what other requests added meanwhile. So the calls are
// made first and the variable is read after them, wherever only those other requests could tell the difference.

import { append, runs, type Vertex } from "../analysis/graph/graph.ts";
import { oncePerProgram, type ProgramAnalysis } from "../analysis/program/analysis.ts";
import { isCall } from "../analysis/program/calls.ts";
import { containsNode, containsWait, mentionsVariable } from "../analysis/program/contents.ts";
import { findOwn } from "../analysis/program/exits.ts";
import type { Binding } from "../analysis/resolve/names.ts";
import type { Expr } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { emitValue } from "./expressions.ts";

/** The parts of an expression that are always evaluated, in order. */
export function operandsOf(analysis: ProgramAnalysis, node: Expr): readonly Expr[] {
  if (node.kind === "binary") return [node.left, node.right];
  if (node.kind === "template" && !node.tag) return node.holes;
  if (isCall(node)) return analysis.callOf(node).args;
  if (node.kind === "map") return node.entries.map(({ value }) => value);
  return node.kind === "list" ? node.items.map((item) => (item.kind === "spread" ? item.value : item)) : [];
}

/** Whether a call only puts its arguments together or picks among them, as `push`, `set` and `max` do. */
function onlyCombines(analysis: ProgramAnalysis, node: Expr): boolean {
  const call = analysis.asCall(node);
  if (call?.callee.kind !== "builtin" || analysis.mayHaveMapReceiver(call)) return false;
  const { pure, resultHolds, waits } = call.callee.builtin;
  return !!pure && !!resultHolds && !waits;
}

/** The calls in a new value, in order. Null if making them before the rest could change the value. */
function callsIn(analysis: ProgramAnalysis, node: Expr, target: Binding): Expr[] | null {
  const operands = operandsOf(analysis, node);
  if (isCall(node) ? onlyCombines(analysis, node) : operands.length > 0) {
    const calls = operands.map((operand) => callsIn(analysis, operand, target));
    return calls.every((some) => some !== null) ? calls.flat() : null;
  }
  const call = node.kind === "field" ? node.target : node;
  if (isCall(call) || call.kind === "try") {
    if (!mentionsVariable(analysis, call, target)) return [call];
  }
  const mayDiffer = containsNode(analysis, node, (inner) => {
    if (isCall(inner)) return !onlyCombines(analysis, inner);
    const variable = inner.kind === "name" ? analysis.bindingOf(inner) : null;
    return variable ? variable !== target && variable.reassigned : ACTIONS.has(inner.kind);
  });
  return mayDiffer ? null : [];
}

const ACTIONS = new Set(["assign", "try", "return", "reply", "element"]);

const assignersOf = oncePerProgram((analysis) => {
  const assigners = new Map<Binding | null, Vertex[]>();
  for (const code of analysis.graph.parents.keys()) {
    if (!("form" in code)) continue;
    for (const node of findOwn(code.body, ({ kind }) => kind === "assign"))
      if (node.kind === "assign") append(assigners, analysis.bindingOf(node.target), code);
  }
  return assigners;
});

/** Whether the calls may assign the variable themselves, as a recursive walk that adds to a total does. */
function mayAssign(analysis: ProgramAnalysis, calls: readonly Expr[], target: Binding): boolean {
  const { graph } = analysis;
  const called = calls.flatMap((call) => findOwn(call, () => true)).flatMap((node) => graph.edgesAt(node).filter(runs));
  const reached = graph.reachedFrom(
    called.map(({ to }) => to),
    (edge) => runs(edge) || edge.label === "escape" || edge.label === "entry",
  );
  return (assignersOf(analysis).get(target) ?? []).some((fn) => reached.has(fn));
}

/** Writes the calls of `value`, which is about to be assigned to `target`. When it is emitted, their results stand for them. */
export function waitFirst(body: Body, value: Expr, target: Binding): void {
  const { analysis, evaluated, isForBrowser } = body.unit;
  if (isForBrowser || !body.waits || (target.owner !== null && !target.captured)) return;
  if (!containsWait(analysis, value) || !mentionsVariable(analysis, value, target)) return;
  const calls = callsIn(analysis, value, target);
  if (!calls || mayAssign(analysis, calls, target)) return;
  for (const call of calls) {
    evaluated.delete(call);
    evaluated.set(call, emitValue(body, call));
  }
}
