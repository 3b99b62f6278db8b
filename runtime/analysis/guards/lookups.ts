// Finds the program's own functions that only answer a question, as `fn is_admin() = session().role == "admin"` does.
// Such a function changes nothing and refuses no one, so a call whose answer is not read does nothing at all.

import type { Builtin } from "../../builtins/declare.ts";
import type { Expr, FunctionNode, Node, Stmt } from "../../syntax/ast.ts";
import type { Checker } from "../check/checker.ts";
import { builtinOf, type Edge, isFunction, mentions, UNKNOWN_FUNCTION } from "../graph/graph.ts";
import { fixedValue, targetOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { branchesOf, findOwn, resultsOf } from "../program/exits.ts";
import { BOOL, ERROR, isOnly, NULL, RESPONSE, typeKinds } from "../program/kinds.ts";
import { parentsOf } from "../program/parents.ts";
import { signatureOf } from "../program/signatures.ts";
import { changeBy } from "../tools/changes.ts";
import { strangersOf } from "./strangers.ts";
import { isWording, outcomesOf } from "./worded-refusals.ts";

/** When in doubt this says no, since a builtin that declares nothing may still print, wait or fail on purpose. */
function onlyReads(analysis: ProgramAnalysis, builtin: Builtin, { label, call }: Edge): boolean {
  if (builtin.asks || changeBy(analysis, builtin, label === "call" && call ? call.args : null) !== "no") return false;
  if (isOnly(typeKinds(signatureOf(builtin).result), NULL | RESPONSE | ERROR)) return false;
  const readsSettings = builtin.effects
    ? builtin.effects.every((effect) => effect === "env" || effect === "time")
    : builtin.where === "server" && !builtin.waits;
  return Boolean(builtin.pure || builtin.usesSession || builtin.changes || builtin.givesVerdict || readsSettings);
}

const surveyOf = oncePerProgram((analysis) => {
  const { graph } = analysis;
  const isAction = ({ kind }: Node) => kind === "reply" || kind === "assign" || kind === "element";
  const functions = [...graph.parents.keys()].filter(isFunction);
  const actingItself = new Set(functions.filter(({ body }) => findOwn(body, isAction).length > 0));
  const acts = (edge: Edge) => {
    const builtin = builtinOf(edge);
    if (builtin) return !onlyReads(analysis, builtin, edge);
    return edge.to === UNKNOWN_FUNCTION || (isFunction(edge.to) && actingItself.has(edge.to));
  };
  const judges = (edge: Edge) => builtinOf(edge)?.givesVerdict || builtinOf(edge)?.effects?.includes("db");
  return {
    acting: new Set([...actingItself, ...graph.reach((edge) => mentions(edge) && acts(edge), mentions).goals.keys()]),
    judging: graph.reach(judges, mentions).goals,
  };
});

export const onlyLooks = (analysis: ProgramAnalysis, fn: FunctionNode): boolean => !surveyOf(analysis).acting.has(fn);

/**
 * The function that a call runs, if all it does is to look the visitor up, or to give a yes or a no about a secret or
 * about the database. Plain computation is left out, since a benchmark drops its results on purpose.
 */
export function questionAskedBy(checker: Checker, node: Expr, callers: FunctionNode[] = []): FunctionNode | null {
  const { analysis, typer } = checker;
  const callee = isCall(node) ? analysis.callOf(node).callee : null;
  if (callee?.kind !== "function" || callers.includes(callee.fn) || !onlyLooks(analysis, callee.fn)) return null;
  const { fn } = callee;
  const { judging } = surveyOf(analysis);
  const strangers = strangersOf(analysis);
  const answers = resultsOf(fn).filter((result): result is Expr => result !== null && result.kind !== "null");
  // One that has no way to say no is called for the errors that its `?` passes on.
  if (answers.every((answer) => answer.kind === "bool" && answer.value)) return null;
  if (answers.some(isWording) && strangers.dependsOnVisitor(node)) return fn;
  if (answers.every((answer) => isOnly(typer.of(answer).kinds, BOOL)))
    return judging.has(fn) || strangers.dependsOnVisitor(node) ? fn : null;
  // A call such as `int(session().user)` may be there for its error too, which stops the caller when it is dropped.
  const isLookup = (answer: Expr): boolean => {
    if (answer.kind === "try") return isLookup(answer.value);
    if (!isCall(answer) || isQuery(analysis, answer) || !(typer.of(answer).kinds & ERROR)) return true;
    return questionAskedBy(checker, answer, [...callers, fn]) !== null;
  };
  return answers.every(isLookup) && answers.some((answer) => strangers.dependsOnVisitor(answer)) ? fn : null;
}

const isQuery = ({ graph }: ProgramAnalysis, call: Expr): boolean =>
  graph.edgesAt(call).some((edge) => builtinOf(edge)?.effects?.includes("db"));

/** The function that a call of `db.transaction` runs; null if that is not known, and for any other node. */
export function transactionWorkOf(analysis: ProgramAnalysis, node: Node): FunctionNode | null {
  const work = analysis.asCallOf(node, "db.transaction")?.args.at(-1);
  const fn = work ? targetOf(analysis, work) : null;
  return isFunction(fn) ? fn : null;
}

export function transactionAround(analysis: ProgramAnalysis, node: Node): Node | undefined {
  const parent = parentsOf(analysis).get(node);
  return !parent || analysis.asCallOf(parent, "db.transaction") ? parent : transactionAround(analysis, parent);
}

/** The values that a statement computes and that nothing uses. */
export const droppedValues = (statement: Stmt): Expr[] =>
  branchesOf(statement).flatMap((value) => {
    if (value?.kind === "logical") return droppedValues(value.right);
    return value?.kind === "for" || value?.kind === "while" ? droppedValues(value.body) : (value ?? []);
  });

export const withoutTry = (node: Expr): Expr => (node.kind === "try" ? node.value : node);

export function builtinCalledBy(analysis: ProgramAnalysis, node: Node): Builtin | null {
  const callee = isCall(node) ? analysis.callOf(node).callee : null;
  return callee?.kind === "builtin" ? callee.builtin : null;
}

/** The program's own function whose result this is, directly or by way of a constant. */
export function helperBehind(analysis: ProgramAnalysis, written: Expr): FunctionNode | null {
  const node = fixedValue(analysis, written) ?? written;
  const callee = isCall(node) ? analysis.callOf(node).callee : null;
  return callee?.kind === "function" ? callee.fn : null;
}

export const refusesWithError = (analysis: ProgramAnalysis, fn: FunctionNode): boolean =>
  outcomesOf(analysis, fn).some((one) => one && analysis.asCallOf(one, "err") !== null);

export const asksWhoItIs = (analysis: ProgramAnalysis, fn: FunctionNode): boolean =>
  strangersOf(analysis).dependsOnVisitor(fn.body);

const databaseUsers = oncePerProgram(({ graph }) =>
  graph.reach((edge) => builtinOf(edge)?.effects?.includes("db"), mentions),
);

export const usesDatabase = (analysis: ProgramAnalysis, fn: FunctionNode): boolean =>
  databaseUsers(analysis).goals.has(fn);
