import type { Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { eachPart } from "../program/survey.ts";

/**
 * Visits what evaluating the node is known to run, in the functions that it calls too, but not a function that it only
 * makes or hands on. `through` is the outermost call on the way. A server fn or a component is visited but not entered.
 */
export function eachEvaluated(
  analysis: ProgramAnalysis,
  root: Node,
  visit: (node: Node, through: Node | null) => void,
  entered = new Set<FunctionNode>(),
): void {
  /** The functions that the calls on the way have passed for parameters. */
  const passed = new Map<Node | undefined, FunctionNode>();
  const functionOf = (node: Expr): FunctionNode | null => {
    const binding = analysis.bindingOf(node);
    const constant = binding?.reassigned ? null : binding;
    const aliased = constant?.declaration.kind === "namePattern" ? constant.values[0] : undefined;
    return (
      analysis.namedFunctionOf(node) ??
      analysis.lambdaOf(node) ??
      passed.get(constant?.declaration) ??
      (aliased?.kind === "name" ? analysis.namedFunctionOf(aliased) : null)
    );
  };
  const enter = (fn: FunctionNode | null, through: Node, args: readonly Expr[] = []) => {
    if (fn?.server || fn?.form === "component") return visit(fn, through);
    if (!fn || entered.size === entered.add(fn).size) return;
    fn.params.forEach((param, index) => {
      const given = args[index] && functionOf(args[index]);
      if (given) passed.set(param, given);
    });
    eachPart(analysis, fn, (part) => walk(part, through));
  };
  const walk = (node: Node, through: Node | null): void => {
    if (node.kind === "function" || node.kind === "style") return;
    visit(node, through);
    eachPart(analysis, node, (part) => walk(part, through));
    if (node.kind === "element" && node.view) enter(functionOf(node.view), through ?? node);
    if (!isCall(node)) return;
    const { callee, args } = analysis.callOf(node);
    if (callee.kind === "function") enter(callee.fn, through ?? node, args);
    if (callee.kind === "value") enter(functionOf(callee.expression), through ?? node, args);
    if (callee.kind !== "builtin" || !callee.builtin.waits || callee.builtin.where === "browser") return;
    for (const arg of args) enter(functionOf(arg), through ?? node);
  };
  walk(root, null);
}

export function evaluates(analysis: ProgramAnalysis, root: Node, test: (node: Node) => unknown): boolean {
  let found = false;
  eachEvaluated(analysis, root, (node) => {
    found ||= Boolean(test(node));
  });
  return found;
}
