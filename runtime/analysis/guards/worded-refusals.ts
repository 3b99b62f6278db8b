// A guard that says no in words says yes, since a text, a number and a map are all true:
//
//   fn staff(_) { if !is_staff() { return "forbidden" } }
//   code: str where { test: (code) => is_known(code) ? true : "no such code" }

import type { Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import { walk } from "../../syntax/walk.ts";
import { VERDICT_FIELDS } from "../../values/verdicts.ts";
import type { Checker } from "../check/checker.ts";
import { isFunction } from "../graph/graph.ts";
import { entryOf, targetOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { branchesOf, resultsOf } from "../program/exits.ts";
import { ERROR, HTML, isOnly, RESPONSE } from "../program/kinds.ts";
import { conditionNumber, guardIneffective, refusalAdmits } from "./catalogue.ts";
import { middlewareFunctions } from "./middleware.ts";

/** A map such as `{ ok: false }`, which middleware takes for a refusal as it runs. */
const hasFalseVerdict = (node: Expr) =>
  VERDICT_FIELDS.map((name) => entryOf(node, name)).some((value) => value?.kind === "bool" && !value.value);

/** A map that reports a failure, as `{ error: "sold out" }`, `{ success: false }` and `{ status: "error" }` do. */
export function reportsFailure(node: Expr | null): boolean {
  if (node?.kind !== "map") return false;
  const status = entryOf(node, "status");
  return (
    (entryOf(node, "error")?.kind ?? "null") !== "null" ||
    hasFalseVerdict(node) ||
    (status?.kind === "string" && /^(?:error|fail(?:ed|ure)?)$/.test(status.value))
  );
}

const SOUNDS_SORRY = /\b(?:sold.?out|sorry|insufficient|not.enough|too.many)\b|[/?=](?:full|error)\b/i;
const OPENS_WITH_NO =
  /^(?:could ?n[o']t|can(?:not|'t)|failed|error|invalid|not enough|insufficient|out of stock|forbidden|duplicate)\b/i;
const SOUNDS_FINE =
  /^(?:ok|done|saved|partial|pending|queued|recorded|reported|ignored|skipped|created|updated|received)$/i;

export const soundsSorry = ({ names }: ProgramAnalysis, node: Expr): boolean =>
  SOUNDS_SORRY.test(names.textAt(node.at));

export const soundsFine = (node: Expr): boolean => node.kind === "string" && SOUNDS_FINE.test(node.value);

/** Of a text or a map's `status`. Only the opening counts, since "saved 3, and 1 failed" reports work that is meant to stay. */
export function opensWithNo(node: Expr): boolean {
  const text = entryOf(node, "status") ?? node;
  return OPENS_WITH_NO.test(text.kind === "string" ? text.value : text.kind === "template" ? text.texts[0] : "");
}

const isErrorStatus = (node: Node | null): boolean => node?.kind === "int" && node.value >= 400n && node.value < 600n;

/** As other frameworks write a response: `[401, "bad key"]` or `{ status: 401, body: "bad key" }`. */
const holdsErrorStatus = (node: Expr | null): boolean =>
  node?.kind === "list"
    ? node.items.length === 2 && node.items.filter(isErrorStatus).length === 1
    : !!node && isErrorStatus(entryOf(node, "status"));

/** As in `[false, "admins only"]`. */
const isPairWithNo = (node: Expr | null): boolean =>
  node?.kind === "list" &&
  node.items.length === 2 &&
  node.items[0].kind === "bool" &&
  !node.items[0].value &&
  isWording(node.items[1] as Expr);

export const isWording = (node: Expr | null): node is Expr =>
  holdsErrorStatus(node) ||
  isPairWithNo(node) ||
  (node?.kind === "string" && node.value !== "") ||
  (node?.kind === "template" && !node.tag) ||
  (node?.kind === "int" && node.value >= 400n) ||
  reportsFailure(node);

/** What a function may give, and what the helpers give whose result it passes on. */
export function outcomesOf(
  analysis: ProgramAnalysis,
  fn: FunctionNode,
  seen = new Set<FunctionNode>(),
): (Expr | null)[] {
  if (seen.has(fn)) return [];
  seen.add(fn);
  const expand = (result: Expr | null): (Expr | null)[] => {
    if (result?.kind === "logical")
      return (result.operator === "&&" ? [result.right] : [result.left, result.right])
        .flatMap(branchesOf)
        .flatMap(expand);
    const callee = result && isCall(result) ? analysis.callOf(result).callee : null;
    return callee?.kind === "function" ? outcomesOf(analysis, callee.fn, seen) : [result];
  };
  return resultsOf(fn).flatMap(expand);
}

export function checkWordedRefusals({ analysis, report }: Checker): void {
  /** Words are a refusal only beside another outcome. Where all the others refuse, as in `ok ? "fine" : false`, they are the yes. */
  const check = (guard: FunctionNode, nothingPasses: boolean, instead: string) => {
    const outcomes = outcomesOf(analysis, guard);
    const refuses = (outcome: Expr | null) => {
      if (outcome === null || outcome.kind === "null") return !nothingPasses;
      if (outcome.kind === "bool") return !outcome.value;
      const callee = isCall(outcome) ? analysis.callOf(outcome).callee : null;
      if (callee?.kind === "builtin" && callee.builtin.result === "response") return true;
      return isOnly(analysis.kindsOf(outcome), ERROR | RESPONSE | HTML);
    };
    const passing = outcomes.filter((outcome) => !refuses(outcome));
    const isOnlyWords = (outcome: Expr | null) => isWording(outcome) && !hasFalseVerdict(outcome);
    const wording = passing.length > 1 ? passing.find(isOnlyWords) : undefined;
    if (wording) report(refusalAdmits(wording.at, instead));
    const [only] = outcomes.length === 1 ? outcomes : [];
    // Middleware refuses on 0 as it runs, and so may give a count.
    if (only && !nothingPasses && analysis.asCallOf(only, "len")) report(conditionNumber(only.at, "a length"));
    if (only?.kind === "function" && nothingPasses)
      report(
        guardIneffective(
          only.at,
          "this middleware gives a function, which is never called",
          "take the request as the first parameter, and give the answer itself",
        ),
      );
  };
  const checkValue = (value: Expr | null | undefined, instead: string) => {
    const target = value ? targetOf(analysis, value) : null;
    if (isFunction(target)) check(target, false, instead);
  };
  for (const fn of middlewareFunctions(analysis)) check(fn, true, "write `reply 403 ...`, or give `false`");
  for (const file of analysis.names.files) {
    walk(file, (node) => {
      if (node.kind === "recordField")
        for (const constraint of node.constraints)
          checkValue(entryOf(constraint, "test"), 'give `err("...")` or `false`');
      else checkValue(analysis.asCallOf(node, "mcp_guard")?.args[0], "give `false`");
    });
  }
}
