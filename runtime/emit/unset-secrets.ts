// `request.headers["x-key"] == env("ADMIN_KEY")` is true for anyone who sends no key to a server that lacks the variable.
// Such a match is a failure.

import { joinedPieces } from "../analysis/flow/addresses.ts";
import { definitionOf } from "../analysis/graph/targets.ts";
import { admittingMatches } from "../analysis/guards/matches.ts";
import type { ProgramAnalysis } from "../analysis/program/analysis.ts";
import type { CallShape } from "../analysis/program/calls.ts";
import { isIntrinsic } from "../builtins/intrinsics.ts";
import type { Binary, Expr, Span } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { literal, type Operand } from "./operand.ts";

const MAX_DEPTH = 8;
const LITERALS = new Set(["null", "bool", "int", "string"]);

const isEmptyText = (node: Expr) => node.kind === "string" && node.value === "";

/**
 * The variables without a default that the value is, or is made from, as `Bearer ${env("KEY")}` is. In a guard, a
 * default of "" is none.
 */
function variablesIn(analysis: ProgramAnalysis, written: Expr, isGuard: boolean, depth = 0): string[] {
  const node = definitionOf(analysis, written);
  const call = analysis.asCall(node);
  if (call && isIntrinsic(call.callee, "env")) {
    const [name, fallback] = call.args;
    const hasDefault = fallback && !(isGuard && isEmptyText(fallback));
    // A page may read a `PUBLIC_` variable, which is no secret.
    return name?.kind === "string" && !hasDefault && !name.value.startsWith("PUBLIC_") ? [name.value] : [];
  }
  if (depth >= MAX_DEPTH) return [];
  const parts =
    call && isIntrinsic(call.callee, "crypto.hmac")
      ? call.args.slice(0, 1)
      : isGuard && node.kind === "logical" && isEmptyText(node.right)
        ? [node.left]
        : (joinedPieces(analysis, node) ?? []);
  return parts.flatMap((part) => (typeof part === "string" ? [] : variablesIn(analysis, part, isGuard, depth + 1)));
}

/** `isMatch` is the code that tells whether the two sides were found equal. */
function refuseUnsetVariables(body: Body, sides: readonly Expr[], isMatch: string, isGuard: boolean, at: Span): void {
  const { analysis } = body.unit;
  const variables = sides.map((side) => variablesIn(analysis, side, isGuard));
  const hasLiteral = sides.some((side) => LITERALS.has(definitionOf(analysis, side).kind));
  if (hasLiteral || variables.every((some) => some.length > 0)) return;
  for (const name of variables.flat()) {
    const value = `c.program.host.env(${literal(name)})`;
    const isUnset = isGuard ? `!${value}` : `${value}==null`;
    const message = `${name} is not set, so anyone could match it: set it, or test \`env("${name}") != null\` first`;
    body.failIf(`${isMatch}&&${isUnset}`, at, message);
  }
}

export function refuseMatchWithUnset(body: Body, node: Binary, result: Operand): void {
  const { operator, left, right, operatorAt } = node;
  if (operator !== "==" && operator !== "!=") return;
  const isGuard = admittingMatches(body.unit.analysis).has(node);
  refuseUnsetVariables(body, [left, right], `(${result.js})===${operator === "=="}`, isGuard, operatorAt);
}

export function refuseEqualToUnset(body: Body, { callee, args, at }: CallShape, result: Operand): void {
  if (isIntrinsic(callee, "crypto.equal")) refuseUnsetVariables(body, args, `(${result.js})===true`, true, at);
}
