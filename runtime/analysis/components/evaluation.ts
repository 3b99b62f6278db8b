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
  /** The functions that the calls on the way have passed for parameters. */
  const passed = new Map<Node | undefined, FunctionNode>();
  const functionOf = (node: Expr): FunctionNode | null => {
    const binding = execution.bindingOf(node);
    const constant = binding?.reassigned ? null : binding;
    const aliased = constant?.declaration.kind === "namePattern" ? constant.values[0] : undefined;
    return (
      execution.namedFunctionOf(node) ??
      execution.lambdaOf(node) ??
      passed.get(constant?.declaration) ??
      (aliased?.kind === "name" ? execution.namedFunctionOf(aliased) : null)
    );
  };
  const enter = (fn: FunctionNode | null, through: Node, args: readonly Expr[] = []) => {
    if (fn?.server || fn?.form === "component") return visit(fn, through);
    if (!fn || entered.size === entered.add(fn).size) return;
    fn.params.forEach((param, index) => {
      const given = args[index] && functionOf(args[index]);
      if (given) passed.set(param, given);
    });
    eachPart(execution, fn, (part) => walk(part, through));
  };
  const walk = (node: Node, through: Node | null): void => {
    if (node.kind === "function" || node.kind === "style") return;
    visit(node, through);
    eachPart(execution, node, (part) => walk(part, through));
    if (node.kind === "element" && node.view) enter(functionOf(node.view), through ?? node);
    if (!isCall(node)) return;
    const { callee, args } = execution.callOf(node);
    if (callee.kind === "function") enter(callee.fn, through ?? node, args);
    if (callee.kind === "value") enter(functionOf(callee.expression), through ?? node, args);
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
