import { isIntrinsic } from "../../builtins/intrinsics.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { Expr, FunctionNode, Node, Stmt } from "../../syntax/ast.ts";
import { statementsAt } from "../database/clauses.ts";
import { type CallShape, functionOf, isCall } from "../program/calls.ts";
import { endingsOf, findOwn } from "../program/exits.ts";
import * as problems from "./catalogue.ts";
import type { Checker } from "./checker.ts";
import { mention } from "./naming.ts";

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

/** Reports a statement whose value is lost, or whose error nothing can see. */
export function checkUnused(checker: Checker, node: Stmt | null): void {
  if (!node) return;
  const endings = node.kind === "for" ? [node.body] : endingsOf(node);
  if (endings) for (const ending of endings) checkUnused(checker, ending);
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
  if (isIntrinsic(callee, "err")) report(problems.ownErrorDropped(at));
  else if (onlyComputes(checker, call)) {
    const [first] = args;
    const hint =
      first?.kind === "name"
        ? `values never change: write \`${first.name} = ${name}(${first.name}${args.length > 1 ? ", ..." : ""})\``
        : "keep it with `let`, or make it the block's last statement";
    report(problems.valueDropped(at, `the result of \`${name}\``, hint));
  }
  const fn = functionOf(callee);
  if (!fn) return;
  // A query's error is a fault, on which the caller should fail, as it does by dropping it.
  const isQuery = (node: Node) => statementsAt(analysis, node)[0]?.verb === "select";
  const makesError = (node: Node) =>
    (node.kind === "try" && !isQuery(node.value)) ||
    (node.kind === "name" && isIntrinsic(analysis.meaningOf(node), "err"));
  const givesError = () => fn.error !== null || findOwn(fn.body, makesError).length > 0;
  if (getOrAdd(givesErrors, fn, givesError)) report(problems.errorDropped(at, name));
}
