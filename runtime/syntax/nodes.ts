// Small questions about a node that several stages ask.

import type { Assign, Expr, FunctionNode, Stmt } from "./ast.ts";

export const isNamedFunction = (node: Stmt): node is FunctionNode => node.kind === "function" && node.name !== null;

/** The operator that `+=` or `-=` applies. */
export const arithmeticOf = (operator: "+=" | "-="): "+" | "-" => (operator === "+=" ? "+" : "-");

/** The value that an assignment gives its target: `x += 1` gives `x + 1`. */
export function assignedValue({ operator, target, value, at }: Assign): Expr {
  if (operator === "=") return value;
  return { kind: "binary", at, operatorAt: at, operator: arithmeticOf(operator), left: target, right: value };
}

/** The items of a list that is written out with no spread; null for any other expression. */
export function plainItems(node: Expr): readonly Expr[] | null {
  return node.kind === "list" && node.items.every((item) => item.kind !== "spread") ? node.items : null;
}
