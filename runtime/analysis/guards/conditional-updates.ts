// A write that finds no row is no error. Code that never reads `changes` goes on as if it had worked:
//
//   db.exec("update stock set n = n - ? where n >= ?", ...)                   // and takes an order that it cannot fill
//   db.exec("delete from tickets where id = ? and owner = ?", ...)            // and frees the seat of someone else's ticket
//   db.exec("update accounts set balance = balance + ? where name = ?", ...)  // and the money reaches no one

import type { Block, Expr, Node, Pattern } from "../../syntax/ast.ts";
import { walk } from "../../syntax/walk.ts";
import type { Checker } from "../check/checker.ts";
import { makersOf } from "../flow/joined-text.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { findOwn, isExpression, resultsOf } from "../program/exits.ts";
import { enclosing, parentsOf } from "../program/parents.ts";
import { changesUnread, verdictDropped } from "./catalogue.ts";
import { helperBehind, sqlOf, transactionAround, transactionWorkOf, withoutTry } from "./lookups.ts";
import { guardTests, supplierOf } from "./matches.ts";
import { testsCaller } from "./roles.ts";
import { strangersOf } from "./strangers.ts";

/** Takes from a column only if enough is there. */
const WITHDRAWS = /^\s*update\b.*\bset\b.*\b(\w+)\s*=\s*\1\s*-.*\bwhere\b.*\b\1\s*>/is;
/** Sets a column only if it has not been set yet, as in `set used = 1 where code = ? and used = 0`. */
const CLAIMS = /^\s*update\b.*\bset\s+(\w+)\s*=.*\bwhere\b.*(?:\bnot\s+\1\b|\b\1\s*(?:is\s+null|=\s*(?:0|false|')))/is;

/** Adds an amount to a column of one row, or takes it off. A step of 1 is more likely a counter, whose row may be gone. */
const MOVES = /^\s*update\s+(\w+)\s+set\s+(\w+)\s*=\s*\2\s*([-+])\s*(?!1\s)\S+\s+where\s+\w+\s*=/i;
const CHANGES_SOME = /^\s*(?:update|delete)\b.*\bwhere\b.*\band\b/is;
const FOLLOWS_ON = /^\s*(?:delete\b|update\b.*\bset\s+(\w+)\s*=\s*\1\s*[-+])(?!.*\bselect\b)/is;

/** The calls whose `changes` the program reads. */
const askedForChanges = oncePerProgram((analysis): ReadonlySet<Node> => {
  const takesChanges = (pattern: Pattern) =>
    pattern.kind === "mapPattern" && pattern.entries.some(({ keys }) => keys[0] === "changes");
  const results = [...parentsOf(analysis).keys()].flatMap((node) => {
    if (node.kind === "field") return node.name === "changes" ? node.target : [];
    if (node.kind === "let") return takesChanges(node.pattern) ? node.value : [];
    return node.kind === "match" && node.arms.some(({ pattern }) => takesChanges(pattern)) ? node.subject : [];
  });
  return new Set(makersOf(analysis, results, (maker) => (maker.kind === "try" ? maker.value : null)));
});

/** The calls of `db.exec` that are statements of their own in a block. */
const writesIn = (analysis: ProgramAnalysis, { body }: Block): Expr[] =>
  body
    .filter(isExpression)
    .map(withoutTry)
    .filter((call) => sqlOfWrite(analysis, call) !== "" && !askedForChanges(analysis).has(call));

const sqlOfWrite = (analysis: ProgramAnalysis, node: Expr): string => sqlOf(analysis, node, "db.exec");

/** A counter that stops at zero needs no test, and nor does a stock that the transaction has just read. */
function mayOversell(analysis: ProgramAnalysis, call: Expr): boolean {
  const sql = sqlOfWrite(analysis, call);
  const work = WITHDRAWS.test(sql) && transactionAround(analysis, call);
  if (!work) return false;
  const texts: string[] = [];
  walk(work, (node) => void (node.kind === "string" && texts.push(node.value)));
  const [, table] = /update\s+\W?(\w+)/i.exec(sql) ?? [];
  const readsStock = new RegExp(`^\\s*select\\b.*\\b${table}\\b`, "is");
  return (
    texts.some((text) => /^\s*insert\b|\bset\s+(\w+)\s*=\s*\1\s*\+/i.test(text)) &&
    !texts.some((text) => readsStock.test(text))
  );
}

/** `dropped` is a statement whose value nothing uses. Outside a transaction, no other write is taken to depend on it. */
export function checkDroppedUpdate({ analysis, report }: Checker, dropped: Expr): void {
  const call = withoutTry(dropped);
  const helper = helperBehind(analysis, call);
  const comparesChanges = (result: Expr | null) =>
    result?.kind === "binary" && result.left.kind === "field" && result.left.name === "changes";
  if (mayOversell(analysis, call)) report(changesUnread(call.at));
  else if (helper && resultsOf(helper).some(comparesChanges) && transactionAround(analysis, call))
    report(verdictDropped(call.at, `${helper.name}`, "test"));
}

/** In `let used = db.exec("update ..."); if !used { reply 403 }`, the result is true however many rows changed. */
export function checkTestedUpdates({ analysis, report }: Checker): void {
  for (const test of guardTests(analysis).keys()) {
    const sql = sqlOfWrite(analysis, test);
    if (!WITHDRAWS.test(sql) && !CLAIMS.test(sql)) continue;
    if (!askedForChanges(analysis).has(test)) report(changesUnread(test.at));
  }
}

/** Whether a function around the write tests the visitor itself, so that the owner in its `where` is only a second lock. */
function isTestedBefore(analysis: ProgramAnalysis, node: Node): boolean {
  const fn = enclosing(analysis, node, "function");
  return fn?.kind === "function" && (testsCaller(analysis, fn) || isTestedBefore(analysis, fn));
}

/** A write that is limited to the visitor's own row, and then one that is not, and that runs even if the row is not theirs. */
export function checkOwnedWrites({ analysis, report }: Checker, block: Block): void {
  const writes = writesIn(analysis, block);
  if (writes.length === 0) return;
  const valuesOf = (write: Expr) => analysis.asCall(write)?.args.slice(1) ?? [];
  const isOwn = (value: Expr) =>
    supplierOf(analysis, value) === "visitor" ||
    (value.kind === "field" && value.name === "id" && strangersOf(analysis).dependsOnVisitor(value));
  const inLoops = block.body.flatMap((one) =>
    one.kind === "for" && one.body.kind === "block" && !strangersOf(analysis).dependsOnVisitor(one.source)
      ? writesIn(analysis, one.body)
      : [],
  );
  for (const write of writes) {
    const values = valuesOf(write);
    const picksRow = values.some((value) => !strangersOf(analysis).dependsOnVisitor(value));
    if (!CHANGES_SOME.test(sqlOfWrite(analysis, write)) || !picksRow || !values.some(isOwn)) continue;
    const dependsOnIt = (later: Expr) =>
      later.at.start > write.at.start &&
      FOLLOWS_ON.test(sqlOfWrite(analysis, later)) &&
      !strangersOf(analysis).dependsOnVisitor(later);
    if ([...writes, ...inLoops].some(dependsOnIt) && !isTestedBefore(analysis, write)) report(changesUnread(write.at));
  }
}

/** The updates of transfers in transactions whose `changes` nothing reads. The emitter makes one fail if it finds no row. */
export const halvesOfTransfers = oncePerProgram((analysis): ReadonlySet<Node> => {
  const halves = [...parentsOf(analysis).keys()].flatMap((node) => {
    const fn = transactionWorkOf(analysis, node);
    if (fn?.body.kind !== "block" || askedForChanges(analysis).has(node)) return [];
    const writes = findOwn(fn.body, (one) => analysis.asCallOf(one, "db.exec")) as Expr[];
    const moves = writes.flatMap((write) => {
      const [, table, column, sign] = MOVES.exec(sqlOfWrite(analysis, write)) ?? [];
      // An update that finds no row may be followed by the insert that makes one.
      const inserts = new RegExp(`\\binto\\s+${table}\\b`, "i");
      if (writes.some((later) => later.at.start > write.at.start && inserts.test(sqlOfWrite(analysis, later))))
        return [];
      return sign ? [{ write, place: `${table}.${column}`, sign }] : [];
    });
    const unread = writesIn(analysis, fn.body);
    return moves.filter(
      (one) =>
        unread.includes(one.write) && moves.some((other) => other.place === one.place && other.sign !== one.sign),
    );
  });
  return new Set(halves.map(({ write }) => write));
});
