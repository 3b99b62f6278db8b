// Tests that can never come out as their author meant:
//
//   if !session().role == "admin" { reply 403 }         // `!` binds first, and a bool is never a text
//   if post.private == true { reply 403 }               // an integer column holds 1, which is not `true`
//   if user && user.role != "admin" { reply 403 }       // a stranger has no role to be refused for
//   if !contains("ana@x,joanna@x", email) { reply 403 } // "anna@x" is a part of that text too

import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Binary, Expr, If } from "../../syntax/ast.ts";
import type { Checker, Rule } from "../check/checker.ts";
import { mention } from "../check/naming.ts";
import { itemType, type StaticType } from "../check/static-type.ts";
import { isIntegerColumn } from "../database/rows.ts";
import { definitionOf } from "../graph/targets.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import { findOwn } from "../program/exits.ts";
import { BOOL, DEC, ERROR, isOnly, type Kinds, MAP, NULL, NUM, STR } from "../program/kinds.ts";
import { guardIneffective, neverEqual } from "./catalogue.ts";
import { guardTests } from "./guard-tests.ts";
import { admittingMatches, isCredential, supplierOf, triesBothSpellings } from "./matches.ts";
import { asksForRole, comparesWithSecret } from "./roles.ts";
import { strangersOf } from "./strangers.ts";

export const impossibleTestRule: Rule = (checker, node, { fn }) => {
  if (node.kind === "binary" && (node.operator === "==" || node.operator === "!=")) checkComparison(checker, node);
  else if (node.kind === "if" && fn) checkSkippedIfAbsent(checker, node, fn.body);
  else if (isCall(node))
    for (const check of [checkListAsText, checkListOfRows]) check(checker, checker.analysis.callOf(node));
};

/** The kinds of a value that may equal each other. All numbers may. */
function comparableKinds({ kinds }: StaticType): Kinds {
  const own = kinds & ~(NULL | ERROR);
  return own & (NUM | DEC) ? own | NUM | DEC : own;
}

function checkComparison({ analysis, typer, report }: Checker, node: Binary): void {
  const { left, right, at } = node;
  const isGuard = guardTests(analysis).has(node);
  if (left.kind === "unary" && left.operator === "!") {
    const isBool = (side: Expr) => comparableKinds(typer.of(side)) === BOOL;
    if (isGuard ? !isBool(right) && !isBool(left.operand) : !(typer.of(right).kinds & BOOL))
      report(neverEqual(at, "`!` applies before the comparison, and gives a bool", "write `a != b`, or `!(a == b)`"));
    return;
  }
  const [stored, other] = typer.of(left).stored ? [left, right] : [right, left];
  const type = typer.of(stored);
  const [held, given] = [comparableKinds(type), comparableKinds(typer.of(other))];
  if (!type.stored || held === 0 || given === 0 || held & given || triesBothSpellings(analysis, node)) return;
  if (type.stored === "row") report(neverEqual(at, `${mention(stored)} is a whole row`, "compare one of its columns"));
  else if (held === BOOL)
    report(neverEqual(at, `${mention(stored)} is a boolean column`, "compare it with `true` or `false`"));
  else if (given === BOOL && isIntegerColumn(type))
    report(
      neverEqual(at, `${mention(stored)} is an integer column`, "compare it with `1`, or declare the column `boolean`"),
    );
}

/** `contains(db.query("select user from blocked"), user)` looks for a name among maps. */
function checkListOfRows({ analysis, typer, report }: Checker, { node, callee, args }: CallShape): void {
  if (!isIntrinsic(callee, "contains") || args.length !== 2 || itemType(typer.of(args[0]))?.stored !== "row") return;
  if (!(typer.of(args[1]).kinds & MAP) || definitionOf(analysis, args[1]).kind === "field")
    report(
      neverEqual(node.at, "the list holds whole rows", "take the column first, as in `map(rows, row => row.name)`"),
    );
}

function checkListAsText({ analysis, typer, report }: Checker, { node, callee, args }: CallShape): void {
  if (!isIntrinsic(callee, "contains") || !admittingMatches(analysis).has(node) || args.length !== 2) return;
  const [among, sought] = args;
  const { kinds } = typer.of(among);
  const source = definitionOf(analysis, among);
  const isSetting = analysis.asCallOf(source.kind === "logical" ? source.left : source, "env") !== null;
  const isText = isSetting || (kinds & STR && isOnly(kinds, STR | NULL | ERROR));
  if (!isText || sought.kind === "template" || supplierOf(analysis, among) === "request") return;
  if (strangersOf(analysis).dependsOnVisitor(sought) || (supplierOf(analysis, sought) && isCredential(analysis, among)))
    report(
      guardIneffective(
        node.at,
        "`contains` finds any part of a text, so a part of a name passes too",
        'look in a list, as in `contains(split(names, ","), name)`',
      ),
    );
}

/** The value whose presence a test asks for: `x`, for `x` and for `x != null`. */
const presenceTestedBy = (test: Expr): Expr =>
  test.kind === "binary" && test.operator === "!=" && test.right.kind === "null" ? test.left : test;

/** `around` is the function's body, which may refuse the absent value in another place. */
function checkSkippedIfAbsent({ analysis, report }: Checker, { condition, whenTrue }: If, around: Expr): void {
  if (condition.kind !== "logical" || condition.operator !== "&&" || guardTests(analysis).get(condition) !== false)
    return;
  const { left, right } = condition;
  const variable = analysis.variableOf(presenceTestedBy(left));
  const isMismatch = right.kind === "unary" || (right.kind === "binary" && right.operator === "!=");
  if (!variable || !isMismatch || !(analysis.kindsOf(presenceTestedBy(left)) & NULL)) return;
  const reads = (root: Expr) => findOwn(root, (node) => node.kind === "name" && analysis.variableOf(node) === variable);
  const otherTests = findOwn(around, (node) => node.kind === "if" || node.kind === "ternary").filter(
    (other) => other.condition !== condition && reads(other.condition).length > 0,
  );
  if (reads(right).length === 0 || otherTests.length > 0) return;
  const [reply] = findOwn(whenTrue, (node) => node.kind === "reply");
  const deniesAccess = !reply || reply.status === 401 || reply.status === 403;
  const isOfVisitor = strangersOf(analysis).dependsOnVisitor(left) && deniesAccess && asksForRole(analysis, right);
  if (isOfVisitor || (/sig|token|key|secret|auth|mac/i.test(variable.name) && comparesWithSecret(analysis, right)))
    report(
      guardIneffective(
        left.at,
        `this guard is skipped when \`${variable.name}\` is null, so anyone without one gets in`,
        `refuse those too, as in \`if ${variable.name} == null || ...\``,
      ),
    );
}
