// A middleware that returns nothing lets the request through. One whose lookup finds nothing must refuse it. The null
// of `fn check(request) { if request.query.key != KEY { reply 401 } }` means "go on", and that of `fn staff(_) =
// session().staff` means "no". They are the same value, so they are told apart by the expression that gave them.

import type { Expr, FunctionNode, Pipe, Stmt } from "../../syntax/ast.ts";
import { type Edge, isBuiltin, isFunction, type Vertex } from "../graph/graph.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { branchesOf, earlyExits, findOwn, resultsOf } from "../program/exits.ts";
import { BOOL, ERROR, FN, HTML, isOnly, NULL, RESPONSE, typeKinds } from "../program/kinds.ts";
import { signatureOf } from "../program/signatures.ts";

/** The kinds that have no empty value. Null, 0, "", [] and {} can all mean that a lookup found nothing. */
const NEVER_EMPTY = BOOL | FN | HTML | RESPONSE | ERROR;

/** What a call is sure to run; null for any other expression. */
function calleeOf({ graph }: ProgramAnalysis, node: Expr): Vertex | null {
  const call = node.kind === "try" ? node.value : node;
  return isCall(call) ? graph.edgesAt(call)[0].to : null;
}

/**
 * Whether the expression is a lookup that may give an empty value. Calls of functions are left to
 * `functionsThatLookUp`.
 */
function looksUpItself(analysis: ProgramAnalysis, node: Expr): boolean {
  if (node.kind === "null" || node.kind === "assign" || node.kind === "while" || node.kind === "for") return false;
  // `{}` is how an arm does nothing.
  if (node.kind === "map") return false;
  const callee = calleeOf(analysis, node);
  if (isFunction(callee)) return false;
  if (isBuiltin(callee) && isOnly(typeKinds(signatureOf(callee).result), NULL | RESPONSE | ERROR)) return false;
  return !isOnly(analysis.kindsOf(node), NEVER_EMPTY);
}

export const givesNothing = (result: Expr | null): boolean => result === null || result.kind === "null";

/** The last statement of a function, ignoring a final `null`, which only makes the default result explicit. */
export function lastDecisionOf({ body }: FunctionNode): Stmt | undefined {
  return body.kind === "block" ? body.body.findLast(({ kind }) => kind !== "null") : body;
}

/**
 * Whether the function ends by giving either `true` or nothing, as `if role == "admin" { return true }` does. Nothing
 * then means "no".
 */
export function answersYesOrNothing(fn: FunctionNode): boolean {
  const last = lastDecisionOf(fn);
  if (!last || findOwn(last, ({ kind }) => kind === "reply").length > 0) return false;
  const returned = earlyExits(last).flatMap((exit) => (exit.kind === "return" ? branchesOf(exit.value) : []));
  const outcomes = [...returned, ...branchesOf(last).map((result) => (result?.kind === "for" ? null : result))];
  const answers = outcomes.filter((result) => !givesNothing(result));
  const isYes = (result: Expr | null) => result?.kind === "bool" && result.value;
  return answers.length > 0 && answers.length < outcomes.length && answers.every(isYes);
}

const functionsThatLookUp = oncePerProgram((analysis): ReadonlySet<Vertex> => {
  const { graph } = analysis;
  const functions = [...graph.parents.keys()].filter(isFunction);
  const results = functions.flatMap((fn) => resultsOf(fn).flatMap((result) => (result ? { fn, result } : [])));
  const looking = new Set<Vertex>(results.filter(({ result }) => looksUpItself(analysis, result)).map(({ fn }) => fn));
  for (const fn of functions.filter(answersYesOrNothing)) looking.add(fn);
  const calls = new Set(results.map(({ result }) => (result.kind === "try" ? result.value : result)));
  const givesResult = ({ node, label }: Edge) => label === "call" && calls.has(node as Expr);
  const callers = graph.reach((edge) => givesResult(edge) && looking.has(edge.to), givesResult);
  return new Set([...looking, ...callers.goals.keys()]);
});

export function looksUp(analysis: ProgramAnalysis, node: Expr): boolean {
  const callee = calleeOf(analysis, node);
  return isFunction(callee) ? functionsThatLookUp(analysis).has(callee) : looksUpItself(analysis, node);
}

/**
 * Whether a step of middleware passes or refuses the request by giving null, 0, "", [] or {}. If that depends on the
 * path taken, this gives the function, whose lookups then set `request.lookedUpBy` as they run.
 */
export function emptyResultOf(analysis: ProgramAnalysis, step: Pipe): "passes" | "refuses" | FunctionNode {
  if (!looksUp(analysis, step)) return "passes";
  const callee = calleeOf(analysis, step);
  if (!isFunction(callee) || answersYesOrNothing(callee)) return "refuses";
  const isMixed = resultsOf(callee).some((result) => !result || !looksUp(analysis, result));
  return isMixed ? callee : "refuses";
}

const stepsOf = (analysis: ProgramAnalysis): Pipe[] =>
  [...analysis.graph.parents.keys()]
    .filter((code) => "members" in code)
    .flatMap((group) => analysis.middlewareOf(group));

export const middlewareFunctions = oncePerProgram((analysis): readonly FunctionNode[] =>
  stepsOf(analysis)
    .map((step) => calleeOf(analysis, step))
    .filter(isFunction),
);

export const toolGuards = oncePerProgram((analysis): readonly FunctionNode[] =>
  analysis.graph.edges
    .flatMap(({ node, to, argument }) => (argument && analysis.asCallOf(node, "mcp_guard") ? to : []))
    .filter(isFunction),
);

/** The lookups that must set `request.lookedUpBy`, each with the middleware that it is in. See `emptyResultOf`. */
export const markedLookups = oncePerProgram((analysis): ReadonlyMap<Expr, FunctionNode> => {
  const mixed = stepsOf(analysis).map((step) => emptyResultOf(analysis, step));
  return new Map(
    [...new Set(mixed)]
      .filter((fn) => typeof fn === "object")
      .flatMap((fn) =>
        resultsOf(fn).flatMap((result) => (result && looksUp(analysis, result) ? [[result, fn] as const] : [])),
      ),
  );
});

export const middlewareId = ({ at }: FunctionNode): string => `${at.file}:${at.start}`;
