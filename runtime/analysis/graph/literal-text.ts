import type { Expr } from "../../syntax/ast.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { fixedValue } from "./targets.ts";

/** The text of an expression, if the program spells it out: in literals, joined, or in a variable that never changes. */
export function literalText(analysis: ProgramAnalysis, node: Expr, seen: readonly Expr[] = []): string | null {
  if (node.kind === "string") return node.value;
  if (seen.includes(node) || seen.length > 32) return null;
  const joined = (parts: readonly (Expr | string)[]) => {
    const texts = parts.map((part) => (typeof part === "string" ? part : literalText(analysis, part, [...seen, node])));
    return texts.includes(null) ? null : texts.join("");
  };
  if (node.kind === "binary" && node.operator === "+") return joined([node.left, node.right]);
  if (node.kind === "template" && !node.tag)
    return joined(node.texts.flatMap((text, at) => [text, node.holes[at] ?? ""]));
  const value = fixedValue(analysis, node);
  return value && joined([value]);
}
