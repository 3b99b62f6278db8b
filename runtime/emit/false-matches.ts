// A guard's test can come out in a visitor's favour by accident. Each of these is a failure when it does:
//
//   if request.form.token != user.reset_token { reply 403 }   // both are null, or both are ""
//   if id == session().user { reply 400 }                     // "7" from the path is not 7, though SQL takes it as 7
//   session().is_admin ?? reply 403                           // `??` keeps `false`

import { definitionOf, fixedValue } from "../analysis/graph/targets.ts";
import { passesUnlessListed } from "../analysis/guards/error-uses.ts";
import { grantsAccess } from "../analysis/guards/flags.ts";
import { accessTests, DENIALS, refusesWith } from "../analysis/guards/guard-tests.ts";
import {
  admittingMatches,
  alsoComparedWith,
  isCredential,
  namesFlagOrCount,
  refusingMatches,
  supplierOf,
  triesBothSpellings,
} from "../analysis/guards/matches.ts";
import { namesRank, testsForPlainUser } from "../analysis/guards/roles.ts";
import { halvesOfTransfers } from "../analysis/guards/transactions.ts";
import type { CallShape } from "../analysis/program/calls.ts";
import { BOOL, LIST, MAP, NULL, NUM, STR } from "../analysis/program/kinds.ts";
import { carrierOf, isResult, parentsOf } from "../analysis/program/parents.ts";
import { literalsOf } from "../analysis/program/patterns.ts";
import { isIntrinsic } from "../builtins/intrinsics.ts";
import type { Binary, Expr, Logical, Match, Node, Span } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { boxed, type Operand } from "./operand.ts";

const ADMITS_ANYONE = "so this guard would let in anyone for whom the value is missing";

/** Two values from one supplier, such as a password and its repetition, prove nothing by matching, and are left alone. */
function refuseEmptyPair(
  body: Body,
  sides: readonly Expr[],
  [left, right]: readonly Operand[],
  at: Span,
  handlesNull = false,
  grantsEntry = false,
): void {
  const { analysis } = body.unit;
  if (sides.some((side) => ["null", "string"].includes((fixedValue(analysis, side) ?? side).kind))) return;
  if (supplierOf(analysis, sides[0]) === supplierOf(analysis, sides[1])) return;
  const bothAre = (js: string) => `${boxed(body, left)}===${js}&&${boxed(body, right)}===${js}`;
  if (left.kinds & right.kinds & NULL && !handlesNull)
    body.failIf(bothAre("null"), at, `both sides are null, ${ADMITS_ANYONE}: refuse a null first`);
  // What a visitor must send to be let in is a secret, whatever its name.
  const isSecret = (side: Expr) =>
    isCredential(analysis, side) || (grantsEntry && supplierOf(analysis, side) === "request");
  if (!(left.kinds & right.kinds & STR) || !sides.some(isSecret)) return;
  body.failIf(bothAre('""'), at, `both sides are blank, ${ADMITS_ANYONE}: refuse a blank first`);
  body.failIf(bothAre('"null"'), at, `a null has become the text "null", ${ADMITS_ANYONE}: refuse a null first`);
}

/** `sought` is what is compared with `among`, or with its items. */
function refuseTextForNumber(body: Body, sought: Operand, among: Operand, at: Span): void {
  const isPossible =
    (sought.kinds & STR && among.kinds & (NUM | LIST)) || (sought.kinds & NUM && among.kinds & (STR | LIST));
  if (isPossible) body.run(body.callAt(at, "refuseTextForNumber", boxed(body, sought), boxed(body, among)));
}

export function refuseFalseComparison(body: Body, node: Binary, left: Operand, right: Operand): void {
  const { analysis } = body.unit;
  if (body.unit.isForBrowser) return;
  const sides = [node.left, node.right];
  const isAdmitting = admittingMatches(analysis).has(node);
  const isRefusing = refusingMatches(analysis).has(node);
  // `is_admin != 0` holds for a null too, which is never meant, whether it lets someone in or only shows them more.
  const deniesLack = node.operator === "!=" && namesRank(analysis, node.left);
  if (!isAdmitting && !isRefusing && !deniesLack) return;
  // The rest of the condition may deal with the case, as in `a == b && b != null` and `id == 1 || id == "1"`.
  const others = alsoComparedWith(analysis, node);
  const handlesNull = others.some(({ kind }) => kind === "null");
  if (isAdmitting) {
    refuseEmptyPair(body, sides, [left, right], node.operatorAt, handlesNull, accessTests(analysis).has(node));
    return;
  }
  if (!handlesNull) refuseNoRole(body, node.left, left, [node.right], node.operatorAt);
  if (!isRefusing) return;
  if (!triesBothSpellings(analysis, node)) refuseFlagOfOtherKind(body, node, left);
  const digits = node.right.kind === "int" ? `${node.right.value}` : null;
  const handlesText = others.some((other) => other.kind === "string" && other.value === digits);
  if (!handlesText && sides.some((side) => supplierOf(analysis, side)))
    refuseTextForNumber(body, left, right, node.operatorAt);
}

const NO_ROLE =
  "this guard refuses a plain user, and would let in a visitor whose role is null: compare with the role that may pass, and refuse all others";

/** `refused` is what the guard turns away. */
function refuseNoRole(body: Body, tested: Expr, role: Operand, refused: readonly Node[], at: Span): void {
  if (role.kinds & NULL && testsForPlainUser(body.unit.analysis, tested, refused))
    body.failIf(`${boxed(body, role)}===null`, at, NO_ROLE);
}

/** For `match me().role { "member" => reply 403, _ => page() }`. */
export function refuseUnlistedRole(body: Body, node: Match, subject: Operand): void {
  const { analysis, isForBrowser } = body.unit;
  const listed = node.arms.flatMap(({ pattern }) => literalsOf(pattern));
  if (isForBrowser || listed.some(({ kind }) => kind === "null") || !passesUnlessListed(analysis, node)) return;
  const refused = node.arms.flatMap((arm) => (refusesWith(analysis, arm.body, DENIALS) ? literalsOf(arm.pattern) : []));
  refuseNoRole(body, node.subject, subject, refused, node.at);
}

/** An integer column holds 1 and a boolean one `true`, so a comparison with the other would refuse no one. */
function refuseFlagOfOtherKind(body: Body, { left, right, operatorAt }: Binary, flag: Operand): void {
  const isBit = right.kind === "int" && (right.value === 0n || right.value === 1n);
  if ((right.kind !== "bool" && !isBit) || supplierOf(body.unit.analysis, left) === "request") return;
  if (!(flag.kinds & (isBit ? BOOL : NUM)) || definitionOf(body.unit.analysis, left).kind !== "field") return;
  const held = isBit ? Boolean(right.value) : Number(right.value);
  const message = `a guard compared \`${held}\` with \`${right.value}\`, which is never equal: compare it with \`${held}\``;
  body.failIf(`${boxed(body, flag)}===${held}`, operatorAt, message);
}

/** For `crypto.equal`, `contains` and `has`. */
export function refuseFalseMatch(
  body: Body,
  { node, callee, args, at }: CallShape,
  values: Operand[],
  result: Operand,
): void {
  const { analysis } = body.unit;
  if (body.unit.isForBrowser || args.length !== 2 || values.length !== 2) return;
  const isAdmitting = admittingMatches(analysis).has(node);
  if (isAdmitting && isIntrinsic(callee, "crypto.equal")) refuseEmptyPair(body, args, values, at);
  else if (refusingMatches(analysis).has(node) && supplierOf(analysis, args[1])) {
    refuseTextForNumber(body, values[1], values[0], at);
    const list = definitionOf(analysis, args[0]);
    if (list.kind === "list" && list.items.every(({ kind }) => kind !== "null"))
      refuseNoRole(body, args[1], values[1], list.items, at);
  } else if (isAdmitting && !isSpelledOut(body, args[0]) && args.some((arg) => isCredential(analysis, arg))) {
    const isEmpty = `(${boxed(body, values[1])}??"")===""`;
    body.failIf(`${result.js}&&${isEmpty}`, at, `a null or a blank was found, ${ADMITS_ANYONE}: refuse those first`);
  }
}

/** A list of literals holds a null or a blank only on purpose. */
function isSpelledOut({ unit }: Body, written: Expr): boolean {
  const list = definitionOf(unit.analysis, written);
  return list.kind === "list" && list.items.every(({ kind }) => kind === "null" || kind === "string" || kind === "int");
}

/** `session().is_admin ?? reply 403` lets `false` and 0 through, so those are failures. */
export function refuseKeptNo(body: Body, node: Logical, left: Operand): void {
  const { analysis } = body.unit;
  const { operator, operatorAt, left: tested, right } = node;
  const isDenial = operator === "??" && right.kind === "reply" && (right.status === 401 || right.status === 403);
  if (!isDenial || body.unit.isForBrowser || supplierOf(analysis, tested) === "request") return;
  // A value that is kept or passed on may yet be tested. A helper's result is often dropped by its caller.
  if (parentsOf(analysis).get(carrierOf(analysis, node))?.kind !== "block" && !isResult(analysis, node)) return;
  const source = definitionOf(analysis, tested);
  const message = (no: string) =>
    `\`??\` keeps ${no}, so this guard would let the visitor in: test the value with \`if\``;
  if (left.kinds & BOOL) body.failIf(`${left.js}===false`, operatorAt, message("`false`"));
  if (left.kinds & NUM && source.kind === "field" && namesFlagOrCount(source.name))
    body.failIf(`${left.js}===0`, operatorAt, message("0"));
}

/** The check finds most flags and lists that can never be false. This is for the rest, such as a field of JSON. */
export function refuseEmptyYes(body: Body, tested: Expr, value: Operand): void {
  if (!(value.kinds & (NUM | LIST | MAP)) || body.unit.isForBrowser || !grantsAccess(body.unit.analysis, tested))
    return;
  body.run(body.callAt(tested.at, "refuseEmptyYes", boxed(body, value)));
}

export function refuseHalfTransfer(body: Body, { node, at }: CallShape, result: Operand): void {
  if (!body.unit.analysis.facts.usesDatabase || !halvesOfTransfers(body.unit.analysis).has(node)) return;
  const message = "this update found no row, so the transfer would be half done: test its `changes`, and refuse";
  body.failIf(`${boxed(body, result)}.changes===0`, at, message);
}
