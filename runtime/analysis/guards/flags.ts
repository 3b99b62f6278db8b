// A yes or no often passes through the program's own helpers before it is tested. These values are conditions too:
//
//   fn can_edit(post) = post.owner == me().id || me().is_admin      // `is_admin`, wherever `can_edit` is tested
//   fn ensure(ok) { if !ok { reply 403 } }                          // each argument of `ensure`

import type { Expr } from "../../syntax/ast.ts";
import { definitionOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { branchesOf, resultsOf } from "../program/exits.ts";
import { BOOL, isOnly } from "../program/kinds.ts";
import { guardTests, namesFlag } from "./matches.ts";
import { argumentsFor } from "./strangers.ts";

/** The values that may become this one, by way of `&&`, `||`, constants and helpers. */
function alternativesOf(analysis: ProgramAnalysis, tested: Expr): Expr[] {
  const reached = new Set([tested]);
  const alternatives: Expr[] = [];
  for (const written of reached) {
    const node = definitionOf(analysis, written);
    const callee = analysis.asCall(node)?.callee;
    const parts =
      node.kind === "logical" && node.operator !== "??"
        ? [node.left, node.right]
        : callee?.kind === "function" && !callee.fn.server
          ? resultsOf(callee.fn)
          : branchesOf(node);
    if (parts.includes(node)) alternatives.push(written);
    else for (const part of parts) if (part) reached.add(part);
  }
  return alternatives;
}

/** The values that a test of this one is meant to take as a yes or a no, though they are written elsewhere. */
export function testedElsewhere(analysis: ProgramAnalysis, tested: Expr): Expr[] {
  const variable = analysis.variableOf(tested);
  if (variable?.declaration.kind === "param")
    return guardTests(analysis).has(tested) ? argumentsFor(analysis, variable) : [];
  const alternatives = alternativesOf(analysis, tested);
  const isBool = (one: Expr) => isOnly(analysis.kindsOf(one), BOOL);
  return alternatives.some(isBool) ? alternatives.filter((one) => !isBool(one) && one.kind !== "null") : [];
}

/** Whether a guard lets in on this value, and it may be a field such as `is_admin`, where 0 stands for no. */
export function admitsOnFlag(analysis: ProgramAnalysis, tested: Expr): boolean {
  if (guardTests(analysis).get(definitionOf(analysis, tested)) !== true) return false;
  return [tested, ...testedElsewhere(analysis, tested)]
    .map((one) => definitionOf(analysis, one))
    .some((one) => one.kind === "field" && namesFlag(one.name) && one.name !== "n" && one.name !== "count");
}
