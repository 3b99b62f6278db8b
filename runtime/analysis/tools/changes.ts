import type { Builtin } from "../../builtins/declare.ts";
import { isReadOnlySql, tablesOf } from "../../db/sql/facts.ts";
import type { Expr } from "../../syntax/ast.ts";
import { literalText } from "../graph/literal-text.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";

/** With "maybe", a tool loses its read-only hint but gets no error. The call is checked at run time instead. */
export type Certainty = "no" | "maybe" | "yes";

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
