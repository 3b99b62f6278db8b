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

import type { Builtin } from "../../builtins/declare.ts";
import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import { isWithin } from "../../syntax/walk.ts";
import type { Checker } from "../check/checker.ts";
import { argumentsIn, type Clauses, statementsAt } from "../database/clauses.ts";
import { leadsToIntrinsic, runs } from "../graph/graph.ts";
import { definitionOf, entryOf, fixedValue } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { earlyExits, findOwn, resultsOf } from "../program/exits.ts";
import { BOOL, HTML, isOnly } from "../program/kinds.ts";
import { parentsOf } from "../program/parents.ts";
import { changeBy } from "../tools/changes.ts";
import { commitPartial, refusalCommits, refusalUndoes } from "./catalogue.ts";
import { guardTests } from "./guard-tests.ts";
import { helperBehind, transactionWorkOf, withoutTry } from "./lookups.ts";
import { writeAt } from "./transactions.ts";
import { isWording, reportsFailure } from "./worded-refusals.ts";
import { isHousekeeping } from "./write-shapes.ts";

const MAX_DEPTH = 4;

const SOUNDS_SORRY = /\b(?:sold.?out|sorry|insufficient|not.enough|too.many)\b|[/?=](?:full|error)\b/i;

const SOUNDS_FINE =
  /^(?:ok|done|saved|partial|pending|queued|recorded|reported|ignored|skipped|created|updated|received)$/i;

const writers = oncePerProgram((analysis) =>
  analysis.graph.reach(
    (edge) =>
      runs(edge) &&
      leadsToIntrinsic(edge, "db.exec", "db.exec_many", "db.one", "db.query") &&
      changeBy(analysis, edge.to as Builtin, edge.call?.args ?? null) === "yes",
    runs,
  ),
);

const readers = oncePerProgram(({ graph }) =>
  graph.reach((edge) => runs(edge) && leadsToIntrinsic(edge, "db.one", "db.query"), runs),
);

/** A `reply` that commits, as any below 400 does, and may still be meant as a refusal. */
const isRedirect = (node: Node): boolean => node.kind === "reply" && node.status >= 300 && node.status < 400;

/** A condition, and the outcome that it had. */
type Decision = readonly [condition: Expr, outcome: boolean];

/** One way in which the function ends. */
interface Exit {
  readonly result: Expr | null;
  /** The writes that may have run on the way. */
  readonly writes: readonly Node[];
  readonly decisions: readonly Decision[];
  /** The writes of the loops that it is in, which earlier rounds may have made. */
  readonly repeated: readonly Node[];
}

class Exits {
  private readonly parents: ReadonlyMap<Node, Node>;

  constructor(private readonly analysis: ProgramAnalysis) {
    this.parents = parentsOf(analysis);
  }

  /** A helper whose result is passed on has exits of its own, which come after the writes `before` its call. */
  of(fn: FunctionNode, before: readonly Node[] = [], entered = new Set([fn])): Exit[] {
    const { analysis } = this;
    const all = findOwn(fn.body, (node) => analysis.graph.edgesAt(node).some(writers(analysis).through));
    const bareReturns = earlyExits(fn.body).filter(({ value }) => value === null);
    const redirects = findOwn(fn.body, (node) => node.kind === "reply").filter(isRedirect);
    return [...resultsOf(fn), ...bareReturns, ...redirects].flatMap((result): Exit[] => {
      if (!result) return [{ result, writes: [...before, ...all], decisions: [], repeated: [] }];
      const around = this.around(result, fn);
      const writes = [...before, ...all.filter((write) => this.mayPrecede(write, result, fn))];
      const called = withoutTry(fixedValue(analysis, withoutTry(result)) ?? result);
      const callee = isCall(called) ? analysis.callOf(called).callee : null;
      if (callee?.kind === "function" && all.includes(called) && !entered.has(callee.fn)) {
        const earlier = writes.filter((write) => write !== called);
        return this.of(callee.fn, earlier, entered.add(callee.fn));
      }
      const loops = around.filter(({ kind }) => kind === "for" || kind === "while");
      const decisions = around.flatMap((node): Decision[] =>
        (node.kind === "if" || node.kind === "ternary") && !isWithin(result, node.condition)
          ? [[node.condition, isWithin(result, node.whenTrue)]]
          : node.kind === "logical" && isWithin(result, node.right)
            ? [[node.left, node.operator === "&&"]]
            : [],
      );
      return [
        { result, writes, decisions, repeated: all.filter((write) => loops.some((loop) => isWithin(write, loop))) },
      ];
    });
  }

  /** The nodes that enclose one in its function, from the inside out. */
  private around(node: Node, fn: FunctionNode): Node[] {
    const parent = this.parents.get(node);
    return parent && parent !== fn ? [parent, ...this.around(parent, fn)] : [];
  }

  /** It comes first, and is neither in another branch of the same choice nor in a block that returns by itself. */
  private mayPrecede(write: Node, result: Expr, fn: FunctionNode): boolean {
    if (write.at.start >= result.at.end) return false;
    let inner = write;
    for (const node of this.around(write, fn)) {
      if (isWithin(result, node)) {
        if (node.kind === "match") return inner === node.subject || isWithin(result, inner);
        return (node.kind !== "if" && node.kind !== "ternary") || inner === node.condition || isWithin(result, inner);
      }
      const last = node.kind === "block" ? node.body.at(-1) : node;
      if (last?.kind === "return" || last?.kind === "reply") return false;
      inner = node;
    }
    return true;
  }

  /** The writes whose result an expression reads. */
  readBy(node: Node, writes: readonly Node[]): Node[] {
    const names = findOwn(node, ({ kind }) => kind === "name") as Expr[];
    const places = [node, ...names.flatMap((name) => this.analysis.variableOf(name)?.values ?? [])];
    return writes.filter((write) => places.some((place) => isWithin(write, place)));
  }

  readsDatabase(condition: Expr, fn: FunctionNode, after?: Node): boolean {
    const queries = findOwn(fn.body, (node) => this.analysis.graph.edgesAt(node).some(readers(this.analysis).through));
    return this.readBy(condition, queries).some((query) => !after || query.at.start > after.at.start);
  }

  /** Whether the decision says that one of the writes changed nothing, or was refused. */
  findsNoChange([written, outcome]: Decision, writes: readonly Node[]): boolean {
    const { analysis } = this;
    const test = written.kind === "try" ? written.value : (fixedValue(analysis, written) ?? written);
    const isOfWrite = (node: Expr): boolean => {
      const value = node.kind === "try" ? node.value : (fixedValue(analysis, node) ?? node);
      if (value !== node) return isOfWrite(value);
      return node.kind === "field" ? node.name === "changes" && isOfWrite(node.target) : writes.includes(node);
    };
    if (test !== written && test.kind !== "name") return this.findsNoChange([test, outcome], writes);
    if (test.kind === "unary") return this.findsNoChange([test.operand, !outcome], writes);
    if (test.kind === "logical")
      return [test.left, test.right].some((one) => this.findsNoChange([one, outcome], writes));
    const readsError = (written: Expr) => {
      const node = fixedValue(analysis, written) ?? written;
      if (node.kind === "field") return node.name === "error" && isOfWrite(node.target);
      const call = isCall(node) ? analysis.callOf(node) : null;
      return call !== null && isIntrinsic(call.callee, "is_err", "db.error_kind") && call.args.some(isOfWrite);
    };
    if (readsError(test)) return outcome;
    if (test.kind === "binary" && readsError(test.left))
      return outcome === ((test.operator === "==") !== (test.right.kind === "null"));
    if (test.kind !== "binary") return !outcome && isOfWrite(test);
    const bound = test.right.kind === "int" ? test.right.value : test.right.kind === "null" ? 0n : null;
    if (bound === null || !isOfWrite(test.left)) return false;
    const whenNone = { "==": bound === 0n, "!=": bound !== 0n, "<": bound > 0n, "<=": true, ">": false, ">=": false };
    return whenNone[test.operator as keyof typeof whenNone] === outcome;
  }
}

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
    test.kind === "binary" && test.right.kind === "null" ? gives(test.left) : admitsWhen && gives(test),
  );
}

/** Whether a write leaves nothing half done: it is housekeeping, or it makes the same test as one that is `tested`. */
function isHarmless(analysis: ProgramAnalysis, fn: FunctionNode, node: Node, tested: readonly Node[]): boolean {
  const write = writeAt(analysis, node as Expr);
  if (!write) return false;
  const after = findOwn(fn.body, ({ at }) => at.start > node.at.end).flatMap((one) => statementsAt(analysis, one));
  const filtersOf = ({ where }: Clauses) => argumentsIn(...where.flat()).map(({ at }) => analysis.names.textAt(at));
  const repeatsTestOf = (other: Clauses | null) =>
    !!other &&
    other.written !== write.written &&
    write.tables.includes(`${other.written}`) &&
    other.where.flat().every(({ text }) => write.whole.text.includes(text)) &&
    filtersOf(other).every((filter) => filtersOf(write).includes(filter));
  return isHousekeeping(write, after) || tested.some((other) => repeatsTestOf(writeAt(analysis, other as Expr)));
}

export function checkHalfCommits({ analysis, report }: Checker, transaction: Node): void {
  const fn = transactionWorkOf(analysis, transaction);
  if (!fn) return;
  const paths = new Exits(analysis);
  const exits = paths.of(fn);
  for (const exit of exits) {
    const { result, writes, decisions, repeated } = exit;
    if (!result) continue;
    const value = definitionOf(analysis, result);
    const call = isCall(value) ? analysis.callOf(value) : null;
    const isResponse = call?.callee.kind === "builtin" && call.callee.builtin.result === "response";
    const [status] = isResponse ? call.args : [];
    // A write that is tested on the way here may well have changed nothing, so it is no work to be left half done.
    const isVerdict = value.kind === "binary" && paths.findsNoChange([value, false], writes.slice(-1));
    const tests = isVerdict ? [...decisions, [value, false] as const] : decisions;
    const tested = tests.flatMap(([condition]) =>
      testsReturnedRow(analysis, condition) ? [] : paths.readBy(condition, writes),
    );
    const isWork = (write: Node) => !tested.includes(write) && !isHarmless(analysis, fn, write, tested);
    const done = [...writes.filter(isWork), ...repeated];
    // In `if update.changes == 0 { insert; redirect(...) }`, the branch makes up for the write that changed nothing.
    const endsAtFailure = tests.some((test) => paths.findsNoChange(test, writes.slice(-1)));
    if (status?.kind === "int" && status.value >= 400n) {
      if (done.length > 0 || (writes.length > 0 && !endsAtFailure)) report(refusalUndoes(result.at, `${status.value}`));
      continue;
    }
    if (done.length === 0 || entryOf(value, "kept") || (value.kind === "string" && SOUNDS_FINE.test(value.value)))
      continue;
    const isFalse = value.kind === "bool" && !value.value;
    const isPage = isResponse || isRedirect(value) || isOnly(analysis.kindsOf(value), HTML);
    const isEmpty = value.kind === "return" || value.kind === "null";
    const isComputed = value.kind !== "bool" && !isVerdict && isOnly(analysis.kindsOf(value), BOOL);
    const replacesError =
      value.kind === "logical" && value.operator === "??" && writes.length > 1 && writes.includes(value.left);
    if ((isComputed || replacesError) && refusesOnFalse(analysis, transaction)) report(refusalCommits(result.at));
    if (!isFalse && !isPage && !isVerdict && !isEmpty && !isWording(value)) continue;
    const fuller = exits.filter((other) => other !== exit && writes.every((write) => other.writes.includes(write)));
    const isAlike = (other: Expr | null) =>
      !!other && analysis.names.textAt(other.at) === analysis.names.textAt(result.at);
    const others = fuller.filter((other) => !isAlike(other.result));
    const skipsWrites = others.some((other) => other.writes.length > writes.length);
    // An early `return` in a loop, or after a query such as of the stock, may be a refusal or a success. The program must say which.
    const isOnQuery = decisions.some(([condition]) => paths.readsDatabase(condition, fn));
    const isEarly = result.kind === "return" || parentsOf(analysis).get(result)?.kind === "return";
    const hasOtherEnd = isEmpty ? skipsWrites || others.some((other) => other.result) : others.length > 0;
    // A query after a write, as of the seats that are now taken, may be there to judge that write.
    const judgesWrites = decisions.some(
      ([condition]) => testsReturnedRow(analysis, condition) || paths.readsDatabase(condition, fn, done[0]),
    );
    const saysNo = isFalse || (judgesWrites && reportsFailure(value));
    const regretsWrites = judgesWrites && SOUNDS_SORRY.test(analysis.names.textAt(value.at));
    if (isVerdict || ((endsAtFailure || saysNo) && hasOtherEnd)) report(refusalCommits(result.at));
    else if (regretsWrites && exits.length > 1) report(refusalCommits(result.at, false));
    else if (isEarly && (isEmpty ? isOnQuery && hasOtherEnd : (isOnQuery || repeated.length > 0) && skipsWrites))
      report(refusalCommits(result.at, false));
    else if (skipsWrites && !isRedirect(value)) report(commitPartial(result.at));
  }
}
