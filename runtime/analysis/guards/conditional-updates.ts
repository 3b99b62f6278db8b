// A write that finds no row is no error. Code that never reads `changes` goes on as if it had worked:
//
//   db.exec("update stock set n = n - ? where n >= ?", ...)                   // and takes an order that it cannot fill
//   db.exec("delete from tickets where id = ? and owner = ?", ...)            // and frees the seat of someone else's ticket
//   db.exec("update accounts set balance = balance + ? where name = ?", ...)  // and the money reaches no one

import type { Block, Expr, FunctionNode, Let, Logical, Node } from "../../syntax/ast.ts";
import type { Checker } from "../check/checker.ts";
import { argumentsIn, type Clauses, statementAt, statementsAt } from "../database/clauses.ts";
import { definitionOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { findOwn, resultsOf } from "../program/exits.ts";
import { enclosing, parentsOf } from "../program/parents.ts";
import { changesUnread, errorOnlyLogged, guardIneffective, verdictDropped } from "./catalogue.ts";
import { guardTests, refusesWith, testsRefusingWith } from "./guard-tests.ts";
import { builtinCalledBy, droppedValues, helperBehind, withoutTry } from "./lookups.ts";
import { supplierOf } from "./matches.ts";
import { middlewareFunctions } from "./middleware.ts";
import { testsCaller } from "./roles.ts";
import { strangersOf } from "./strangers.ts";
import { askedForChanges, type Transaction, transactionsOf, writeAt, writesIn } from "./transactions.ts";
import { reportsFailure } from "./worded-refusals.ts";
import { changesSome, claims, followsOn, movesOf, picksOneRow, signOf, withdraws } from "./write-shapes.ts";

/**
 * Whether the rest of a transaction goes on as if a write that may find no row had worked: it takes an order that the stock
 * cannot fill, or refunds one that was cancelled before. No test is needed where the transaction has just read that column.
 */
function mayBeHalfDone(write: Clauses, { statements, fields }: Transaction): boolean {
  const readsColumn = ({ verb, tables, whole }: Clauses) =>
    verb === "select" &&
    tables.includes(`${write.written}`) &&
    write.stores.some(({ column }) => fields.has(`${column}`) || whole.words.includes(`${column}`));
  const gives = ({ verb, stores, written }: Clauses) =>
    verb === "insert" ? !RECORDS_EVENTS.test(`${written}`) : stores.some((store) => signOf(store) === "+");
  const paysOut = (other: Clauses) =>
    other.written !== write.written && other.stores.some(signOf) && !other.whole.words.includes("select");
  if (statements.some(readsColumn)) return false;
  if (withdraws(write)) return statements.some(gives);
  return claims(write) && picksOneRow(write) && statements.slice(statements.indexOf(write) + 1).some(paysOut);
}

const RECORDS_EVENTS = /audit|(?:^|_)logs?$|history|activity|notification/;

/** Whether a helper reports that its write was not made: it takes from a stock or claims a row, and may give `false` or `{ ok: false }`. */
function mayRefuse(analysis: ProgramAnalysis, helper: FunctionNode): boolean {
  const statements = findOwn(helper.body, () => true).flatMap((node) => statementsAt(analysis, node));
  const takes = statements.some((write) => claims(write) || write.stores.some((store) => signOf(store) === "-"));
  const mayBeFalse = (result: Expr | null) =>
    result?.kind === "bool" ? !result.value : result?.kind === "binary" && /^[<>=!]/.test(result.operator);
  return takes && resultsOf(helper).some((result) => reportsFailure(result) || mayBeFalse(result));
}

/** As in `let taken = db.exec("update ... balance - ?"); if is_err(taken) { log.error(...) }`, after which the work goes on. */
function isOnlyLogged(analysis: ProgramAnalysis, statement: Let | Logical): boolean {
  const value = statement.kind === "let" ? statement.value : statement.left;
  const write = isCall(value) ? writeAt(analysis, value) : null;
  if (!write || !movesOf(write).length) return false;
  const logs = (node: Node | null): boolean =>
    node?.kind === "block" ? node.body.every(logs) : !node || builtinCalledBy(analysis, node)?.reports === true;
  if (statement.kind === "logical") return statement.operator !== "&&" && logs(statement.right);
  if (statement.pattern.kind !== "namePattern") return false;
  const leadsToLog = (node: Node): boolean => {
    const parent = parentsOf(analysis).get(node);
    if (parent?.kind === "if") return parent.condition === node && logs(parent.whenTrue) && logs(parent.whenFalse);
    if (!parent || ["block", "try", "logical", "function"].includes(parent.kind)) return false;
    return logs(parent) || leadsToLog(parent);
  };
  const { references } = analysis.names.bindingOf(statement.pattern);
  return references.length > 0 && references.every(leadsToLog);
}

/** The bodies of a loop or a `map` with which a transaction ends. What they give reaches the caller only after the commit. */
function roundsEnding(analysis: ProgramAnalysis, { work }: Transaction): Expr[] {
  return resultsOf(work)
    .flatMap((result) => {
      if (result?.kind === "for") return result.body;
      const isMap = result && builtinCalledBy(analysis, result)?.resultHolds === "callback-results";
      const callback = isMap ? analysis.asCall(result)?.args[1] : null;
      return callback?.kind === "function" ? callback.body : [];
    })
    .filter((body) => body.kind === "block" && body.body.length > 1);
}

/** Outside a transaction, no other write is taken to depend on one that may be refused. */
export function checkTransactionWrites({ analysis, report }: Checker): void {
  for (const transaction of transactionsOf(analysis)) {
    for (const call of transaction.blocks.flatMap((block) => writesIn(analysis, block))) {
      const write = writeAt(analysis, call) as Clauses;
      // The caller may read the `changes` of the last write, but by then all that came before it is committed.
      const isFirst = write === transaction.statements.find(({ written }) => written !== null);
      if (isFirst && askedForChanges(analysis).has(transaction.call)) continue;
      if (mayBeHalfDone(write, transaction)) report(changesUnread(definitionOf(analysis, call).at));
    }
    const writeCount = transaction.statements.filter(({ written }) => written !== null).length;
    for (const statement of writeCount > 1 ? transaction.blocks.flatMap(({ body }) => body) : [])
      if ((statement.kind === "let" || statement.kind === "logical") && isOnlyLogged(analysis, statement))
        report(errorOnlyLogged(statement.at));
    const statements = transaction.blocks.flatMap(({ body }) => body.slice(0, -1));
    const rounds = writeCount > 1 ? roundsEnding(analysis, transaction) : [];
    for (const dropped of [...statements, ...rounds].flatMap(droppedValues)) {
      const helper = helperBehind(analysis, withoutTry(dropped));
      if (helper && mayRefuse(analysis, helper)) report(verdictDropped(dropped.at, `${helper.name}`, "test"));
    }
  }
}

/** These say "not yours" or "not there". Any other status may be the answer to a constraint that the write broke. */
const NO_SUCH_ROW = [401, 403, 404, 410];

/** In `let used = db.exec("update ..."); if !used { reply 404 }`, the result is true however many rows changed. */
export function checkTestedUpdates({ analysis, report }: Checker): void {
  if (!analysis.facts.usesDatabase) return;
  const fallbacks = [...parentsOf(analysis).keys()].flatMap((node) =>
    node.kind === "logical" && node.operator === "??" && refusesWith(analysis, node.right, NO_SUCH_ROW)
      ? node.left
      : [],
  );
  const askingForRow = new Set(
    [...testsRefusingWith(analysis, NO_SUCH_ROW).keys(), ...fallbacks].map((test) => definitionOf(analysis, test)),
  );
  const endingMiddleware = new Set(
    middlewareFunctions(analysis)
      .flatMap(resultsOf)
      .map((result) => result && definitionOf(analysis, result)),
  );
  for (const test of new Set([...guardTests(analysis).keys(), ...askingForRow])) {
    const write = statementAt(analysis, test, "db.exec");
    if (!write || askedForChanges(analysis).has(test)) continue;
    // A middleware may end in a write that only keeps books, such as of the visitor's last visit.
    const asksForRow = askingForRow.has(test) && write.where.length > 0 && !endingMiddleware.has(test);
    if (withdraws(write) || claims(write) || asksForRow) report(changesUnread(test.at));
  }
}

/** Whether a function around the write tests the visitor itself, so that the owner in its `where` is only a second lock. */
function isTestedBefore(analysis: ProgramAnalysis, node: Node): boolean {
  const fn = enclosing(analysis, node, "function");
  return fn?.kind === "function" && (testsCaller(analysis, fn) || isTestedBefore(analysis, fn));
}

/** A write that is limited to the visitor's own row, beside one that is not, and that runs even if the row is not theirs. */
export function checkOwnedWrites({ analysis, report }: Checker, block: Block): void {
  const writes = writesIn(analysis, block);
  if (writes.length === 0) return;
  const statementOf = (write: Expr) => writeAt(analysis, write) as Clauses;
  const isOwn = (value: Expr) =>
    supplierOf(analysis, value) === "visitor" ||
    (value.kind === "field" && value.name === "id" && strangersOf(analysis).dependsOnVisitor(value));
  const inLoops = block.body.flatMap((one) =>
    one.kind === "for" && one.body.kind === "block" && !strangersOf(analysis).dependsOnVisitor(one.source)
      ? writesIn(analysis, one.body)
      : [],
  );
  for (const write of writes) {
    const values = argumentsIn(statementOf(write).whole);
    const picksRow = values.some((value) => !strangersOf(analysis).dependsOnVisitor(value));
    if (!changesSome(statementOf(write)) || !picksRow || !values.some(isOwn)) continue;
    const isForAnyone = (other: Expr) =>
      followsOn(statementOf(other)) && !strangersOf(analysis).dependsOnVisitor(other);
    const others = [...writes, ...inLoops].filter(isForAnyone);
    if (others.length === 0 || isTestedBefore(analysis, write)) continue;
    if (others.some(({ at }) => at.start > write.at.start)) report(changesUnread(write.at));
    // A row's children are deleted first, for their foreign key's sake.
    const keys = values.map(({ at }) => analysis.names.textAt(at));
    const isOfSameRow = (other: Expr) =>
      argumentsIn(statementOf(other).whole).some(({ at }) => keys.includes(analysis.names.textAt(at)));
    for (const { at } of others.filter((other) => other.at.start < write.at.start && isOfSameRow(other)))
      report(
        guardIneffective(
          at,
          "this runs for anyone, since only a later statement tests the owner",
          "look the row up by its owner first, and refuse if there is none",
        ),
      );
  }
}
