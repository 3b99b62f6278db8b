import type { Builtin } from "../../builtins/declare.ts";
import { isReadOnlySql, tablesOf } from "../../db/sql/facts.ts";
import type { Assign, Expr } from "../../syntax/ast.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";

/** "maybe" costs a tool its read-only hint, but is no ground for an error: the call is watched as it runs. */
export type Certainty = "no" | "maybe" | "yes";

/** These change something only in some programs: a tenant may be created, a further database written, the server ended. */
const MAY_CHANGE = new Set(["with_tenant", "db.connect", "exit"]);
const MEANT_FOR_WRITING = new Set(["db.exec", "db.exec_many"]);

export const isQuestion = ({ name }: Builtin): boolean => name === "confirm" || name === "about";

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

/** What a variable holds, if it is set once by a plain `let`. */
export function fixedValue(analysis: ProgramAnalysis, node: Expr): Expr | null {
  const binding = analysis.variableOf(node);
  const isFixed = binding?.declaration.kind === "namePattern" && !binding.reassigned && binding.values.length === 1;
  return isFixed ? binding.values[0] : null;
}

/** Whether a builtin changes something. `args` is null when it is passed as a value. */
export function changeBy(analysis: ProgramAnalysis, builtin: Builtin, args: readonly Expr[] | null): Certainty {
  if (builtin.changes === "always") return "yes";
  if (builtin.changes !== "by-sql") return MAY_CHANGE.has(builtin.name) ? "maybe" : "no";
  const [source] = args ?? [];
  const sql = source ? literalText(analysis, source) : null;
  if (sql !== null && isReadOnlySql(sql)) return "no";
  if (MEANT_FOR_WRITING.has(builtin.name)) return "yes";
  const known = sql ?? (source?.kind === "template" ? source.texts.join("x") : "");
  return tablesOf(known).written.length > 0 ? "yes" : "maybe";
}

/** The name of the top-level variable that is assigned; null for a local one. */
export function sharedVariableOf(analysis: ProgramAnalysis, { target }: Assign): string | null {
  const binding = analysis.bindingOf(target);
  return binding && binding.owner === null ? binding.name : null;
}
