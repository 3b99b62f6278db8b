import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Assign, Expr, Field, FunctionNode, Index, Node, Stmt } from "../../syntax/ast.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import { earlyExits, findOwn } from "../program/exits.ts";
import { ERROR, NULL } from "../program/kinds.ts";
import * as problems from "./catalogue.ts";
import type { Checker, Rule } from "./checker.ts";
import { mention } from "./naming.ts";

export const flowRule: Rule = (checker, node, { isInComponent }) => {
  const { analysis, report } = checker;
  if (node.kind === "assign" && node.target.kind !== "name" && !isInComponent)
    report(problems.assignToPart(node.target.at, partName(node.target), copyExample(node)));
  if (node.kind === "while") checkUnused(checker, node.body);
  if (
    node.kind === "function" &&
    node.form === "fn" &&
    !node.result &&
    !node.error &&
    hasValueReturn(checker, node) &&
    runsOffEnd(checker, node.body)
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

const VALUE_ONLY = new Set([
  "int",
  "float",
  "dec",
  "string",
  "bool",
  "name",
  "list",
  "map",
  "unary",
  "binary",
  "index",
  "field",
  "element",
  "template",
]);

function checkUnused(checker: Checker, node: Stmt | null | undefined): void {
  if (!node) return;
  if (node.kind === "block") checkUnused(checker, node.body.at(-1));
  else if (node.kind === "for") checkUnused(checker, node.body);
  else if (node.kind === "match") for (const arm of node.arms) checkUnused(checker, arm.body);
  else if (node.kind === "if" || node.kind === "ternary")
    for (const arm of [node.whenTrue, node.whenFalse]) checkUnused(checker, arm);
  else if (isCall(node)) checkUnusedCall(checker, checker.analysis.callOf(node));
  else if (VALUE_ONLY.has(node.kind) && isWorthReporting(checker, node as Expr)) {
    const hint =
      node.kind === "binary" && node.operator === "=="
        ? "to assign, write `=`"
        : "only a block's last statement gives its value; a line that opens with `-`, `[` or `<` starts a new one";
    checker.report(
      problems.valueDropped(
        node.at,
        node.kind === "element" ? "this element" : mention(node as Expr, "this value"),
        hint,
      ),
    );
  }
}

/** `{}` is how a `match` arm does nothing, and an unknown name is reported by another rule. */
const isWorthReporting = ({ analysis }: Checker, node: Expr) =>
  !(node.kind === "map" && node.entries.length === 0) &&
  !(node.kind === "name" && analysis.meaningOf(node).kind === "unknown");

const givesErrors = new WeakMap<FunctionNode, boolean>();

/** Whether the call has no effects. For a builtin such as `map`, that depends on its callback. */
function onlyComputes(checker: Checker, { callee, args }: CallShape): boolean {
  if (callee.kind !== "builtin") return false;
  const { pure, waits } = callee.builtin;
  if (!pure) return false;
  if (!waits) return true;
  const acts = (node: Node) =>
    isCall(node)
      ? !onlyComputes(checker, checker.analysis.callOf(node))
      : node.kind === "assign" || node.kind === "reply";
  const callback = args.at(-1);
  return callback?.kind === "function" && findOwn(callback.body, acts).length === 0;
}

function checkUnusedCall(checker: Checker, call: CallShape): void {
  const { analysis, typer, report } = checker;
  const { callee, args, at, name } = call;
  if (typer.mayCallEntry(call)) return;
  // An unused response or verdict is reported by guards/ignored-checks.ts.
  if (callee.kind === "builtin" && (callee.builtin.result === "response" || callee.builtin.givesVerdict)) return;
  if (onlyComputes(checker, call)) {
    const [first] = args;
    const hint =
      first?.kind === "name"
        ? `values never change: write \`${first.name} = ${name}(${first.name}${args.length > 1 ? ", ..." : ""})\``
        : "keep it with `let`, or make it the block's last statement";
    report(
      problems.valueDropped(
        at,
        `the result of \`${name}\``,
        isIntrinsic(callee, "err") ? "to stop with it, write `return err(...)`" : hint,
      ),
    );
  }
  const fn = callee.kind === "function" ? callee.fn : callee.kind === "value" ? callee.lambda : null;
  if (!fn) return;
  const makesError = (node: Node) =>
    node.kind === "try" || (node.kind === "name" && isIntrinsic(analysis.meaningOf(node), "err"));
  if (!givesErrors.has(fn)) givesErrors.set(fn, fn.error !== null || findOwn(fn.body, makesError).length > 0);
  if (givesErrors.get(fn)) report(problems.errorDropped(at, name));
}
