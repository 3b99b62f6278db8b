import type { Assign, Field, FunctionNode, Index, Stmt } from "../../syntax/ast.ts";
import { middlewareFunctions } from "../guards/middleware.ts";
import { isCall } from "../program/calls.ts";
import { earlyExits } from "../program/exits.ts";
import { ERROR, NULL } from "../program/kinds.ts";
import * as problems from "./catalogue.ts";
import type { Checker, Rule } from "./checker.ts";
import { mention } from "./naming.ts";
import { checkUnused } from "./unused-values.ts";

export const controlFlowRule: Rule = (checker, node, { component }) => {
  const { analysis, report } = checker;
  if (node.kind === "assign" && node.target.kind !== "name" && !component)
    report(problems.assignToPart(node.target.at, partName(node.target), copyExample(node)));
  if (node.kind === "while") checkUnused(checker, node.body);
  if (
    node.kind === "function" &&
    node.form === "fn" &&
    !node.result &&
    !node.error &&
    hasValueReturn(checker, node) &&
    runsOffEnd(checker, node.body) &&
    !middlewareFunctions(analysis).includes(node)
  ) {
    report(problems.resultMissing(node.nameAt, `${node.name}`));
  }
  if (node.kind === "block" || node.kind === "file") {
    const exit = node.body.findIndex(exitOf);
    const dead = exit < 0 ? undefined : node.body.slice(exit + 1).find((one) => !DECLARATIONS.has(one.kind));
    if (dead) report(problems.codeUnreachable(dead.at, `${exitOf(node.body[exit])}`));
    for (const statement of node.kind === "file" ? node.body : node.body.slice(0, -1)) checkUnused(checker, statement);
  }
  if (isCall(node)) {
    const { callee, args } = analysis.callOf(node);
    const stray =
      callee.kind === "builtin" &&
      callee.builtin.resultHolds === "callback-results" &&
      args[1]?.kind === "function" &&
      earlyExits(args[1].body).find(({ kind }) => kind === "try");
    if (stray) report(problems.tryInMap(stray.at));
  }
};

const DECLARATIONS = new Set(["function", "typedef", "route", "group", "test"]);

const partName = (target: Field | Index): string =>
  target.kind === "field" ? mention(target, `the field \`${target.name}\``) : `an item of ${mention(target.target)}`;

function copyExample({ target }: Assign): string {
  const whole = target.kind !== "name" && target.target.kind === "name" ? target.target.name : "x";
  return target.kind === "field"
    ? `${whole} = { ...${whole}, ${target.name}: value }`
    : `${whole} = set(${whole}, key, value)`;
}

/** Whether some `return` gives a real value. One that gives only an error or null does not count. */
const hasValueReturn = ({ typer }: Checker, fn: FunctionNode) =>
  earlyExits(fn.body).some(({ kind, value }) => kind === "return" && value && typer.of(value).kinds & ~(NULL | ERROR));

/** The keyword by which a statement leaves its function on every path, if it does. */
function exitOf(node: Stmt | null | undefined): string | null {
  if (node?.kind === "block") return exitOf(node.body.at(-1));
  if (node?.kind === "if") return exitOf(node.whenTrue) && exitOf(node.whenFalse);
  return node?.kind === "return" || node?.kind === "reply" ? node.kind : null;
}

function runsOffEnd(checker: Checker, node: Stmt | null | undefined): boolean {
  if (node && checker.typer.of(node).kinds === 0) return false;
  if (node?.kind === "block") return runsOffEnd(checker, node.body.at(-1));
  if (node?.kind === "if") return runsOffEnd(checker, node.whenTrue) || runsOffEnd(checker, node.whenFalse);
  if (node?.kind === "for") return runsOffEnd(checker, node.body) || checker.typer.of(node.body).kinds === NULL;
  return !node || node.kind === "let" || node.kind === "assign" || node.kind === "while";
}
