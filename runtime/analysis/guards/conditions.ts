// Tests that read as if they asked "did it find anything?" or "did it work?", and that never say no:
//
//   if !db.query("select 1 from admins where ...") { reply 403 }      // an empty list is true
//   if !db.one("select count(*) from admins where ...") { reply 403 } // a count always has a row
//   if jwt.verify(token, key) == null { reply 401 }                   // a bad token is an error value

import type { Builtin } from "../../builtins/declare.ts";
import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Binary, Expr, Let, Node } from "../../syntax/ast.ts";
import type { Checker } from "../check/checker.ts";
import { mention } from "../check/naming.ts";
import { statementAt } from "../database/clauses.ts";
import { definitionOf, fixedValue } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import { containsNode } from "../program/contents.ts";
import { earlyExits, resultsOf } from "../program/exits.ts";
import { BOOL, ERROR, isOnly, type Kinds, LIST, MAP, NULL, typeKinds } from "../program/kinds.ts";
import { carrierOf, isResult, parentsOf, takenFrom } from "../program/parents.ts";
import { signatureOf } from "../program/signatures.ts";
import { changeBy } from "../tools/changes.ts";
import { conditionCollection, errorNotNull } from "./catalogue.ts";
import { guardTests } from "./guard-tests.ts";
import { helperBehind, refusesWithError } from "./lookups.ts";
import { isComparedNearby, namesFlag } from "./matches.ts";
import { outcomesOf } from "./worded-refusals.ts";

const MAX_DEPTH = 8;

interface BuiltinCall {
  readonly builtin: Builtin;
  readonly call: CallShape;
  /** What the builtin declares that it gives. */
  readonly kinds: Kinds;
}

/** The call of a builtin that supplies a value. */
function builtinBehind(analysis: ProgramAnalysis, node: Expr, depth = 0): BuiltinCall | null {
  const inner = node.kind === "try" ? node.value : fixedValue(analysis, node);
  const call = isCall(node) ? analysis.callOf(node) : null;
  const helper = call?.callee.kind === "function" && !call.callee.fn.server ? call.callee.fn : null;
  // A helper with a `?` in it has other results too.
  const results = helper && earlyExits(helper.body).every(({ kind }) => kind === "return") ? resultsOf(helper) : [];
  const next = inner ?? (results.length === 1 ? results[0] : null);
  if (next) return depth < MAX_DEPTH ? builtinBehind(analysis, next, depth + 1) : null;
  if (call?.callee.kind !== "builtin" || call.receiver) return null;
  const { builtin } = call.callee;
  return { builtin, call, kinds: typeKinds(signatureOf(builtin).result) };
}

/** In a helper that gives `is_admin || db.query(...)`, the rows are meant as one more yes or no. */
function queryAmongBools(analysis: ProgramAnalysis, node: Expr): BuiltinCall | null {
  const helper = helperBehind(analysis, node.kind === "try" ? node.value : node);
  const outcomes = (helper && !helper.server ? outcomesOf(analysis, helper) : []).filter((one) => one !== null);
  if (!outcomes.some((one) => isOnly(analysis.kindsOf(one), BOOL))) return null;
  return (
    outcomes
      .map((one) => builtinBehind(analysis, one))
      .find((one) => one && isIntrinsic(one.call.callee, "db.query")) ?? null
  );
}

const MAY_HAVE_NO_ROW = ["group", "having", "over", "limit", "offset", "except", "intersect"];

function alwaysHasRow(analysis: ProgramAnalysis, { node }: CallShape): boolean {
  const query = statementAt(analysis, node, "db.one");
  if (query?.verb !== "select") return false;
  const [{ text }] = query.results;
  if (text.startsWith("exists (")) return query.whole.text === `select ${text}`;
  return text.startsWith("count (") && !query.whole.words.some((word) => MAY_HAVE_NO_ROW.includes(word));
}

/** The `admin` of `select admin from users where id = ?`, whose row is there whether or not the flag is set. */
function onlyFlagOf(analysis: ProgramAnalysis, { node }: CallShape): string | null {
  const query = statementAt(analysis, node, "db.one");
  if (query?.verb !== "select" || query.results.length > 1) return null;
  const { text, words } = query.results[0];
  // So is the row of `select owner = ? as mine`, however the comparison comes out.
  const isComparison = /^\w+ (?:[=<>!] ?){1,2}(?:\?|''|\w+)(?: as \w+)?$/.test(text);
  const column = isComparison && words.at(-2) === "as" ? `${words.at(-1)}` : text;
  const isFlag = isComparison || (/^\w+$/.test(column) && namesFlag(column));
  const isFiltered = query.whole.words.filter((word) => word === column).length > 1;
  // A row that is kept in a variable may have its column tested next, or be a member's, whose role does not matter here.
  const holder = parentsOf(analysis).get(carrierOf(analysis, node));
  const isOnlyTested = ({ pattern }: Let) =>
    pattern.kind === "namePattern" && analysis.names.bindingOf(pattern).references.length === 1;
  const isKept = holder?.kind === "let" && !(isOnlyTested(holder) && /^(?:can|may)_/.test(column));
  return isFlag && !isFiltered && !isKept && !isResult(analysis, node) ? column : null;
}

const ROW_HINT = "the query always gives a row: name its column with `as`, and test that";

/** As in `if !verify(request) { reply 401 }`, where `verify` gives `{ valid: false }`, in `if checked.errors`, or in `if !items`. */
function checkMapTest({ analysis, typer, report }: Checker, node: Expr): void {
  if (typer.of(node).kinds === LIST && guardTests(analysis).has(node) && !isComparedNearby(analysis, node))
    report(conditionCollection(node.at, mention(node), "list", "test its length, as in `len(items) == 0`"));
  const whole = node.kind === "field" ? node.target : takenFrom(analysis, node);
  if (whole && "name" in node && node.name === "errors" && analysis.asCallOf(definitionOf(analysis, whole), "validate"))
    report(conditionCollection(node.at, mention(node), "map", "test `value`, which is null if the data is wrong"));
  const helper = guardTests(analysis).has(definitionOf(analysis, node)) ? helperBehind(analysis, node) : null;
  if (!helper || analysis.resultKinds(helper) !== MAP) return;
  report(conditionCollection(node.at, mention(node), "map", "test one of its fields"));
}

export function checkCollectionTest(checker: Checker, node: Expr): void {
  const { analysis, report } = checker;
  const found = builtinBehind(analysis, node) ?? queryAmongBools(analysis, node);
  if (!found) {
    checkMapTest(checker, node);
    return;
  }
  const { builtin, call, kinds } = found;
  // A query that could not be run fails the condition. Only one that writes can be refused, and so be false.
  const givesRows = isIntrinsic(call.callee, "db.query") && changeBy(analysis, builtin, call.args) !== "yes";
  const flag = guardTests(analysis).has(definitionOf(analysis, node)) && onlyFlagOf(analysis, call);
  if (kinds === LIST || givesRows)
    report(
      conditionCollection(
        node.at,
        mention(node),
        "list",
        "test its length, as in `len(rows) > 0`; for an error, use `is_err`",
      ),
    );
  else if (isIntrinsic(call.callee, "validate"))
    report(conditionCollection(node.at, mention(node), "map", "its field `value` is null if the data is wrong"));
  else if (kinds === MAP) report(conditionCollection(node.at, mention(node), "map", "test one of its fields"));
  else if (alwaysHasRow(analysis, call)) report(conditionCollection(node.at, mention(node), "map", ROW_HINT));
  else if (flag) report(conditionCollection(node.at, mention(node), "row", `test its column \`${flag}\``));
  else if (ignoresChoice(analysis, node, call))
    report(conditionCollection(node.at, mention(node), "choice", "compare it with a key, or ask with `confirm`"));
}

/** A test of `about` can only mean "was anything picked?", which needs a default of null and a use for the pick. */
function ignoresChoice(analysis: ProgramAnalysis, tested: Expr, { callee, args, node }: CallShape): boolean {
  if (!isIntrinsic(callee, "about")) return false;
  const parent = parentsOf(analysis).get(tested);
  const isKept = tested !== node || (parent?.kind === "logical" && parent.operator === "||");
  return !isKept || args[2]?.kind === "string";
}

/** `around` is the code in which the value may be tested properly as well, which makes the comparison merely needless. */
export function checkNullTest({ analysis, report }: Checker, { left, right, at }: Binary, around: Node): void {
  const isNo = (side: Expr) => side.kind === "null" || (side.kind === "bool" && !side.value);
  const [tested, other] = isNo(left) ? [right, left] : [left, right];
  const found = isNo(other) ? builtinBehind(analysis, tested) : null;
  const helper = other.kind === "bool" && !other.value ? helperBehind(analysis, tested) : null;
  if (helper && refusesWithError(analysis, helper) && !(analysis.resultKinds(helper) & BOOL))
    report(errorNotNull(at, `${helper.name}`, "false"));
  if (!found) return;
  if (alwaysHasRow(analysis, found.call)) report(conditionCollection(at, mention(tested), "map", ROW_HINT));
  if (found.builtin.usesSession && found.kinds === MAP)
    report(conditionCollection(at, mention(tested), "map", "test one of its fields"));
  if (!(found.kinds & ERROR) || found.kinds & (NULL | BOOL) || !(analysis.kindsOf(tested) & ERROR)) return;
  // No report is needed for a write: if its error is never looked at, the request fails at run time.
  if (isIntrinsic(found.call.callee, "db.exec", "db.exec_many")) return;
  const variable = analysis.variableOf(tested);
  const testsForError = (node: Node) => {
    if (node.kind === "field") return node.name === "error" && analysis.variableOf(node.target) === variable;
    if (!isCall(node)) return false;
    const { callee, args } = analysis.callOf(node);
    return isIntrinsic(callee, "is_err") && !!args[0] && analysis.variableOf(args[0]) === variable;
  };
  if (!variable || !containsNode(analysis, around, testsForError, true))
    report(errorNotNull(at, found.call.name, other.kind === "null" ? "null" : "false"));
}
