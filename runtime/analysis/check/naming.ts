import type { Expr } from "../../syntax/ast.ts";
import { describe, type StaticType } from "./static-type.ts";

/** `order.total` or `len(...)`, for an expression that has a short name. */
function nameOf(node: Expr): string | null {
  if (node.kind === "name") return node.name;
  if (node.kind === "call") return node.callee.kind === "name" ? `${node.callee.name}(...)` : null;
  const outer = node.kind === "field" && nameOf(node.target);
  return outer ? `${outer}.${node.name}` : null;
}

/** How a message refers to an expression: by its name, or else as `otherwise`. */
export function mention(node: Expr, otherwise = "this"): string {
  const name = nameOf(node);
  return name ? `\`${name}\`` : otherwise;
}

/** "a dec (`price`)" */
export function describeValue(node: Expr, type: StaticType): string {
  const name = nameOf(node);
  return name ? `${describe(type)} (\`${name}\`)` : describe(type);
}
