// A browser sends an empty field as "", which is true. So `if !request.form.title { reply 422 }` refuses no form.

import type { Expr, Unary } from "../../syntax/ast.ts";
import type { Checker } from "../check/checker.ts";
import { mention } from "../check/naming.ts";
import { definitionOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { takenFrom } from "../program/parents.ts";
import { guardIneffective } from "./catalogue.ts";
import { guardTests } from "./guard-tests.ts";
import { isComparedNearby, isOfRequest } from "./matches.ts";

/** A box that is not ticked is not sent at all, so `!` is the right test for it. Only these are surely typed. */
const TYPED_FIELD =
  /^(?:(?:first|last|full|user|new)_?)?(?:name|title|email|password|body|text|message|content|comment|subject|description|address|phone|url)$/;

/** The name of the form's field that the value is, as `request.form.title` or by `let { title } = request.form`. */
function formFieldOf(analysis: ProgramAnalysis, written: Expr): string | null {
  const value = definitionOf(analysis, written);
  if (value.kind === "field") return isOfRequest(analysis, value.target, "form") ? value.name : null;
  const variable = analysis.variableOf(value);
  const whole = takenFrom(analysis, value);
  return variable && !variable.reassigned && whole && isOfRequest(analysis, whole, "form") ? variable.name : null;
}

export function checkBlankField({ analysis, report }: Checker, negation: Unary): void {
  const { operand } = negation;
  if (!TYPED_FIELD.test(formFieldOf(analysis, operand) ?? "")) return;
  if (guardTests(analysis).get(negation) !== false || isComparedNearby(analysis, operand)) return;
  const message = `${mention(operand)} is "" when the field is left blank, and that is true, so this refuses no form`;
  report(guardIneffective(operand.at, message, "write `if !filled(...)`"));
}
