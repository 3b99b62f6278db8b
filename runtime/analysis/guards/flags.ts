// 0, an empty list and a row of zeros are all true. The check finds them where they are tested in place. These are the
// ones that first pass through the program's own helpers:
//
//   fn can_edit(post) = post.owner == me().id || me().is_admin      // `is_admin`, wherever `can_edit` is tested
//   fn ensure(ok) { if !ok { reply 403 } }                          // each argument of `ensure`

import type { Expr } from "../../syntax/ast.ts";
import { statementAt } from "../database/clauses.ts";
import { definitionOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { branchesOf, resultsOf } from "../program/exits.ts";
import { BOOL, isOnly } from "../program/kinds.ts";
import { accessTests } from "./guard-tests.ts";
import { builtinCalledBy, withoutTry } from "./lookups.ts";
import { isComparedNearby, namesFlag, namesFlagOrCount } from "./matches.ts";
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

const isFlag = (node: Expr): boolean => node.kind === "field" && namesFlag(node.name);
const isFlagOrCount = (node: Expr): boolean => node.kind === "field" && namesFlagOrCount(node.name);

/**
 * The flags and lookups that a test of this value is meant to take as a yes or a no, though they are written elsewhere.
 * Other values are left out, since a helper may give a message or an id in place of `true`.
 */
export function testedElsewhere(analysis: ProgramAnalysis, tested: Expr): Expr[] {
  const isFlagOrLookup = (one: Expr) => isFlag(definitionOf(analysis, one)) || isCall(definitionOf(analysis, one));
  const variable = analysis.variableOf(tested);
  if (variable?.declaration.kind === "param")
    return accessTests(analysis).has(tested) ? argumentsFor(analysis, variable).filter(isFlagOrLookup) : [];
  const alternatives = alternativesOf(analysis, tested);
  const hasBool = alternatives.some((one) => isOnly(analysis.kindsOf(one), BOOL));
  const isLength = (one: Expr) => analysis.asCallOf(one, "len") && (hasBool || accessTests(analysis).has(tested));
  const lengths = alternatives
    .filter(isCall)
    .map((one) => definitionOf(analysis, one))
    .filter(isLength);
  return [...lengths, ...alternatives.filter((one) => hasBool && isFlagOrCount(definitionOf(analysis, one)))];
}

/**
 * Whether access depends on this value being true, and it would mean "no" if it held nothing. That is so of a flag, and of
 * a lookup that is made only to be tested. A row in a variable may have its columns tested next.
 */
export function grantsAccess(analysis: ProgramAnalysis, tested: Expr): boolean {
  const source = definitionOf(analysis, tested);
  if (accessTests(analysis).get(tested) !== true || isComparedNearby(analysis, tested)) return false;
  const [column, ...others] = statementAt(analysis, source, "db.one")?.results ?? [];
  const selectsFlag = column && others.length === 0 && namesFlagOrCount(column.words.at(-1) ?? "");
  if (selectsFlag || builtinCalledBy(analysis, source)?.result.startsWith("list")) return isCall(withoutTry(tested));
  return isFlag(source) || testedElsewhere(analysis, tested).some((one) => isFlagOrCount(definitionOf(analysis, one)));
}
