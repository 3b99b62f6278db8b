import type { Block, Field, FunctionNode, Index, SourceFile, Stmt } from "../../syntax/ast.ts";
import { middlewareFunctions } from "../guards/middleware.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import { earlyExits } from "../program/exits.ts";
import { ERROR, NULL } from "../program/kinds.ts";
import * as problems from "./catalogue.ts";
import type { Checker, Rule } from "./checker.ts";
import { mention } from "./naming.ts";
import { checkUnused } from "./unused-values.ts";

export const controlFlowRule: Rule = (checker, node, { component }) => {
  if (node.kind === "assign" && node.target.kind !== "name" && !component)
    checker.report(problems.assignToPart(node.target.at, partName(node.target), copyExample(node.target)));
  else if (node.kind === "while") checkUnused(checker, node.body);
  else if (node.kind === "function") checkResultOnEveryPath(checker, node);
  else if (node.kind === "block" || node.kind === "file") checkStatements(checker, node);
  else if (isCall(node)) checkTryInCallback(checker, checker.analysis.callOf(node));
};

function checkResultOnEveryPath(checker: Checker, fn: FunctionNode): void {
  if (fn.form !== "fn" || fn.result || fn.error) return;
  if (
    hasValueReturn(checker, fn) &&
    runsOffEnd(checker, fn.body) &&
    !middlewareFunctions(checker.analysis).includes(fn)
  )
    checker.report(problems.resultMissing(fn.nameAt, `${fn.name}`));
}

function checkStatements(checker: Checker, { kind, body }: Block | SourceFile): void {
  const exit = body.findIndex(exitOf);
  const dead = exit < 0 ? undefined : body.slice(exit + 1).find((one) => !DECLARATIONS.has(one.kind));
  if (dead) checker.report(problems.codeUnreachable(dead.at, `${exitOf(body[exit])}`));
  for (const statement of kind === "file" ? body : body.slice(0, -1)) checkUnused(checker, statement);
}

/** In `map(xs, (x) => parse(x)?)`, the `?` leaves only the lambda. */
function checkTryInCallback({ report }: Checker, { callee, args: [, callback] }: CallShape): void {
  if (callee.kind !== "builtin" || callee.builtin.resultHolds !== "callback-results") return;
  const stray = callback?.kind === "function" && earlyExits(callback.body).find(({ kind }) => kind === "try");
  if (stray) report(problems.tryInMap(stray.at));
}

const DECLARATIONS = new Set(["function", "typedef", "route", "group", "test"]);

const partName = (target: Field | Index): string =>
  target.kind === "field" ? mention(target, `the field \`${target.name}\``) : `an item of ${mention(target.target)}`;

function copyExample(target: Field | Index): string {
  const whole = target.target.kind === "name" ? target.target.name : "x";
  return target.kind === "field"
    ? `${whole} = { ...${whole}, ${target.name}: value }`
    : `${whole} = set(${whole}, key, value)`;
}

/** Whether some `return` gives a real value. One that gives only an error or null does not count. */
const hasValueReturn = ({ typer }: Checker, fn: FunctionNode) =>
  earlyExits(fn.body).some(({ kind, value }) => kind === "return" && value && typer.of(value).kinds & ~(NULL | ERROR));

// `exitOf` and `runsOffEnd` look inside only the statements that they name. Any other statement gives no warning.

/** The keyword by which a statement leaves its function on every path, if it does. */
function exitOf(node: Stmt | null | undefined): string | null {
  if (node?.kind === "block") return exitOf(node.body.at(-1));
  if (node?.kind === "if") return exitOf(node.whenTrue) && exitOf(node.whenFalse);
  return node?.kind === "return" || node?.kind === "reply" ? node.kind : null;
}

/** Whether some path ends without a value. */
function runsOffEnd(checker: Checker, node: Stmt | null | undefined): boolean {
  if (node && checker.typer.of(node).kinds === 0) return false;
  if (node?.kind === "block") return runsOffEnd(checker, node.body.at(-1));
  if (node?.kind === "if") return runsOffEnd(checker, node.whenTrue) || runsOffEnd(checker, node.whenFalse);
  if (node?.kind === "for") return runsOffEnd(checker, node.body) || checker.typer.of(node.body).kinds === NULL;
  return !node || node.kind === "let" || node.kind === "assign" || node.kind === "while";
}
