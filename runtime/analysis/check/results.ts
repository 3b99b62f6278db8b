import type { Expr, FunctionNode } from "../../syntax/ast.ts";
import { earlyExits, isExpression } from "../program/exits.ts";
import { ERROR, LIST, NULL } from "../program/kinds.ts";
import * as problems from "./catalogue.ts";
import type { Checker, Rule } from "./checker.ts";
import { misfitOf } from "./fit.ts";
import { restricted } from "./static-type.ts";

/** The statement that gives a body its value. */
function lastOf(body: Expr): Expr {
  const last = body.kind === "block" ? body.body.at(-1) : undefined;
  return last && isExpression(last) ? lastOf(last) : body;
}

export const resultRule: Rule = (checker, node, { fn }) => {
  if (node.kind === "function") checkBody(checker, node);
  else if (fn && node.kind === "return") checkResult(checker, fn, node.value ?? { kind: "null", at: node.at });
  else if (fn && node.kind === "try") checkError(checker, fn, node.value);
};

const nameOf = ({ name }: FunctionNode) => (name === null ? "this lambda" : `\`${name}\``);

function checkBody(checker: Checker, fn: FunctionNode): void {
  if (!fn.result && !fn.error) return;
  if (checker.typer.of(fn.body).kinds === 0) return;
  const last = lastOf(fn.body);
  const returnsValue = earlyExits(fn.body).some(({ kind, value }) => kind === "return" && value !== null);
  // A final loop or `if` may always leave by a `return`, so its own value need not fit the result type.
  const mayBeCutShort = last.kind === "for" || last.kind === "while" || last.kind === "if";
  if (!(returnsValue && mayBeCutShort && checker.typer.of(last).kinds & (NULL | LIST))) checkResult(checker, fn, last);
}

function checkResult(checker: Checker, fn: FunctionNode, value: Expr): void {
  const { typer, report } = checker;
  const type = typer.of(value);
  const misfit =
    fn.result && misfitOf(typer, value, fn.result, "testing", type.kinds & ERROR ? restricted(type, ~ERROR) : type);
  if (misfit) report(problems.resultMismatch(misfit.node.at, nameOf(fn), misfit));
  checkError(checker, fn, value);
}

function checkError({ typer, report }: Checker, fn: FunctionNode, value: Expr): void {
  const { kinds, payload } = typer.of(value);
  const misfit = fn.error && kinds & ERROR && payload && misfitOf(typer, value, fn.error, "testing", payload());
  if (misfit) report(problems.errorMismatch(value.at, nameOf(fn), misfit));
}
