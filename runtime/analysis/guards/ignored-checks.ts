// Code that reads as a guard and stops no one, because nothing acts on its answer:
//
//   if session().user == null { redirect("/login") }     // with more statements after it
//   let user = session().user ?? redirect("/login")      // `user` is the response, and the route goes on
//   rate_limit(key, 5, "1h")                             // nothing reads whether the call was allowed

import type { Builtin } from "../../builtins/declare.ts";
import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Block, Expr, Let, Node, Stmt } from "../../syntax/ast.ts";
import type { Checker, Rule } from "../check/checker.ts";
import { builtinOf } from "../graph/graph.ts";
import { definitionOf, entryOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { branchesOf, findOwn, resultsOf } from "../program/exits.ts";
import { RESPONSE } from "../program/kinds.ts";
import * as problems from "./catalogue.ts";

export const ignoredCheckRule: Rule = (checker, node) => {
  if (isCall(node) && isIntrinsic(checker.analysis.callOf(node).callee, "db.transaction"))
    checkRefusals(checker, checker.analysis.callOf(node).args.at(-1));
  if (node.kind !== "block") return;
  for (const statement of node.body.slice(0, -1)) {
    if (statement.kind === "let") checkFallback(checker, statement, node);
    for (const value of droppedValues(statement)) checkDropped(checker, value);
  }
};

const droppedValues = (statement: Stmt): Expr[] =>
  branchesOf(statement).flatMap((value) => {
    if (value?.kind === "logical") return droppedValues(value.right);
    return value?.kind === "for" || value?.kind === "while" ? droppedValues(value.body) : (value ?? []);
  });

function builtinCalledBy(analysis: ProgramAnalysis, node: Expr): Builtin | null {
  const callee = isCall(node) ? analysis.callOf(node).callee : null;
  return callee?.kind === "builtin" ? callee.builtin : null;
}

function checkDropped({ analysis, report }: Checker, value: Expr): void {
  const builtin = builtinCalledBy(analysis, value);
  if (builtin?.result === "response") report(problems.responseUnsent(value.at, builtin.name));
  else if (builtin?.givesVerdict && isCall(value) && !isEnforced(analysis, builtin, analysis.callOf(value).args))
    report(problems.verdictDropped(value.at, builtin.name, !!builtin.pure));
}

/** A limit needs no test here if it replies by itself, or if the program only counts here and asks, at no cost, elsewhere. */
function isEnforced(analysis: ProgramAnalysis, builtin: Builtin, args: readonly Expr[]): boolean {
  const place = Object.values(builtin.parameters ?? {}).findIndex(({ options }) => options);
  const mayHave = (given: readonly Expr[], option: string) => {
    const options = given[place] && definitionOf(analysis, given[place]);
    if (!options) return false;
    const isSpelledOut = options.kind === "map" && options.entries.every(({ kind }) => kind === "entry");
    return !isSpelledOut || entryOf(options, option) !== null;
  };
  const calls = analysis.graph.edges.filter((edge) => builtinOf(edge) === builtin);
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

/** `return respond(409)` after a write reads as if it undid the write, as `reply 409` does. */
function checkRefusals({ analysis, report }: Checker, work: Expr | undefined): void {
  if (work?.kind !== "function") return;
  const isWrite = (node: Node) => isCall(node) && isIntrinsic(analysis.callOf(node).callee, "db.exec", "db.exec_many");
  const [firstWrite] = findOwn(work.body, isWrite);
  for (const result of firstWrite ? resultsOf(work) : []) {
    if (!result || !isCall(result) || result.at.start < firstWrite.at.start) continue;
    const [status] = analysis.callOf(result).args;
    if (builtinCalledBy(analysis, result)?.result === "response" && status?.kind === "int" && status.value >= 400n)
      report(problems.refusalCommits(result.at, `${status.value}`));
  }
}
