// With `view Layout(children, staff = false) = <main>{staff && <Tools/>}{children}</main>`, a route that writes
// `<Layout>` has no tools on its page. Counting it would open their server fns to all who can see that page.

import type { Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import { argumentFor } from "../graph/build.ts";
import { type Edge, isFunction, type Reach } from "../graph/graph.ts";
import { definitionOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import type { Condition } from "./body-checks.ts";

/** Undefined is a value that is not known. */
type Constant = string | bigint | boolean | null | undefined;

const isTruthy = (value: Constant) => (value === undefined ? undefined : value !== null && value !== false);

/**
 * Whether the literal arguments of a call, such as `staff={false}`, disable every branch of the callee that leads to a
 * goal.
 */
export function switchedOff(
  analysis: ProgramAnalysis,
  conditions: ReadonlyMap<Node, Condition>,
  reach: Reach,
  call: Edge,
): boolean {
  const callee = call.to;
  const hasSpread = call.node.kind === "element" && call.node.attributes.some(({ kind }) => kind === "spread");
  if (call.label !== "call" || !isFunction(callee) || callee.params.length === 0 || hasSpread) return false;
  const isNeverMet = (condition: Condition | null | undefined): boolean =>
    !!condition &&
    (isTruthy(constantOf(analysis, condition.test, call, callee)) === !condition.holds || isNeverMet(condition.outer));
  const ways = analysis.graph.edgesFrom(callee).filter(reach.through);
  return ways.length > 0 && ways.every(({ node }) => isNeverMet(conditions.get(node)));
}

function constantOf(analysis: ProgramAnalysis, written: Expr, call: Edge, callee: FunctionNode | null): Constant {
  const node = definitionOf(analysis, written);
  const of = (inner: Expr) => constantOf(analysis, inner, call, callee);
  if (node.kind === "string" || node.kind === "int" || node.kind === "bool") return node.value;
  if (node.kind === "null") return null;
  const variable = analysis.variableOf(node);
  if (callee && variable?.owner === callee && variable.declaration.kind === "param" && !variable.reassigned) {
    const given =
      argumentFor(call, callee, callee.params.indexOf(variable.declaration)) ?? variable.declaration.fallback;
    return given ? constantOf(analysis, given, call, null) : undefined;
  }
  // Evaluate operators only where they are written in place. Following constants into them could loop for ever.
  if (node !== written) return undefined;
  if (node.kind === "unary" && node.operator === "!") {
    const operand = isTruthy(of(node.operand));
    return operand === undefined ? undefined : !operand;
  }
  if (node.kind === "logical" && node.operator === "&&")
    return [node.left, node.right].some((side) => isTruthy(of(side)) === false) ? false : undefined;
  if (node.kind !== "binary" || (node.operator !== "==" && node.operator !== "!=")) return undefined;
  const [left, right] = [of(node.left), of(node.right)];
  return left === undefined || right === undefined ? undefined : (left === right) === (node.operator === "==");
}
