import type { Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import { isCall } from "../execution/calls.ts";
import type { Execution } from "../execution/execution.ts";
import { eachPart } from "../execution/survey.ts";

/**
 * Visits what evaluating the node is known to run, in the functions that it calls too, but not a function that it only
 * makes or hands on. `through` is the outermost call on the way. A server fn or a component is visited but not entered.
 */
export function eachEvaluated(
  execution: Execution,
  root: Node,
  visit: (node: Node, through: Node | null) => void,
  entered = new Set<FunctionNode>(),
): void {
  const functionOf = (node: Expr) => execution.namedFunctionOf(node) ?? execution.lambdaOf(node);
  const enter = (fn: FunctionNode | null, through: Node) => {
    if (fn?.server || fn?.form === "component") visit(fn, through);
    else if (fn && entered.size < entered.add(fn).size) eachPart(execution, fn, (part) => walk(part, through));
  };
  const walk = (node: Node, through: Node | null): void => {
    if (node.kind === "function" || node.kind === "style") return;
    visit(node, through);
    eachPart(execution, node, (part) => walk(part, through));
    if (node.kind === "element" && node.view) enter(functionOf(node.view), through ?? node);
    if (!isCall(node)) return;
    const { callee, args } = execution.callOf(node);
    if (callee.kind === "function") enter(callee.fn, through ?? node);
    if (callee.kind === "value") enter(callee.lambda, through ?? node);
    if (callee.kind !== "builtin" || !callee.builtin.waits || callee.builtin.where === "browser") return;
    for (const arg of args) enter(functionOf(arg), through ?? node);
  };
  walk(root, null);
}

export function evaluates(execution: Execution, root: Node, test: (node: Node) => unknown): boolean {
  let found = false;
  eachEvaluated(execution, root, (node) => {
    found ||= Boolean(test(node));
  });
  return found;
}
