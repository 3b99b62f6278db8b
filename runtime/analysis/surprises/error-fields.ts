// A field that is read from what may be an error value.

import { parameterAt } from "../../builtins/declare.ts";
import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Expr, Field, FunctionNode, Index, Node } from "../../syntax/ast.ts";
import { someNode } from "../../syntax/walk.ts";
import type { Checker } from "../check/checker.ts";
import { fixedValue } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { earlyExits, resultsOf } from "../program/exits.ts";
import * as problems from "./catalogue.ts";

const readsError = (field: string) => field === "error" || field === "message";

/**
 * Only an error that the program makes or that bad input causes counts. Nearly any call may pass on a fault of the database
 * or the network, and `?` would do no more about that than the failure does.
 */
function mayGiveError(analysis: ProgramAnalysis, node: Expr | null, seen = new Set<FunctionNode>()): boolean {
  if (node?.kind === "logical") return mayGiveError(analysis, node.right, seen);
  if (!node || !isCall(node)) return false;
  const { callee, args } = analysis.callOf(node);
  if (callee.kind === "builtin") {
    const { result, effects } = callee.builtin;
    const readsText = /^(str|bytes)\b/.test(parameterAt(callee.builtin, 0)?.type ?? "") && args[0]?.kind !== "string";
    return isIntrinsic(callee, "err") || (readsText && !effects && result.includes("error("));
  }
  if (callee.kind !== "function" || seen.has(callee.fn)) return false;
  const { fn } = callee;
  seen.add(fn);
  const passedOn = earlyExits(fn.body).flatMap((exit) => (exit.kind === "try" ? exit.value : []));
  return fn.error !== null || [...resultsOf(fn), ...passedOn].some((one) => mayGiveError(analysis, one, seen));
}

/** Whether all that is ever done with the variable is to read its fields, so that nothing can have tested it. */
function isNeverTested(analysis: ProgramAnalysis, variable: Expr): boolean {
  const binding = analysis.variableOf(variable);
  const mayTest = (node: Node, parent: Node | null) =>
    node.kind === "name" &&
    analysis.bindingOf(node) === binding &&
    (parent?.kind !== "field" || readsError(parent.name));
  const scopes: readonly Node[] = binding?.owner ? [binding.owner] : analysis.names.files;
  return !scopes.some((scope) => someNode(scope, mayTest));
}

export function checkFieldOfError({ analysis, report }: Checker, node: Field | Index): void {
  const key = node.kind === "index" && node.index.kind === "string" ? node.index : null;
  const [name, at] = node.kind === "field" ? [node.name, node.nameAt] : [key?.value, key?.at];
  if (name === undefined || !at || readsError(name)) return;
  const held = fixedValue(analysis, node.target);
  const value = held ?? node.target;
  if (!isCall(value) || !mayGiveError(analysis, value) || (held && !isNeverTested(analysis, node.target))) return;
  report(problems.fieldOfError(at, analysis.callOf(value).name, name));
}
