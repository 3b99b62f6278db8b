import { formProblem } from "../../mcp/questions/form-fields.ts";
import type { Expr } from "../../syntax/ast.ts";
import type { Report } from "../../syntax/diagnostic.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { formInvalid } from "./catalogue.ts";
import { TypeReader } from "./type-reader.ts";

/** Judges a type that is given to a question, as in `ask_for("Where to?", Address)`, by the rule that the server uses. */
export function checkForm(analysis: ProgramAnalysis, argument: Expr, report: Report): void {
  if (argument.kind !== "name" || analysis.meaningOf(argument).kind !== "type") return;
  const problem = formProblem(new TypeReader(analysis).named(argument.name));
  if (problem !== null) report(formInvalid(argument.at, problem));
}
