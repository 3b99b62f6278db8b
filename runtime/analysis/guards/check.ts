import type { Expr, Node } from "../../syntax/ast.ts";
import type { Checker } from "../check/checker.ts";
import { branchesOf, earlyExits, findOwn } from "../program/exits.ts";
import { BOOL, ERROR, isOnly, NULL } from "../program/kinds.ts";
import { middlewareOpen, serverFnOutOfReach, serverFnUnguarded } from "./catalogue.ts";
import { lastDecisionOf, middlewareFunctions } from "./middleware.ts";
import { accessToServerFns, type Page } from "./server-fns.ts";
import { Strangers } from "./strangers.ts";

export function checkServerFns({ analysis, report }: Checker): void {
  const stepsOf = ({ route, steps }: Page) => route.groups.flatMap(({ middleware }) => middleware).slice(0, steps);
  for (const [fn, { pages, isOnErrorPage, unprotected, tools, unprotectedTools }] of accessToServerFns(analysis)) {
    const isAdmitted = (page: Page) =>
      pages.some((other) => stepsOf(other).every((step) => stepsOf(page).includes(step)));
    const page = isOnErrorPage ? undefined : unprotected.find((one) => !isAdmitted(one));
    const problem = pages.length === 0 ? serverFnUnguarded : serverFnOutOfReach;
    if (page) report(problem(fn.nameAt, `${fn.name}`, `${page.route.route.method} ${page.route.path}`));
    const [tool] = tools.length === 0 ? unprotectedTools : [];
    if (tool) report(serverFnUnguarded(fn.nameAt, `${fn.name}`, `${tool.name}`, true));
  }
}

/** In `if session().user != null { is_admin() }`, the missing `else` lets in exactly those who never signed in. */
export function checkMiddleware({ analysis, report }: Checker): void {
  // A literal or a negation turns particular people away, as `!is_banned()` does, which leaves the rest free.
  const admitsSome = (result: Expr | null) => {
    if (!result || result.kind === "bool" || result.kind === "unary") return false;
    const kinds = analysis.kindsOf(result);
    return result.kind === "field" || ((kinds & BOOL) !== 0 && isOnly(kinds, BOOL | NULL | ERROR));
  };
  let strangers: Strangers | undefined;
  for (const fn of middlewareFunctions(analysis)) {
    const last = lastDecisionOf(fn);
    if (last?.kind !== "if" || last.whenFalse) continue;
    const returned = earlyExits(last.whenTrue).flatMap((exit) =>
      exit.kind === "return" ? branchesOf(exit.value) : [],
    );
    if (![...returned, ...branchesOf(last.whenTrue)].some(admitsSome)) continue;
    // A test of the request, such as of its method, picks the requests to judge on purpose.
    const isParameter = (node: Node) => node.kind === "name" && analysis.variableOf(node)?.declaration.kind === "param";
    if (findOwn(last.condition, isParameter).length > 0) continue;
    strangers ??= new Strangers(analysis);
    if (strangers.outcomeOf(last.condition) === false)
      report(middlewareOpen(last.condition.at, fn.name === null ? "this middleware" : `\`${fn.name}\``));
  }
}
