// A transaction commits whatever its function gives, short of an error or a refusing status. So this keeps the order:
//
//   db.transaction(() => {
//       db.exec("insert into orders ...")?
//       if db.exec("update stock ... where n > 0")?.changes == 0 { return false }
//       true
//   })
//
// `false`, markup and a redirect are also what successful work gives, so they cannot roll back. The check finds the ones
// that stand for a refusal.

import type { Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import type { Diagnostic } from "../../syntax/diagnostic.ts";
import type { Checker } from "../check/checker.ts";
import { argumentsIn, type Clauses, statementAt, statementsAt } from "../database/clauses.ts";
import { definitionOf, entryOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { findOwn, resultsOf } from "../program/exits.ts";
import { BOOL, HTML, isOnly } from "../program/kinds.ts";
import { parentsOf } from "../program/parents.ts";
import { commitPartial, refusalCommits, refusalUndoes } from "./catalogue.ts";
import { guardTests, statusOf } from "./guard-tests.ts";
import { builtinCalledBy, helperBehind, transactionWorkOf } from "./lookups.ts";
import { type Exit, Exits, isRedirect } from "./transaction-exits.ts";
import { askedForChanges, writeAt } from "./transactions.ts";
import { isWording, opensWithNo, reportsFailure, soundsFine, soundsSorry } from "./worded-refusals.ts";
import { isHousekeeping, skipsDuplicates } from "./write-shapes.ts";

const MAX_DEPTH = 4;

/** As in `if account.balance < 0`, on the row of an `update ... returning`. That write has been made. */
function testsReturnedRow(analysis: ProgramAnalysis, condition: Expr): boolean {
  const left =
    condition.kind === "binary" && /^[<>]/.test(condition.operator) && definitionOf(analysis, condition.left);
  return !!left && left.kind === "field" && analysis.asCallOf(definitionOf(analysis, left.target), "db.one") !== null;
}

/** As in `let paid = db.transaction(...)?; if !paid { reply 409 }`, directly or by way of the helper that gives it. */
function refusesOnFalse(analysis: ProgramAnalysis, transaction: Node): boolean {
  const gives = (written: Expr | null, depth = 0): boolean => {
    const node = written && definitionOf(analysis, written);
    if (!node || node === transaction || depth > MAX_DEPTH) return node === transaction;
    const helper = helperBehind(analysis, node);
    return helper !== null && resultsOf(helper).some((result) => gives(result, depth + 1));
  };
  return [...guardTests(analysis)].some(([test, admitsWhen]) =>
    test.kind === "binary" && (test.right.kind === "null" || (test.right.kind === "int" && test.right.value === 0n))
      ? gives(test.left)
      : admitsWhen && gives(test),
  );
}

/** Whether a write's `where` holds all of another's, as when a row's children are deleted by the row's id and owner. */
function repeatsTestOf(analysis: ProgramAnalysis, write: Clauses, other: Clauses | null): boolean {
  if (!other || other.written === write.written || !write.tables.includes(`${other.written}`)) return false;
  const filtersOf = ({ where }: Clauses) => argumentsIn(...where.flat()).map(({ at }) => analysis.names.textAt(at));
  return (
    other.where.flat().every(({ text }) => write.whole.text.includes(text)) &&
    filtersOf(other).every((filter) => filtersOf(write).includes(filter))
  );
}

/** How far a transaction has come at one of its exits. */
interface Progress {
  /** The writes that would stay. One that is tested on the way may well have changed nothing, and is not among them. */
  readonly done: readonly Node[];
  /** The result itself says whether the last write changed a row. */
  readonly isVerdict: boolean;
  /** The last write changed nothing, or was refused, and no later one makes up for it. */
  readonly endsAtFailure: boolean;
}

class HalfCommits {
  private readonly paths: Exits;
  private readonly updatedTables: ReadonlySet<string | null>;
  readonly exits: readonly Exit[];

  constructor(
    private readonly analysis: ProgramAnalysis,
    private readonly transaction: Node,
    private readonly fn: FunctionNode,
  ) {
    this.paths = new Exits(analysis);
    this.exits = this.paths.of(fn);
    const statements = findOwn(fn.body, isCall).flatMap((call) => statementsAt(analysis, call));
    this.updatedTables = new Set(statements.flatMap(({ verb, written }) => (verb === "update" ? written : [])));
  }

  problemWith(exit: Exit, result: Expr): Diagnostic | null {
    const { analysis } = this;
    const { writes } = exit;
    const value = definitionOf(analysis, result);
    const progress = this.progressAt(exit, value);
    const { done, isVerdict, endsAtFailure } = progress;
    const isResponse = builtinCalledBy(analysis, value)?.result === "response";
    const status = isResponse ? statusOf(analysis, value) : 0;
    if (status >= 400)
      return done.length > 0 || (writes.length > 0 && !endsAtFailure) ? refusalUndoes(result.at, `${status}`) : null;
    if (done.length === 0 || entryOf(value, "kept") || (soundsFine(value) && !endsAtFailure)) return null;
    if (isVerdict) return refusalCommits(result.at);
    const isComputed =
      value.kind !== "bool" &&
      (isOnly(analysis.kindsOf(value), BOOL) || builtinCalledBy(analysis, value)?.result === "bool");
    const replacesError =
      value.kind === "logical" && value.operator === "??" && writes.length > 1 && writes.includes(value.left);
    const tellsOfLast =
      (value.kind === "field" && value.name === "changes") || statementAt(analysis, value, "db.one")?.verb === "update";
    const countsLast = tellsOfLast && done.length > 1;
    if ((isComputed || replacesError || countsLast) && refusesOnFalse(analysis, this.transaction))
      return refusalCommits(result.at);
    const isPage = isResponse || isRedirect(value) || isOnly(analysis.kindsOf(value), HTML);
    const mayRefuse = isPage || isFalse(value) || isEmpty(value) || isWording(value) || opensWithNo(value);
    return mayRefuse ? this.problemBesideOthers(exit, result, progress) : null;
  }

  private progressAt({ writes, decisions, repeated }: Exit, value: Expr): Progress {
    const { analysis, paths } = this;
    const isVerdict = value.kind === "binary" && paths.findsNoChange([value, false], writes.slice(-1));
    const tests = isVerdict ? [...decisions, [value, false] as const] : decisions;
    const tested = tests.flatMap(([condition]) =>
      testsReturnedRow(analysis, condition) ? [] : paths.readBy(condition, writes),
    );
    const isWork = (write: Node) => !tested.includes(write) && !this.isHarmless(write as Expr, tested);
    const endsAtFailure = tests.some((test) => paths.findsNoChange(test, writes.slice(-1)));
    return { done: [...writes.filter(isWork), ...repeated], isVerdict, endsAtFailure };
  }

  /** Whether a write is right to keep however the work ends, or changes nothing unless one that is `tested` does. */
  private isHarmless(node: Expr, tested: readonly Node[]): boolean {
    const { analysis } = this;
    const write = writeAt(analysis, node);
    if (!write) return false;
    const testedWrites = tested.map((other) => writeAt(analysis, other as Expr));
    if (skipsDuplicates(write)) {
      // It makes sure of a row that is read and updated next, or it notes a webhook's event, so that a repeat does nothing.
      const notesEvent = /(?:events|webhooks)$/.test(`${write.written}`) && askedForChanges(analysis).has(node);
      const isAboutThatRow = testedWrites.every((other) => other?.written === write.written);
      if (notesEvent || (isAboutThatRow && this.updatedTables.has(write.written))) return true;
    }
    return isHousekeeping(write) || testedWrites.some((other) => repeatsTestOf(analysis, write, other));
  }

  /** A result that could be a refusal or a success is judged by what the function does and gives at its other exits. */
  private problemBesideOthers(exit: Exit, result: Expr, { done, endsAtFailure }: Progress): Diagnostic | null {
    const { analysis, paths, fn, exits } = this;
    const { writes, decisions, repeated } = exit;
    const value = definitionOf(analysis, result);
    const textOf = (node: Expr | null) => node && analysis.names.textAt(node.at);
    const others = exits.filter(
      (other) => textOf(other.result) !== textOf(result) && writes.every((write) => other.writes.includes(write)),
    );
    const skipsWrites = others.some((other) => other.writes.length > writes.length);
    const hasOtherEnd = isEmpty(value) ? skipsWrites || others.some((other) => other.result) : others.length > 0;
    const isEarly = result.kind === "return" || parentsOf(analysis).get(result)?.kind === "return";
    // A query after a write, as of the seats that are now taken, may be there to judge that write.
    const judgesWrites = decisions.some(
      ([condition]) => testsReturnedRow(analysis, condition) || paths.readsDatabase(condition, fn, done[0]),
    );
    // At the function's end, `{ ok: false }` may be a verdict on the work, as on a quiz's answer that was stored.
    const saysNo = isFalse(value) || ((isEarly || judgesWrites) && (reportsFailure(value) || opensWithNo(value)));
    if ((endsAtFailure || saysNo) && (hasOtherEnd || result.kind === "return")) return refusalCommits(result.at);
    if (judgesWrites && exits.length > 1 && soundsSorry(analysis, value)) return refusalCommits(result.at, false);
    // An early `return` in a loop, or after a query such as of the stock, may be either. The program must say which.
    const isOnQuery = decisions.some(([condition]) => paths.readsDatabase(condition, fn));
    const isUnclear = isEmpty(value) ? isOnQuery && hasOtherEnd : (isOnQuery || repeated.length > 0) && skipsWrites;
    if (isEarly && isUnclear) return refusalCommits(result.at, false);
    return skipsWrites && !isRedirect(value) ? commitPartial(result.at) : null;
  }
}

const isFalse = (value: Expr): boolean => value.kind === "bool" && !value.value;
const isEmpty = (value: Expr): boolean => value.kind === "return" || value.kind === "null";

export function checkHalfCommits({ analysis, report }: Checker, transaction: Node): void {
  const fn = transactionWorkOf(analysis, transaction);
  if (!fn) return;
  const search = new HalfCommits(analysis, transaction, fn);
  for (const exit of search.exits) {
    const problem = exit.result && search.problemWith(exit, exit.result);
    if (problem) report(problem);
  }
}
