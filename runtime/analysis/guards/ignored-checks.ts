// Code that reads as a guard and stops no one, because nothing acts on its answer:
//
//   if session().user == null { redirect("/login") }     // with more statements after it
//   let user = session().user ?? redirect("/login")      // `user` is the response, and the route goes on
//   rate_limit(key, 5, "1h")                             // nothing reads whether the call was allowed
//   is_admin()                                           // nor the answer of the program's own check

import { type Builtin, parametersOf } from "../../builtins/declare.ts";
import type { Block, Expr, FunctionNode, If, Let, Node, Pattern } from "../../syntax/ast.ts";
import { isWithin } from "../../syntax/walk.ts";
import type { Checker, Rule } from "../check/checker.ts";
import { builtinOf, isFunction } from "../graph/graph.ts";
import { definitionOf, entryOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import { branchesOf, findOwn, resultsOf } from "../program/exits.ts";
import { HTML, isOnly, RESPONSE } from "../program/kinds.ts";
import { enclosing, parentsOf } from "../program/parents.ts";
import * as problems from "./catalogue.ts";
import { checkCollectedErrors } from "./collected-errors.ts";
import { checkOwnedWrites } from "./conditional-updates.ts";
import { guardTests, refuses } from "./guard-tests.ts";
import { checkHalfCommits } from "./half-commits.ts";
import {
  asksWhoItIs,
  builtinCalledBy,
  droppedValues,
  helperBehind,
  questionAskedBy,
  refusesWithError,
  transactionAround,
  transactionWorkOf,
  withoutTry,
} from "./lookups.ts";
import { isWording, outcomesOf, reportsFailure } from "./worded-refusals.ts";

export const ignoredCheckRule: Rule = (checker, node) => {
  checkHalfCommits(checker, node);
  checkCollectedErrors(checker, node);
  if (node.kind !== "block") return;
  checkOwnedWrites(checker, node);
  for (const statement of node.body.slice(0, -1)) {
    if (statement.kind === "let") for (const check of [checkFallback, checkKept]) check(checker, statement, node);
    for (const value of droppedValues(statement)) checkDropped(checker, value);
  }
};

const isValidation = (analysis: ProgramAnalysis, node: Expr) => analysis.asCallOf(node, "validate") !== null;

function checkDropped(checker: Checker, value: Expr): void {
  const { analysis, report } = checker;
  const builtin = builtinCalledBy(analysis, value);
  const question = questionAskedBy(checker, withoutTry(value));
  // A refusal in words is a true value, so `if !check() { ... }` would turn the guard round.
  const remedy = question && resultsOf(question).some(isWording) ? "reply" : "test";
  const refusal = refusalInCallback(analysis, withoutTry(value));
  const refuser = refuserByPage(analysis, withoutTry(value));
  if (refusal) report(problems.refusalInCallback(refusal.at, `${builtinCalledBy(analysis, withoutTry(value))?.name}`));
  else if (mayRefuseByMap(analysis, withoutTry(value)))
    report(problems.verdictDropped(value.at, "db.transaction", "err"));
  else if (refuser) report(problems.verdictDropped(value.at, `${refuser.name}`, "reply"));
  else if (question) report(problems.verdictDropped(value.at, `${question.name}`, remedy));
  else if (builtin?.result === "response") report(problems.responseUnsent(value.at, builtin.name));
  else if (isValidation(analysis, withoutTry(value))) report(problems.validationIgnored(value.at));
  // Only checks that give a bool are reported: `?` does nothing to `false`, while a dropped error value fails by
  // itself.
  else if (builtinCalledBy(analysis, withoutTry(value))?.result === "bool") checkVerdict(checker, withoutTry(value));
  else if (builtin?.pure && builtin.result.match(/^(list|map)/) && !builtin.waits) checkLostChange(checker, value);
}

/** Whether it is a transaction whose function may give a map such as `{ error: "sold out" }`. */
function mayRefuseByMap(analysis: ProgramAnalysis, call: Expr): boolean {
  const fn = transactionWorkOf(analysis, call);
  return fn !== null && outcomesOf(analysis, fn).some(reportsFailure);
}

/** The helper that a call runs, if it returns markup early or else gives nothing, as `if !signed_in() { return <p>Sign in</p> }` does. */
function refuserByPage(analysis: ProgramAnalysis, call: Expr): FunctionNode | null {
  const fn = isCall(call) ? helperBehind(analysis, call) : null;
  if (!fn || fn.server) return null;
  const outcomes = outcomesOf(analysis, fn);
  const pages = outcomes.filter(
    (one) => one && isOnly(analysis.kindsOf(one), HTML) && parentsOf(analysis).get(one)?.kind === "return",
  );
  const passes = outcomes.filter((one) => !one || one.kind === "null" || (one.kind === "bool" && one.value));
  return pages.length > 0 && passes.length > 0 ? fn : null;
}

/** In `map(items, (item) => { if ... { return respond(422) } ... })`, the `return` ends only that one call. */
function refusalInCallback(analysis: ProgramAnalysis, call: Expr): Expr | undefined {
  if (builtinCalledBy(analysis, call)?.resultHolds !== "callback-results") return undefined;
  const callbacks = analysis.graph.edgesAt(call).flatMap(({ to, argument }) => (argument && isFunction(to) ? to : []));
  const isRefusal = (result: Expr) =>
    builtinCalledBy(analysis, result)?.result === "response"
      ? refuses(analysis, result, true)
      : reportsFailure(result) || (result.kind === "bool" && !result.value && transactionAround(analysis, call));
  return callbacks
    .flatMap(resultsOf)
    .filter((result) => result !== null)
    .find(isRefusal);
}

/** After `push(errors, "too many")`, `errors` is still empty, so `if len(errors) > 0 { reply 422 }` refuses nothing. */
function checkLostChange({ analysis, report }: Checker, call: Expr): void {
  const { name, args } = analysis.callOf(call as CallShape["node"]);
  const variable = args[0] && analysis.variableOf(args[0]);
  const isGuarded = (use: Node) => [...guardTests(analysis).keys()].some((test) => isWithin(use, test));
  const hidesField = analysis.asCallOf(call, "remove") !== null && args[1]?.kind === "string";
  if (variable && (hidesField || variable.references.some(isGuarded))) {
    const reason = `\`${name}\` does not change \`${variable.name}\`, which ${hidesField ? "keeps that field" : "a guard tests"}`;
    report(problems.guardIneffective(call.at, reason, `write \`${variable.name} = ${name}(${variable.name}, ...)\``));
  }
}

/** In `if !is_admin() { let allowed = false }; if !allowed { reply 403 }`, the `let` was meant as an assignment. */
export function hidesGuarded({ analysis }: Checker, statement: Let, name: string): boolean {
  const fn = enclosing(analysis, statement, "function");
  const isRefusal = (node: Node) =>
    node.kind === "if" &&
    node.at.start > statement.at.start &&
    guardTests(analysis).has(definitionOf(analysis, node.condition));
  const isOuter = (node: Node) =>
    node.kind === "name" &&
    node.name === name &&
    (analysis.variableOf(node)?.declaration.at.start ?? Infinity) < statement.at.start;
  return (
    fn?.kind === "function" &&
    (findOwn(fn.body, isRefusal) as If[]).some(({ condition }) => findOwn(condition, isOuter).length > 0)
  );
}

function checkVerdict({ analysis, report }: Checker, value: Expr): void {
  const builtin = builtinCalledBy(analysis, value);
  if (!builtin?.givesVerdict || !isCall(value) || isEnforced(analysis, builtin, analysis.callOf(value).args)) return;
  const mayReply = parametersOf(builtin).some(({ options }) => options?.reply);
  report(problems.verdictDropped(value.at, builtin.name, mayReply ? "option" : "test"));
}

/** `let ok = crypto.verify_password(...)` guards nothing unless `ok` is read. */
function checkKept(checker: Checker, statement: Let, block: Block): void {
  const { pattern, value } = statement;
  const { analysis, report } = checker;
  if (isValidation(analysis, withoutTry(value))) {
    checkErrorCount(checker, statement);
    if (!asksWhetherValid(analysis, pattern)) report(problems.validationIgnored(value.at));
  } else if (pattern.kind === "namePattern" && !pattern.name.startsWith("_")) {
    if (analysis.names.bindingOf(pattern).references.length > 0) return;
    const helper = isCall(value) ? helperBehind(analysis, value) : null;
    if (
      helper &&
      refusesWithError(analysis, helper) &&
      (asksWhoItIs(analysis, helper) || transactionAround(analysis, block))
    )
      report(problems.verdictDropped(value.at, `${helper.name}`, "test"));
    else checkVerdict(checker, value);
  }
}

/** `errors` is a map by the record's fields, so `errors.length` is null however many there are. */
function checkErrorCount({ analysis, typer, report }: Checker, { pattern, value }: Let): void {
  const entry = pattern.kind === "mapPattern" && pattern.entries.find(({ name, binds }) => binds && name === "errors");
  const fields = typer.of(value).fields?.get("value")?.().fields;
  for (const use of entry ? analysis.names.bindingOf(entry).references : []) {
    const read = parentsOf(analysis).get(use);
    if (read?.kind === "field" && read.name === "length" && !fields?.has("length"))
      report(problems.guardIneffective(read.at, "`errors` is a map, and has no `length`", "write `len(errors) > 0`"));
  }
}

/** Reading `value.email` does not ask, since a field of null is null. Nor does `is_err`. Any other use of the result may. */
function asksWhetherValid(analysis: ProgramAnalysis, pattern: Pattern): boolean {
  if (pattern.kind !== "namePattern" && pattern.kind !== "mapPattern") return true;
  if (pattern.kind === "mapPattern" && pattern.entries.some((entry) => entry.pattern || !entry.binds)) return true;
  const parents = parentsOf(analysis);
  const asks = (use: Node, fields: readonly string[]): boolean => {
    const parent = parents.get(use);
    if (parent?.kind === "field") return asks(parent, [...fields, parent.name]);
    if (fields.length === 0) return !(parent && analysis.asCallOf(parent, "is_err"));
    return fields[0] !== "value" || fields.length === 1 || TESTS.has(parent?.kind ?? "");
  };
  return (pattern.kind === "namePattern" ? [pattern] : pattern.entries).some((bound) =>
    analysis.names.bindingOf(bound).references.some((use) => asks(use, bound.kind === "namePattern" ? [] : bound.keys)),
  );
}

const TESTS = new Set(["if", "ternary", "match", "logical", "unary", "binary"]);

/** A limit needs no test here if it replies by itself, or if the program only counts here and asks, at no cost, elsewhere. */
function isEnforced(analysis: ProgramAnalysis, builtin: Builtin, args: readonly Expr[]): boolean {
  const place = parametersOf(builtin).findIndex(({ options }) => options);
  const mayHave = (given: readonly Expr[], option: string) => {
    const options = given[place] && definitionOf(analysis, given[place]);
    if (!options) return false;
    const isSpelledOut = options.kind === "map" && options.entries.every(({ kind }) => kind === "entry");
    return !isSpelledOut || entryOf(options, option) !== null;
  };
  const calls = analysis.graph.edges.filter((edge) => builtinOf(edge) === builtin);
  if (!parametersOf(builtin)[place]?.options?.reply) return false;
  return mayHave(args, "reply") || calls.some(({ call }) => call && mayHave(call.args, "cost"));
}

function checkFallback({ analysis, typer, report }: Checker, { pattern, value }: Let, block: Block): void {
  if (pattern.kind !== "namePattern" || value.kind !== "logical" || value.operator === "&&") return;
  const builtin = builtinCalledBy(analysis, value.right);
  if (builtin?.result !== "response" || typer.of(value.left).kinds === RESPONSE) return;
  const variable = analysis.names.bindingOf(pattern);
  const passedOn = findOwn(block, () => true).flatMap((node): readonly (Expr | null)[] => {
    if (node.kind === "return" || node.kind === "reply") return branchesOf(node.value);
    return isCall(node) && builtinCalledBy(analysis, node)?.result === "response" ? analysis.callOf(node).args : [];
  });
  const isSent = [...branchesOf(block), ...passedOn].some((node) => node && analysis.variableOf(node) === variable);
  if (!isSent) report(problems.responseUnsent(value.right.at, builtin.name));
}
