// Finds the tests on which a refusal depends, through negations, constants and the program's own helpers.

import { isIntrinsic } from "../../builtins/intrinsics.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import { walk } from "../../syntax/walk.ts";
import { definitionOf, entryOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { branchesOf, findOwn, isExpression, resultsOf } from "../program/exits.ts";
import { builtinCalledBy, withoutTry } from "./lookups.ts";
import { middlewareFunctions, toolGuards } from "./middleware.ts";
import { argumentsFor } from "./strangers.ts";

/** Whether a branch ends in an error, or in an answer with a status of 400 or more, or leaves with a redirect. */
export function refuses(analysis: ProgramAnalysis, node: Expr | null, isReturned = false): boolean {
  if (node?.kind === "block") {
    const last = node.body.at(-1);
    return !!last && isExpression(last) && refuses(analysis, last, isReturned) && !signsIn(analysis, node);
  }
  if (node?.kind === "reply") return node.status >= 400;
  if (node?.kind === "return") return refuses(analysis, node.value, true);
  if (!node || !isCall(node)) return false;
  const { callee, args } = analysis.callOf(node);
  if (callee.kind !== "builtin") return false;
  if (isIntrinsic(callee, "err")) return true;
  if (callee.builtin.result !== "response") return false;
  return args[0]?.kind === "int" ? args[0].value >= 400n : isReturned && isIntrinsic(callee, "redirect", "respond");
}

/** Whether one of a block's own statements puts a `user` in the session. */
function signsIn(analysis: ProgramAnalysis, block: Expr | null): boolean {
  return (block?.kind === "block" ? block.body.filter(isExpression) : []).some((statement) => {
    const [values] = analysis.asCallOf(withoutTry(statement), "set_session")?.args ?? [];
    return ((values && entryOf(values, "user")?.kind) ?? "null") !== "null";
  });
}

/** A redirect is also what a success gives, so beside a refusal with a status it is the way in. */
const endsInRedirect = (analysis: ProgramAnalysis, branch: Expr | null): boolean => {
  const last = branch?.kind === "block" ? branch.body.at(-1) : branch;
  return last?.kind === "return" && !!last.value && analysis.asCallOf(last.value, "redirect") !== null;
};

/** The status with which a node answers, or 0. A response with no written status is taken for a redirect. */
export function statusOf(analysis: ProgramAnalysis, node: Node): number {
  if (node.kind === "reply") return node.status;
  const first = builtinCalledBy(analysis, node)?.result === "response" ? analysis.asCall(node)?.args[0] : null;
  return first?.kind === "int" ? Number(first.value) : first ? 303 : 0;
}

/** Whether a branch ends by refusing with one of these statuses. */
export function refusesWith(analysis: ProgramAnalysis, branch: Expr | null, statuses: readonly number[]): boolean {
  const hasStatus = (node: Node) => statuses.includes(statusOf(analysis, node));
  return refuses(analysis, branch) && findOwn(branch as Expr, hasStatus).length > 0;
}

/** The tests of the program's guards, each with the outcome that lets someone in. */
export const guardTests = oncePerProgram((analysis) => testsRefusingWith(analysis, "any status"));

export const DENIALS = [303, 401, 403];

/** The tests that decide who may enter, and not whether their input is right. */
export const accessTests = oncePerProgram((analysis) => testsRefusingWith(analysis, DENIALS));

export function testsRefusingWith(
  analysis: ProgramAnalysis,
  statuses: readonly number[] | "any status",
): ReadonlyMap<Expr, boolean> {
  const isGeneral = statuses === "any status";
  const isRefusal = (branch: Expr | null) =>
    isGeneral ? refuses(analysis, branch) : refusesWith(analysis, branch, statuses);
  const found = new Map<Expr, boolean>();
  /** For each helper, how many of its calls are guards' tests that admit on `true`, and how many on `false`. */
  const guardingCalls = new Map<FunctionNode, [onFalse: number, onTrue: number]>();
  const admitsWhen = (written: Expr | null, outcome: boolean): void => {
    const test = written && definitionOf(analysis, written);
    if (!test) return;
    const isKnown = found.has(test);
    // A helper's result may lead to one status at one call and not at another, so the call is noted too.
    if (!isGeneral) found.set(written, outcome);
    if (isKnown) return;
    found.set(test, outcome);
    const callee = analysis.asCall(test)?.callee;
    const variable = analysis.variableOf(test);
    // `ensure(ok)` hands its argument's test on. A helper that answers 500 is more likely to be testing for an error.
    const handsOn = variable && (!isGeneral || accessTests(analysis).has(test));
    if (handsOn) for (const argument of argumentsFor(analysis, variable)) admitsWhen(argument, outcome);
    else if (test.kind === "unary") admitsWhen(test.operand, !outcome);
    else if (test.kind === "logical") for (const side of [test.left, test.right]) admitsWhen(side, outcome);
    else if (callee?.kind === "function" && !callee.fn.server) {
      // A helper that also chooses what a page shows must not fail there, so it counts only if guards are its sole users.
      const counts = getOrAdd(guardingCalls, callee.fn, (): [number, number] => [0, 0]);
      if (++counts[Number(outcome)] === analysis.graph.edgesTo(callee.fn).length) admitsOnResult(callee.fn, outcome);
    }
  };
  /** A helper decides by what it gives, and by the tests on which it gives `true` or `false` early. */
  const admitsOnResult = (fn: FunctionNode, outcome: boolean): void => {
    for (const result of resultsOf(fn)) admitsWhen(result, outcome);
    for (const { condition, whenTrue } of findOwn(fn.body, (node) => node.kind === "if")) {
      const last = whenTrue.kind === "block" ? whenTrue.body.at(-1) : whenTrue;
      const given = last?.kind === "return" ? last.value : last;
      if (given?.kind === "bool") admitsWhen(condition, given.value === outcome);
    }
  };
  for (const fn of [...middlewareFunctions(analysis), ...toolGuards(analysis)]) admitsOnResult(fn, true);
  for (const file of analysis.names.files) {
    walk(file, (node) => {
      if (node.kind === "recordField" && isGeneral) {
        const tests = node.constraints.map((limits) => entryOf(limits, "test"));
        for (const test of tests) if (test?.kind === "function") admitsOnResult(test, true);
      } else if (node.kind === "if" || node.kind === "ternary") {
        const [onTrue, onFalse] = [node.whenTrue, node.whenFalse].map((branch) => isRefusal(branch));
        const [toPage, elseToPage] = [node.whenTrue, node.whenFalse].map((branch) => endsInRedirect(analysis, branch));
        if (signsIn(analysis, node.whenTrue)) admitsWhen(node.condition, true);
        else if (onTrue !== onFalse) admitsWhen(node.condition, onFalse);
        else if (onTrue && toPage !== elseToPage) admitsWhen(node.condition, toPage);
      } else if (node.kind === "block" && isRefusal(node)) {
        // In `if code == doc.code { return doc }; reply 403`, the `if` is the only way in.
        const exits = node.body
          .filter((one) => one.kind === "if")
          .filter(({ whenTrue }) => branchesOf(whenTrue).length === 0);
        const waysIn = exits.filter(({ whenTrue }) => !isRefusal(whenTrue));
        const isLastWay = waysIn.length === 0 && !endsInRedirect(analysis, node);
        const redirecting = isLastWay
          ? exits.slice(-1).filter(({ whenTrue }) => endsInRedirect(analysis, whenTrue))
          : [];
        for (const { condition } of [...waysIn, ...redirecting]) admitsWhen(condition, true);
      } else if (node.kind === "logical" && node.operator !== "??" && isRefusal(node.right)) {
        admitsWhen(node.left, node.operator === "||");
      }
    });
  }
  return found;
}
