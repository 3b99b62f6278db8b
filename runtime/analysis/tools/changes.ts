import type { Builtin } from "../../builtins/declare.ts";
import { isReadOnlySql, tablesOf } from "../../db/sql/facts.ts";
import type { Expr } from "../../syntax/ast.ts";
import { fixedValue } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";

/** With "maybe", a tool loses its read-only hint but gets no error. The call is checked at run time instead. */
export type Certainty = "no" | "maybe" | "yes";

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

/** Whether a builtin changes something. `args` is null when it is passed as a value. */
export function changeBy(analysis: ProgramAnalysis, builtin: Builtin, args: readonly Expr[] | null): Certainty {
  if (builtin.changes === "always") return "yes";
  if (builtin.changes === undefined || builtin.changes === "maybe") return builtin.changes ?? "no";
  const [source] = args ?? [];
  const sql = source ? literalText(analysis, source) : null;
  if (sql !== null && isReadOnlySql(sql)) return "no";
  if (builtin.changes === "unless-sql-only-reads") return "yes";
  const known = sql ?? (source?.kind === "template" ? source.texts.join("x") : "");
  return tablesOf(known).written.length > 0 ? "yes" : "maybe";
}
