// Who the visitor is must come from the session on each call. These let someone else's identity take its place:
//
//   fn auth(request) { current_user = user_of(request) }      // one variable for all the requests under way
//   { owner: session().user, ...request.json }                // the body's `owner` replaces the session's
//   <Tasks owner={session().user}/>                           // the page passes `owner` on, and a caller may pass any
//   if request.cookies.role != "admin" { reply 403 }          // a visitor can send any cookie

import type { Assign, Entry, Expr, FunctionNode, Node, Spread } from "../../syntax/ast.ts";
import type { Checker, Rule } from "../check/checker.ts";
import { filterArguments, statementAt, statementsAt } from "../database/clauses.ts";
import { makersOf } from "../flow/joined-text.ts";
import type { Part } from "../flow/parts.ts";
import { literalText } from "../graph/literal-text.ts";
import { definitionOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { findOwn } from "../program/exits.ts";
import { enclosing } from "../program/parents.ts";
import { identityFromCaller, identityFromCookie, identityReplaced, identityShared } from "./catalogue.ts";
import { accessTests, guardTests } from "./guard-tests.ts";
import { builtinCalledBy, usesDatabase, withoutTry } from "./lookups.ts";
import { isOfRequest, supplierOf } from "./matches.ts";
import { middlewareFunctions } from "./middleware.ts";
import { argumentsAt } from "./path-parameters.ts";
import { accessToServerFns } from "./server-fns.ts";
import { strangersOf } from "./strangers.ts";

export const identityRule: Rule = (checker, node, { fn }) => {
  if (node.kind === "assign" && fn) checkSharedVariable(checker, node, fn);
  else if (node.kind === "map") checkSpread(checker, node);
  else for (const check of [checkCookie, checkSpreadRow]) check(checker, node);
};

const NAMES_PRIVILEGE = /^(?:user_?id|role|(?:is_?)?(?:admin|staff)|logged_?in|authenticated)$/i;

/** The values that guards test, and those by which queries choose their rows. */
const trustedValues = oncePerProgram((analysis) => {
  const tests = [...accessTests(analysis).keys()].flatMap((test) =>
    test.kind === "binary" ? [test.left, test.right] : test,
  );
  // As in `int(cookie)`. A cookie that is decrypted or verified first has more arguments beside it.
  const convertedValue = (maker: Expr) => {
    const args = builtinCalledBy(analysis, maker)?.pure ? analysis.asCall(maker)?.args : null;
    return args?.length === 1 ? args[0] : null;
  };
  const behind = (values: readonly Expr[]) => new Set<Node>(makersOf(analysis, values, convertedValue));
  return { tested: behind(tests), queried: behind(filterArguments(analysis)) };
});

function cookieReadBy(analysis: ProgramAnalysis, node: Node): string | null {
  if (node.kind === "field") return isOfRequest(analysis, node.target, "cookies") ? node.name : null;
  const isEntry = node.kind === "index" && isOfRequest(analysis, node.target, "cookies");
  const name = isEntry ? node.index : analysis.asCallOf(node, "cookie")?.args[0];
  return name ? literalText(analysis, name) : null;
}

/** Such a cookie may still fill in a form, or remember a filter. */
function checkCookie({ analysis, report }: Checker, read: Node): void {
  const name = cookieReadBy(analysis, read);
  if (name === null) return;
  const { tested, queried } = trustedValues(analysis);
  if ((NAMES_PRIVILEGE.test(name) && tested.has(read)) || (/^user(?:_?id)?$/i.test(name) && queried.has(read)))
    report(identityFromCookie(read.at, name));
}

const NAMES_VISITOR =
  /^(?:current|active|auth|logged_?in|signed_?in)|^(?:user|me|account|tenant|caller|viewer)(?:_?id)?$/i;

function checkSharedVariable(
  { analysis, report }: Checker,
  { target, operator, value }: Assign,
  fn: FunctionNode,
): void {
  const variable = analysis.variableOf(target);
  if (!variable || variable.owner || operator !== "=" || !NAMES_VISITOR.test(variable.name)) return;
  const isUpdate = findOwn(value, (node) => node.kind === "name" && analysis.variableOf(node) === variable).length > 0;
  if (!isUpdate && middlewareFunctions(analysis).includes(fn) && strangersOf(analysis).dependsOnVisitor(value))
    report(identityShared(target.at, variable.name));
}

/** Other entries before a spread are defaults, which the request is meant to replace. */
const OWNER_KEY = /^(?:id|owner|user|author|creator|account|tenant|team|org)$|_id$|_by$|Id$/;
const PRIVILEGED_KEY = /^(?:role|(?:is_)?(?:admin|approved|verified|paid))$/;

/** Whether this spreads the request's own fields, with `key` perhaps among them. */
function spreadsRequest({ analysis, typer }: Checker, { kind, value }: Entry | Spread, key: string): boolean {
  if (kind !== "spread" || typer.of(value).fields) return false;
  const beforeRemoval = (maker: Expr) => analysis.asCallOf(maker, "remove")?.args[0] ?? null;
  const makers = makersOf(analysis, [value], beforeRemoval);
  const removes = (maker: Expr) => literalText(analysis, analysis.asCallOf(maker, "remove")?.args[1] ?? maker) === key;
  const isBody = (maker: Expr) => maker.kind === "field" && supplierOf(analysis, maker) === "request";
  return makers.some(isBody) && !makers.some(removes);
}

/** The names of the placeholders that a spread may fill. */
const keysOf = (values: readonly Part[]): string[] => values.flatMap(({ path }) => path[0]?.slice(1) ?? []);

/** In `db.exec("update users ... where id = :id", { ...me(), ...request.json })`, the body may choose the row. */
function checkSpreadRow(checker: Checker, node: Node): void {
  const { analysis, report } = checker;
  const [, given] = analysis.asCallOf(node, "db.exec", "db.one", "db.query")?.args ?? [];
  const values = given && definitionOf(analysis, given);
  if (values?.kind !== "map") return;
  // A query's filter may have a default, which the request is meant to replace.
  const isWrite = statementsAt(analysis, node).some(({ written }) => written !== null);
  const choosers = statementsAt(analysis, node).flatMap(({ where }) => where.flat().flatMap(({ values }) => values));
  for (const key of keysOf(choosers)) {
    const isCheckedRow = (row: Expr) =>
      strangersOf(analysis).dependsOnVisitor(row) ||
      (isWrite && makersOf(analysis, [row]).some((maker) => analysis.asCallOf(maker, "db.one")));
    const own = values.entries.find((entry) =>
      entry.kind === "entry" ? entry.key === key && isWrite : isCheckedRow(entry.value),
    );
    if (own && values.entries.some((entry) => entry.at.start > own.at.start && spreadsRequest(checker, entry, key)))
      report(identityReplaced(own.at, key));
  }
  // With `set role = :role`, the visitor may rewrite the role in their own row.
  const stored = statementsAt(analysis, node).flatMap(({ stores }) => stores.flatMap(({ value }) => value.values));
  const [first, ...later] = values.entries;
  if (first?.kind !== "spread" || !strangersOf(analysis).dependsOnVisitor(first.value)) return;
  for (const key of keysOf(stored).filter((one) => PRIVILEGED_KEY.test(one)))
    if (later.some((entry) => spreadsRequest(checker, entry, key))) report(identityReplaced(first.at, key));
}

/** A parameter in the path of a group that has middleware, which may have admitted the visitor for just that value. */
function isGuardedParameter(analysis: ProgramAnalysis, value: Expr): boolean {
  const declaration = analysis.variableOf(value)?.declaration;
  if (declaration?.kind !== "pathParam" || enclosing(analysis, declaration, "route")) return false;
  const group = enclosing(analysis, declaration, "group");
  return group?.kind === "group" && group.middleware.length > 0;
}

function checkSpread(checker: Checker, { entries }: Expr & { kind: "map" }): void {
  const { analysis, report } = checker;
  const spreads = entries.filter(({ kind }) => kind === "spread");
  for (const entry of spreads.length > 0 ? entries : []) {
    if (entry.kind !== "entry") continue;
    const { key, value, at } = entry;
    const isIdentity =
      PRIVILEGED_KEY.test(key) ||
      (OWNER_KEY.test(key) && (strangersOf(analysis).dependsOnVisitor(value) || isGuardedParameter(analysis, value)));
    if (isIdentity && spreads.some((spread) => spread.at.start > at.start && spreadsRequest(checker, spread, key)))
      report(identityReplaced(at, key));
  }
}

/** Whether the value is who the visitor is: the session, their row, or a field of either that names them or their role. */
function isIdentity(analysis: ProgramAnalysis, node: Expr, parameter: string): boolean {
  const value = withoutTry(node);
  if (!strangersOf(analysis).dependsOnVisitor(value)) return false;
  if (analysis.asCallOf(value, "session") || isOwnRow(analysis, value)) return true;
  if (analysis.asCallOf(value, "db.one")) return NAMES_VISITOR.test(parameter);
  const isOfVisitor = (entry: Entry | Spread) =>
    makersOf(analysis, [entry.value]).some((maker) => maker.kind === "field" && isIdentity(analysis, maker, parameter));
  if (value.kind === "map") return value.entries.some(isOfVisitor);
  if (value.kind !== "field" || !/^(?:user|user_id|id|email|role|admin|is_admin)$/.test(value.name)) return false;
  return makersOf(analysis, [value.target]).every(
    (row) => isOwnRow(analysis, row) || analysis.asCallOf(row, "session"),
  );
}

/** As `db.one("select * from users where id = ?", session().user)` is. */
function isOwnRow(analysis: ProgramAnalysis, node: Expr): boolean {
  const [table] = statementAt(analysis, withoutTry(node), "db.one")?.tables ?? [];
  const isOfPeople = ["users", "accounts", "members", "people"].includes(table);
  return isOfPeople && supplierOf(analysis, node) === "visitor";
}

export function checkIdentityArguments({ analysis, report }: Checker): void {
  for (const [fn, { pages, looksAtCaller }] of accessToServerFns(analysis)) {
    if (pages.length === 0 || !usesDatabase(analysis, fn)) continue;
    const parameter = fn.params.find((param, index) => {
      const makers = makersOf(analysis, argumentsAt(analysis, fn, index));
      if (makers.length === 0) return false;
      // As in `wipe(is_owner)`, where `wipe` refuses unless it is given `true`.
      const isPermission = analysis.names.bindingOf(param).references.some((use) => guardTests(analysis).get(use));
      if (isPermission && /^(?:is|can|may)_|^(?:admin|staff|owner|allowed)$/.test(param.name))
        return makers.every((maker) => strangersOf(analysis).dependsOnVisitor(maker));
      return !looksAtCaller && makers.every((maker) => isIdentity(analysis, maker, param.name));
    });
    if (parameter) report(identityFromCaller(parameter.at, `${fn.name}`, parameter.name));
  }
}
