// The comparisons on which guards depend.

import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Expr, Node } from "../../syntax/ast.ts";
import { walk } from "../../syntax/walk.ts";
import { variablesOf } from "../flow/variables.ts";
import { definitionOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { isExpression, resultsOf } from "../program/exits.ts";
import { middlewareFunctions } from "./middleware.ts";

/** Whether a branch ends in an error, or in an answer with a status of 400 or more, or leaves with a redirect. */
export function refuses(analysis: ProgramAnalysis, node: Expr | null, isReturned = false): boolean {
  if (node?.kind === "block") {
    const last = node.body.at(-1);
    return !!last && isExpression(last) && refuses(analysis, last, isReturned);
  }
  if (node?.kind === "reply") return node.status >= 400;
  if (node?.kind === "return") return refuses(analysis, node.value, true);
  if (!node || !isCall(node)) return false;
  const { callee, args } = analysis.callOf(node);
  if (callee.kind !== "builtin") return false;
  if (isIntrinsic(callee, "err")) return true;
  return callee.builtin.result === "response" && (args[0]?.kind === "int" ? args[0].value >= 400n : isReturned);
}

/** The tests of the program's guards, each with the outcome that lets someone in. */
const guardTests = oncePerProgram((analysis): ReadonlyMap<Expr, boolean> => {
  const found = new Map<Expr, boolean>();
  const seen = new Set<Expr>();
  const admitsWhen = (written: Expr | null, outcome: boolean): void => {
    const test = written && definitionOf(analysis, written);
    if (!test || seen.has(test)) return;
    seen.add(test);
    if (test.kind === "unary") admitsWhen(test.operand, !outcome);
    else if (test.kind === "logical") for (const side of [test.left, test.right]) admitsWhen(side, outcome);
    else found.set(test, outcome);
  };
  for (const fn of middlewareFunctions(analysis)) for (const result of resultsOf(fn)) admitsWhen(result, true);
  for (const file of analysis.names.files) {
    walk(file, (node) => {
      if (node.kind === "if" || node.kind === "ternary") {
        const [onTrue, onFalse] = [node.whenTrue, node.whenFalse].map((branch) => refuses(analysis, branch));
        if (onTrue !== onFalse) admitsWhen(node.condition, onFalse);
      } else if (node.kind === "logical" && node.operator !== "??" && refuses(analysis, node.right)) {
        admitsWhen(node.left, node.operator === "||");
      }
    });
  }
  return found;
});

const testsWhere = (accepts: (analysis: ProgramAnalysis, test: Expr, admitsWhen: boolean) => boolean) =>
  oncePerProgram(
    (analysis): ReadonlySet<Node> =>
      new Set([...guardTests(analysis)].flatMap(([test, outcome]) => (accepts(analysis, test, outcome) ? test : []))),
  );

/** Those that let someone in when their sides are equal, as in `if post.owner != session().user { reply 403 }`. */
export const admittingMatches = testsWhere(
  (_, test, outcome) => test.kind === "binary" && test.operator === (outcome ? "==" : "!="),
);

/** Those that let in all that does not match, as `if n == 0 { reply 400 }` and `if contains(banned, id) { reply 403 }` do. */
export const refusingMatches = testsWhere((analysis, test, outcome) => {
  if (test.kind === "binary") return test.operator === (outcome ? "!=" : "==");
  const callee = isCall(test) ? analysis.callOf(test).callee : null;
  return !outcome && callee?.kind === "builtin" && callee.builtin.tests === "membership";
});

/** Who supplies a value that is null when they have none: a field of the request, or one of the session. */
export function supplierOf(analysis: ProgramAnalysis, written: Expr): "request" | "visitor" | null {
  const node = definitionOf(analysis, written);
  if (node.kind === "field" || node.kind === "index") return supplierOf(analysis, node.target);
  if (isCall(node)) {
    const { callee } = analysis.callOf(node);
    return callee.kind === "builtin" && callee.builtin.usesSession ? "visitor" : null;
  }
  if (node.kind !== "name") return null;
  const meaning = analysis.meaningOf(node);
  if (meaning.kind !== "binding") return meaning.kind === "request" ? "request" : null;
  const { declaration, owner } = meaning.binding;
  const isCallers =
    declaration.kind === "param" &&
    !!owner &&
    (owner.server || !!owner.mcp || (owner.params[0] === declaration && middlewareFunctions(analysis).includes(owner)));
  const isOfPattern = variablesOf(analysis)
    .given.get(meaning.binding)
    ?.some(({ source }) => !("of" in source));
  return isCallers || isOfPattern ? "request" : null;
}
