import type { Builtin } from "../../builtins/declare.ts";
import type { Assign, Expr, Node } from "../../syntax/ast.ts";
import type { Binding } from "../resolve/names.ts";
import { type CallShape, isCall } from "./calls.ts";
import type { Execution } from "./execution.ts";
import { MAP } from "./kinds.ts";
import { eachPart } from "./survey.ts";

/** `xs = push(xs, v)` or `m = set(m, k, v)`, whose old value the variable gives up. */
export interface Edit {
  readonly binding: Binding;
  readonly call: CallShape;
  readonly builtin: Builtin;
  /** Those after the first. */
  readonly args: readonly Expr[];
}

const ARGUMENT_COUNTS = new Map([
  ["push", 2],
  ["set", 3],
]);

export function findEdit(execution: Execution, { operator, target, value }: Assign): Edit | null {
  const binding = execution.variableOf(target);
  if (operator !== "=" || !binding || binding.cell || !isCall(value)) return null;
  // Whoever follows a variable compares its old value with its new one.
  if (execution.isLive(binding) || binding.owner?.form === "component") return null;
  const call = execution.callOf(value);
  const { callee, receiver } = call;
  const [first, ...args] = call.args;
  if (callee.kind !== "builtin" || ARGUMENT_COUNTS.get(callee.builtin.name) !== call.args.length) return null;
  if (execution.variableOf(first) !== binding || (receiver && execution.kindsOf(receiver) & MAP)) return null;
  return leavesAlone(execution, args, binding) ? { binding, call, builtin: callee.builtin, args } : null;
}

/** Whether evaluating these cannot assign the variable, in this request or, by waiting, in another. */
export function leavesAlone(execution: Execution, nodes: readonly Expr[], binding: Binding): boolean {
  const isVisibleElsewhere = binding.captured || execution.facts.shared.has(binding);
  const runsOtherCode = (node: Node) => {
    if (node.kind === "element") return node.view !== null;
    if (node.kind === "typePattern") return execution.facts.hasComputedDefaults;
    if (!isCall(node)) return false;
    const { callee, receiver } = execution.callOf(node);
    return (
      callee.kind !== "builtin" ||
      callee.builtin.waits !== undefined ||
      (receiver !== null && (execution.kindsOf(receiver) & MAP) !== 0)
    );
  };
  let safe = true;
  const visit = (node: Node) => {
    if (node.kind === "assign" || (isVisibleElsewhere && runsOtherCode(node))) safe = false;
    else eachPart(execution, node, visit);
  };
  nodes.forEach(visit);
  return safe;
}
