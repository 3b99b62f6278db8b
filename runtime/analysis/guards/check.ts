import type { Arm, Expr, FunctionNode, Node, Stmt } from "../../syntax/ast.ts";
import type { Checker } from "../check/checker.ts";
import { statementAt } from "../database/clauses.ts";
import { definitionOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { branchesOf, findOwn, resultsIn, resultsOf } from "../program/exits.ts";
import { BOOL, ERROR, isOnly, NULL } from "../program/kinds.ts";
import {
  middlewareOpen,
  refusalAdmits,
  serverFnOnlyHidden,
  serverFnOutOfReach,
  serverFnUnconfined,
  serverFnUnguarded,
} from "./catalogue.ts";
import { refuses } from "./guard-tests.ts";
import { asksWhoItIs, builtinCalledBy, onlyLooks, usesDatabase } from "./lookups.ts";
import { answersYesOrNothing, givesNothing, lastDecisionOf, looksUp, middlewareFunctions } from "./middleware.ts";
import { untiedArgument } from "./path-parameters.ts";
import { asksForRole } from "./roles.ts";
import { accessToServerFns, type Page } from "./server-fns.ts";
import { strangersOf } from "./strangers.ts";

export function checkServerFns({ analysis, report }: Checker): void {
  const stepsOf = ({ route, steps }: Page) => route.groups.flatMap(({ middleware }) => middleware).slice(0, steps);
  for (const [fn, access] of accessToServerFns(analysis)) {
    const { pages, isOnErrorPage, unprotected, tools, unprotectedTools, looksAtCaller } = access;
    const guarded = looksAtCaller || !usesDatabase(analysis, fn) ? [] : pages.filter(({ steps }) => steps > 0);
    const [untied] = guarded.flatMap(({ route }) => untiedArgument(analysis, route, fn) ?? []);
    if (untied) report(serverFnUnconfined(fn.nameAt, `${fn.name}`, untied.argument, untied.parameter));
    const isAdmitted = (page: Page) =>
      pages.some((other) => stepsOf(other).every((step) => stepsOf(page).includes(step)));
    const page = isOnErrorPage ? undefined : unprotected.find((one) => !isAdmitted(one));
    const problem = pages.length === 0 ? serverFnUnguarded : serverFnOutOfReach;
    if (page && access.isOnlyHidden) report(serverFnOnlyHidden(fn.nameAt, `${fn.name}`));
    else if (page) report(problem(fn.nameAt, `${fn.name}`, `${page.route.route.method} ${page.route.path}`));
    const [tool] = tools.length === 0 ? unprotectedTools : [];
    if (tool) report(serverFnUnguarded(fn.nameAt, `${fn.name}`, `${tool.name}`, true));
  }
}

/** A literal or a negation turns particular people away, as `!is_banned()` does, which leaves the rest free. */
function admitsSome(analysis: ProgramAnalysis, result: Expr | null): boolean {
  if (!result || result.kind === "bool" || result.kind === "unary") return false;
  const kinds = analysis.kindsOf(result);
  return result.kind === "field" || ((kinds & BOOL) !== 0 && isOnly(kinds, BOOL | NULL | ERROR));
}

/** A test of the request, such as of its method, picks the requests to judge on purpose. */
function testsRequest(analysis: ProgramAnalysis, test: Expr): boolean {
  const isParameter = (node: Node) => node.kind === "name" && analysis.variableOf(node)?.declaration.kind === "param";
  return findOwn(test, isParameter).length > 0;
}

const nameOf = ({ name }: FunctionNode) => (name === null ? "this middleware" : `\`${name}\``);

/** The test with which a function ends, and the branches that are taken when it is false and when it is true. */
function lastChoiceOf(fn: FunctionNode): { test: Expr; ifFalse: Expr | null; ifTrue: (Expr | null)[] } | null {
  const last = lastDecisionOf(fn);
  if (last?.kind === "if" || last?.kind === "ternary")
    return { test: last.condition, ifFalse: last.whenFalse, ifTrue: [last.whenTrue] };
  if (last?.kind !== "match") return null;
  const takesNull = ({ pattern }: Arm) =>
    pattern.kind === "wildcardPattern" || (pattern.kind === "literalPattern" && pattern.value.kind === "null");
  const forNull = last.arms.find(takesNull);
  const others = last.arms.filter((arm) => arm !== forNull).map(({ body }) => body);
  return forNull ? { test: last.subject, ifFalse: forNull.body, ifTrue: others } : null;
}

/** In `if session().user != null { is_admin() }`, the missing `else` lets in exactly those who never signed in. */
export function checkMiddleware({ analysis, report }: Checker): void {
  for (const fn of new Set(middlewareFunctions(analysis))) {
    const choice = lastChoiceOf(fn);
    if (!choice || testsRequest(analysis, choice.test) || answersYesOrNothing(fn)) continue;
    const outcome = strangersOf(analysis).outcomeOf(choice.test);
    if (typeof outcome !== "boolean") continue;
    const [theirs, others] = outcome ? [choice.ifTrue, [choice.ifFalse]] : [[choice.ifFalse], choice.ifTrue];
    // A branch that ends in `return` is left to `checkEarlyReturns`.
    const isEmpty = (branch: Expr | null) => branchesOf(branch).length > 0 && resultsIn(branch).every(givesNothing);
    const judges = (result: Expr | null) =>
      admitsSome(analysis, result) || (!!result && looksUp(analysis, result) && onlyLooks(analysis, fn));
    const refusesByRole = (node: Node) =>
      node.kind === "if" &&
      refuses(analysis, node.whenTrue) &&
      asksForRole(analysis, node.condition) &&
      strangersOf(analysis).outcomeOf(node.condition) === true;
    const asksForMore = (branch: Expr | null) =>
      resultsIn(branch).some(judges) || (!!branch && findOwn(branch, refusesByRole).length > 0);
    if (theirs.every(isEmpty) && others.some(asksForMore)) report(middlewareOpen(choice.test.at, nameOf(fn)));
  }
}

/** The `return` with which a branch ends, if it gives nothing. */
function emptyReturnOf(branch: Stmt | undefined): Stmt | null {
  if (branch?.kind === "block") return emptyReturnOf(branch.body.at(-1));
  return branch?.kind === "return" && (!branch.value || branch.value.kind === "null") ? branch : null;
}

/** In `if session().user == null { return }; is_admin()`, the `return` reads as a refusal and is none. */
export function checkEarlyReturns({ analysis, report }: Checker): void {
  for (const fn of new Set(middlewareFunctions(analysis))) {
    const results = resultsOf(fn);
    // A function that does nothing but give `true` or nothing would be pointless if both were a yes.
    const saysOnlyYes = () =>
      results.some((result) => result?.kind === "bool") &&
      results.every((result) => !result || result.kind === "null" || (result.kind === "bool" && result.value)) &&
      onlyLooks(analysis, fn);
    const judges = (result: Expr | null) =>
      (admitsSome(analysis, result) && !excludesSome(result)) || (!!result && givesVisitorsRow(analysis, result));
    const judgesAtEnd = branchesOf(fn.body).some(judges);
    // In `if is_staff() { return true }; log.warn("denied")`, the log's null lets the others in too.
    const logged = results.find((result) => result && builtinCalledBy(analysis, result)?.reports);
    const isYes = (result: Expr | null) => result?.kind === "bool" && result.value;
    if (
      logged &&
      results.some(isYes) &&
      results.every((one) => one === logged || isYes(one)) &&
      asksWhoItIs(analysis, fn)
    )
      report(refusalAdmits(logged.at, "give `false` after it, or write `reply 403 ...`"));
    for (const node of findOwn(fn.body, () => true)) {
      const isFallback = node.kind === "logical" && node.operator !== "&&";
      const test = node.kind === "if" ? node.condition : isFallback ? node.left : null;
      const exit = emptyReturnOf(node.kind === "if" ? node.whenTrue : isFallback ? node.right : undefined);
      if (!test || !exit || answersYesOrNothing(fn)) continue;
      const letsStrangersIn = !testsRequest(analysis, test) && strangersOf(analysis).outcomeOf(test) === !isFallback;
      // A `return` that has nothing left to skip can only be meant as a refusal.
      const skipsNothing =
        node === lastDecisionOf(fn) && node.kind === "if" && !node.whenFalse && asksForRole(analysis, test);
      if (((judgesAtEnd || skipsNothing) && letsStrangersIn) || saysOnlyYes())
        report(middlewareOpen(exit.at, nameOf(fn), true));
    }
  }
}

/** `user.status != "banned"` turns particular people away too. */
const excludesSome = (result: Expr | null): boolean => result?.kind === "binary" && result.operator === "!=";

/** As `me()` does, and a query for the visitor among the staff. */
function givesVisitorsRow(analysis: ProgramAnalysis, result: Expr): boolean {
  const query = statementAt(analysis, definitionOf(analysis, result), "db.one");
  return query?.verb === "select" && strangersOf(analysis).dependsOnVisitor(result);
}
