// `request.headers["x-key"] == env("ADMIN_KEY")` is true for anyone who sends no key to a server that lacks the variable.
// So a match with a variable that is not set is a failure, unless the other side is written in the program.

import { joinedPieces } from "../analysis/flow/addresses.ts";
import { definitionOf } from "../analysis/graph/targets.ts";
import type { ProgramAnalysis } from "../analysis/program/analysis.ts";
import { isCall } from "../analysis/program/calls.ts";
import { isIntrinsic } from "../builtins/intrinsics.ts";
import type { Binary, Expr } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { literal, type Operand } from "./operand.ts";

const MAX_DEPTH = 8;
const LITERALS = new Set(["null", "bool", "int", "string"]);

/** The variables without a default that the value is, or is joined from, as `Bearer ${env("KEY")}` is. */
function variablesIn(analysis: ProgramAnalysis, written: Expr, depth = 0): string[] {
  const node = definitionOf(analysis, written);
  if (isCall(node) && isIntrinsic(analysis.callOf(node).callee, "env")) {
    const [name, fallback] = analysis.callOf(node).args;
    // A page may read a `PUBLIC_` variable, which is no secret.
    return name?.kind === "string" && !fallback && !name.value.startsWith("PUBLIC_") ? [name.value] : [];
  }
  const parts = depth < MAX_DEPTH ? (joinedPieces(analysis, node) ?? []) : [];
  return parts.flatMap((part) => (typeof part === "string" ? [] : variablesIn(analysis, part, depth + 1)));
}

export function refuseMatchWithUnset(body: Body, { operator, left, right, operatorAt }: Binary, result: Operand): void {
  if (operator !== "==" && operator !== "!=") return;
  const { analysis } = body.unit;
  if ([left, right].some((side) => LITERALS.has(definitionOf(analysis, side).kind))) return;
  const [inLeft, inRight] = [variablesIn(analysis, left), variablesIn(analysis, right)];
  if (inLeft.length > 0 && inRight.length > 0) return;
  for (const name of [...inLeft, ...inRight]) {
    const isUnset = `c.program.host.env(${literal(name)})==null`;
    body.block(`if((${result.js})===${operator === "=="}&&${isUnset})`, () =>
      body.fail(
        operatorAt,
        `${name} is not set, so anyone could match it: set it, or test \`env("${name}") != null\` first`,
      ),
    );
  }
}
