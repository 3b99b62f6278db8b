import type { Builtin } from "../../builtins/declare.ts";
import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Assign, Expr, Node } from "../../syntax/ast.ts";
import { children } from "../../syntax/walk.ts";
import type { Binding } from "../resolve/names.ts";
import { type CallShape, isCall } from "./calls.ts";
import type { Lookup } from "./lookup.ts";
import { type Survey, walkParts } from "./survey.ts";

/** What the analysis has found out by the time that it looks for edits. */
interface Known extends Lookup {
  readonly facts: Survey;
  isLive(binding: Binding): boolean;
  mayHaveMapReceiver(call: CallShape): boolean;
}

/**
 * An assignment such as `xs = push(xs, v)` or `m = set(m, k, v)`. The variable drops its old value, so that may be
 * changed in place.
 */
export interface Edit {
  readonly binding: Binding;
  readonly builtin: Builtin;
  /** Innermost first: a swap is `set(set(xs, i, a), j, b)`. */
  readonly calls: readonly CallShape[];
  /** The inner call of `grid = set(grid, i, set(grid[i], j, v))`. */
  readonly ofRow: CallShape | null;
}

export function findEdit(analysis: Known, { operator, target, value }: Assign): Edit | null {
  const binding = analysis.variableOf(target);
  if (operator !== "=" || !binding || binding.cell) return null;
  // Live variables and a component's variables are watched by comparing the old value with the new, so the old must
  // survive.
  if (analysis.isLive(binding) || binding.owner?.form === "component") return null;
  const calls: CallShape[] = [];
  let builtin: Builtin | null = null;
  let edited = value;
  for (; isCall(edited); edited = calls[0].args[0]) {
    const call = analysis.callOf(edited);
    const { callee, receiver, input, args } = call;
    if (callee.kind !== "builtin" || !isIntrinsic(callee, "push", "set")) return null;
    if (args.length !== Object.keys(callee.builtin.parameters ?? {}).length) return null;
    if ((builtin ?? callee.builtin) !== callee.builtin || (receiver && input) || analysis.mayHaveMapReceiver(call))
      return null;
    builtin = callee.builtin;
    calls.unshift(call);
  }
  if (!builtin || analysis.variableOf(edited) !== binding) return null;
  const argumentsOf = (some: CallShape[]) => some.flatMap(({ args }) => args.slice(1));
  // In `set(set(xs, i, a), j, b)`, `j` and `b` are evaluated before the inner `set`, which may fail. So they must have
  // no effects.
  const isUnseen = argumentsOf(calls.slice(1)).every(onlyReads);
  if (!isUnseen || !leavesAlone(analysis, argumentsOf(calls), binding)) return null;
  return {
    binding,
    builtin,
    calls,
    ofRow: calls.length === 1 ? rowEdit(analysis, binding, builtin, calls[0].args[2]) : null,
  };
}

function rowEdit(analysis: Known, grid: Binding, set: Builtin, item: Expr | undefined): CallShape | null {
  const call = item && analysis.asCall(item);
  if (call?.callee.kind !== "builtin" || call.callee.builtin !== set || call.receiver || call.args.length !== 3)
    return null;
  const [row] = call.args;
  return row.kind === "index" && analysis.variableOf(row.target) === grid ? call : null;
}

const READING = new Set(["name", "int", "float", "string", "bool", "null", "binary", "unary", "index", "field"]);
const onlyReads = (node: Node): boolean => READING.has(node.kind) && children(node).every(onlyReads);

/**
 * Whether the variable is sure to keep its value while the nodes are evaluated. If they wait, another request could
 * assign it.
 */
export function leavesAlone(analysis: Known, nodes: readonly Expr[], binding: Binding): boolean {
  const isVisibleElsewhere = binding.captured || analysis.facts.shared.has(binding);
  const runsOtherCode = (node: Node) => {
    if (node.kind === "element") return node.view !== null;
    if (node.kind === "typePattern") return analysis.facts.hasComputedDefaults;
    if (!isCall(node)) return false;
    const call = analysis.callOf(node);
    const { callee } = call;
    return callee.kind !== "builtin" || callee.builtin.waits !== undefined || analysis.mayHaveMapReceiver(call);
  };
  let isSafe = true;
  for (const root of nodes) {
    walkParts(analysis, root, (node) => {
      if (node.kind === "assign" || (isVisibleElsewhere && runsOtherCode(node))) isSafe = false;
      return isSafe;
    });
  }
  return isSafe;
}
