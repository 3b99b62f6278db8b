// What an error value means in a place depends on the code around it:
//
//   print(`got ${int(text)}`)              // a report of the error, where any other text would pass it off as data
//   if int(text) == 0 { reply 400 }        // the error is not 0, so the guard would let it through
//   type_of(db.one(sql)) == "error"        // a test for the error, where `== "null"` would overlook it

import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Expr, Match, Node } from "../../syntax/ast.ts";
import { joinedPieces } from "../flow/addresses.ts";
import { makersOf } from "../flow/joined-text.ts";
import { definitionOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { DEC, ERROR, isOnly, NUM, STR, typeKinds } from "../program/kinds.ts";
import { parentsOf } from "../program/parents.ts";
import { literalsOf } from "../program/patterns.ts";
import { signatureOf } from "../program/signatures.ts";
import { refuses } from "./guard-tests.ts";
import { refusingMatches } from "./matches.ts";

/** "reported": its errors may become text. "tested": it counts as looked at. "compared": an unseen error is a failure. */
export type ErrorUse = "reported" | "tested" | "compared";

const isErrorWord = (node: Expr) => node.kind === "string" && node.value === "error";
const isZero = (node: Expr) =>
  node.kind === "dec" ? node.digits === 0n : (node.kind === "int" || node.kind === "float") && Number(node.value) === 0;

/** As the result of `int`, `float` or `dec` is. */
function isNumberOrError(analysis: ProgramAnalysis, node: Expr): boolean {
  const value = definitionOf(analysis, node);
  const callee = isCall(value) ? analysis.callOf(value).callee : null;
  const kinds = callee?.kind === "builtin" ? typeKinds(signatureOf(callee.builtin).result) : analysis.kindsOf(node);
  return isOnly(kinds, NUM | DEC | ERROR);
}

/** `match int(text) { 0 => reply 400, _ => go_on() }` is the guard above, written another way. */
export function passesUnlessListed(analysis: ProgramAnalysis, { arms }: Match): boolean {
  const listed = arms.slice(0, -1);
  const last = arms.at(-1);
  return (
    last?.pattern.kind === "wildcardPattern" &&
    !refuses(analysis, last.body) &&
    listed.every(({ pattern }) => literalsOf(pattern).length > 0) &&
    listed.some(({ body }) => refuses(analysis, body))
  );
}

/** Whether the value is in a variable whose error is dealt with elsewhere, as in `if n == 0 || is_err(n)`. */
function isTestedElsewhere(analysis: ProgramAnalysis, node: Expr): boolean {
  const tests = (use: Node) => {
    const parent = parentsOf(analysis).get(use);
    if (parent && isCall(parent)) return isIntrinsic(analysis.callOf(parent).callee, "is_err");
    if (parent?.kind === "field") return parent.name === "error";
    if (parent?.kind === "logical") return parent.left === use;
    return parent?.kind === "try" || (parent?.kind === "unary" && parent.operator === "!");
  };
  return analysis.variableOf(node)?.references.some(tests) ?? false;
}

/** The values that are sent to the programmer, or to someone who is being refused. */
function reportedBy(analysis: ProgramAnalysis, node: Node): readonly Expr[] {
  if (node.kind === "reply") return node.status >= 400 && node.value ? [node.value] : [];
  if (!isCall(node)) return [];
  const { callee, args } = analysis.callOf(node);
  if (callee.kind !== "builtin") return [];
  return callee.builtin.reports || refuses(analysis, node) ? args : [];
}

export const errorUsesOf = oncePerProgram((analysis): ReadonlyMap<Node, ErrorUse> => {
  const uses = new Map<Node, ErrorUse>();
  const compared: Expr[] = [];
  const kindNames: Expr[] = [];
  let reported: Expr[] = [];

  const compare = (side: Expr, other: Expr) => isOnly(analysis.kindsOf(other), ERROR) || compared.push(side);
  for (const node of parentsOf(analysis).keys()) {
    reported.push(...reportedBy(analysis, node));
    if (node.kind === "binary" && (node.operator === "==" || node.operator === "!=")) {
      for (const [side, other] of [
        [node.left, node.right],
        [node.right, node.left],
      ]) {
        if (isErrorWord(other)) kindNames.push(side);
        // Other languages convert bad text to 0, so a comparison with 0 is a guard whatever its branches do.
        const isConverted = isZero(other) && isNumberOrError(analysis, side);
        if (isConverted || refusingMatches(analysis).has(node)) compare(side, other);
      }
    } else if (node.kind === "match") {
      if (node.arms.some(({ pattern }) => literalsOf(pattern).some(isErrorWord))) kindNames.push(node.subject);
      if (passesUnlessListed(analysis, node)) compared.push(node.subject);
    } else if (isCall(node)) {
      const { callee, args } = analysis.callOf(node);
      if (isIntrinsic(callee, "str") && args[0]) uses.set(args[0], "reported");
      if (refusingMatches(analysis).has(node) && args[1]) compared.push(args[1]);
    }
  }

  const noteKindName = (maker: Expr) => {
    const call = isCall(maker) ? analysis.callOf(maker) : null;
    if (call?.args[0] && isIntrinsic(call.callee, "type_of")) uses.set(call.args[0], "tested");
  };
  makersOf(analysis, kindNames).forEach(noteKindName);

  // A report may be put together in steps, so the parts of its parts are reported too.
  while (reported.length > 0) {
    for (const node of reported) uses.set(node, "reported");
    const makers = makersOf(analysis, reported);
    makers.forEach(noteKindName);
    reported = [...reported, ...makers]
      .flatMap((maker) => partsOfText(analysis, maker))
      .filter((part) => !uses.has(part));
  }
  for (const node of compared) if (!isTestedElsewhere(analysis, node)) uses.set(node, "compared");
  return uses;
});

/** The values whose text an expression holds. */
function partsOfText(analysis: ProgramAnalysis, node: Expr): readonly Expr[] {
  if (node.kind === "map") return node.entries.map(({ value }) => value);
  if (isCall(node)) {
    const { callee, args } = analysis.callOf(node);
    return callee.kind === "builtin" && callee.builtin.pure && /^str\b/.test(callee.builtin.result) ? args : [];
  }
  const pieces = isOnly(analysis.kindsOf(node), STR) ? joinedPieces(analysis, node) : null;
  return (pieces ?? []).filter((piece) => typeof piece !== "string");
}
