// What each transaction of a program writes, through its helpers, and which of those writes move an amount.

import type { Block, Expr, FunctionNode, Node, Pattern, Stmt } from "../../syntax/ast.ts";
import { argumentsIn, type Clauses, insertsInto, statementAt, statementsAt } from "../database/clauses.ts";
import { makersOf } from "../flow/joined-text.ts";
import { isFunction, runs } from "../graph/graph.ts";
import { definitionOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import { findOwn } from "../program/exits.ts";
import { enclosing, parentsOf } from "../program/parents.ts";
import { helperBehind, transactionWorkOf } from "./lookups.ts";
import { areOpposite, moveOf, movesOf } from "./write-shapes.ts";

/** The calls whose `changes` the program reads. */
export const askedForChanges = oncePerProgram((analysis): ReadonlySet<Node> => {
  const takesChanges = (pattern: Pattern) =>
    pattern.kind === "mapPattern" && pattern.entries.some(({ keys }) => keys[0] === "changes");
  const results = [...parentsOf(analysis).keys()].flatMap((node) => {
    if (node.kind === "field") return node.name === "changes" ? node.target : [];
    if (node.kind === "index") return node.index.kind === "string" && node.index.value === "changes" ? node.target : [];
    // A result that is put in a list may be looked at with the others.
    if (node.kind === "list") return node.items.filter((item) => item.kind === "name");
    if (node.kind === "let") return takesChanges(node.pattern) ? node.value : [];
    return node.kind === "match" && node.arms.some(({ pattern }) => takesChanges(pattern)) ? node.subject : [];
  });
  return new Set(makersOf(analysis, results, (maker) => (maker.kind === "try" ? maker.value : null)));
});

export const writeAt = (analysis: ProgramAnalysis, node: Expr): Clauses | null =>
  statementAt(analysis, definitionOf(analysis, node), "db.exec");

/** What a statement evaluates first, with any test for an error left off. `let _ =` says that no row is fine, so it has none. */
function headOf(analysis: ProgramAnalysis, node: Stmt): Stmt | null {
  if (node.kind === "let") return node.pattern.kind === "wildcardPattern" ? null : headOf(analysis, node.value);
  if (node.kind === "try") return headOf(analysis, node.value);
  if (node.kind === "unary") return headOf(analysis, node.operand);
  if (node.kind === "if" || node.kind === "ternary") return headOf(analysis, node.condition);
  if (node.kind === "match") return headOf(analysis, node.subject);
  if (node.kind === "logical" || node.kind === "binary") return headOf(analysis, node.left);
  return analysis.asCallOf(node, "is_err", "db.error_kind")?.args[0] ?? node;
}

/** The calls in a block that write, by themselves or as the result of a helper, and whose `changes` nothing reads. */
export const writesIn = (analysis: ProgramAnalysis, { body }: Block): Expr[] =>
  body.flatMap((statement) => {
    const call = headOf(analysis, statement);
    if (!call || !isCall(call) || !writeAt(analysis, call)) return [];
    return askedForChanges(analysis).has(definitionOf(analysis, call)) ? [] : [call];
  });

export interface Transaction {
  readonly call: Node;
  readonly work: FunctionNode;
  /** All that its function and the helpers of that may run. */
  readonly statements: readonly Clauses[];
  /** The calls that run them. */
  readonly queries: readonly Node[];
  readonly blocks: readonly Block[];
  /** The names of the fields that they read. */
  readonly fields: ReadonlySet<string>;
  readonly helperCalls: readonly CallShape[];
}

/** Helpers are followed this many calls deep, so that many transactions over one long chain of them take linear time. */
const HELPER_DEPTH = 4;

function nodesInReach({ graph }: ProgramAnalysis, work: FunctionNode): Node[] {
  const depths = new Map([[work, 0]]);
  for (const [fn, depth] of depths)
    for (const { to } of depth < HELPER_DEPTH ? graph.edgesFrom(fn).filter(runs) : [])
      if (isFunction(to) && !depths.has(to)) depths.set(to, depth + 1);
  return [...depths.keys()].flatMap(({ body }) => findOwn(body, () => true));
}

export const transactionsOf = oncePerProgram((analysis): Transaction[] =>
  [...parentsOf(analysis).keys()].flatMap((call) => {
    const work = transactionWorkOf(analysis, call);
    if (!work) return [];
    const nodes = nodesInReach(analysis, work);
    const queries = nodes.filter((node) => statementsAt(analysis, node).length > 0);
    return {
      call,
      work,
      statements: queries.flatMap((node) => statementsAt(analysis, node)),
      queries,
      blocks: nodes.filter((node) => node.kind === "block"),
      fields: new Set(nodes.flatMap((node) => (node.kind === "field" ? node.name : []))),
      helperCalls: nodes
        .flatMap((node) => analysis.asCall(node) ?? [])
        .filter(({ callee }) => callee.kind === "function"),
    };
  }),
);

/** One helper may make both halves of a transfer, as in `add(from, -amount)` and `add(to, amount)`. */
function hasNegatedAmount({ names }: ProgramAnalysis, helperCalls: readonly CallShape[]): boolean {
  const given = new Set(helperCalls.flatMap(({ args }) => args.map(({ at }) => names.textAt(at))));
  return [...given].some((text) => given.has(`-${text}`));
}

/** The updates of transfers in transactions whose `changes` nothing reads. The emitter makes one fail if it finds no row. */
export const halvesOfTransfers = oncePerProgram((analysis): ReadonlySet<Node> => {
  const halves = transactionsOf(analysis).flatMap(({ call, statements, blocks, helperCalls }) => {
    const unread = askedForChanges(analysis).has(call) ? [] : blocks.flatMap((block) => writesIn(analysis, block));
    const ofHelpers = helperCalls.map(({ node }) => writeAt(analysis, node));
    const inPlace = statements.flatMap((one) =>
      ofHelpers.includes(one) ? [] : (moveOf(one)?.amount.values[0]?.of ?? []),
    );
    const given = [...inPlace, ...helperCalls.flatMap(({ args }) => args)].map(({ at }) => analysis.names.textAt(at));
    const isNegated = hasNegatedAmount(analysis, helperCalls);
    const isShared = new Set(given).size < given.length;
    return unread.filter((write) => {
      const statement = writeAt(analysis, write) as Clauses;
      const move = moveOf(statement);
      // An update that finds no row may be followed by the insert that makes one.
      if (!move || insertsInto(statements.slice(statements.indexOf(statement)), statement.written)) return false;
      if (isNegated && unread.some((other) => other !== write && writeAt(analysis, other) === statement)) return true;
      // A helper that is given an amount of its own is no half of a transfer.
      if (helperBehind(analysis, write) && !isShared) return false;
      return statements.some((other) => areOpposite(move, moveOf(other)));
    });
  });
  return new Set(halves);
});

/** For each call that makes a half of a transfer, the column that it changes and the placeholder for the amount. */
export const transferredAmounts = oncePerProgram((analysis) => {
  const found = new Map<Node, { table: string; column: string; slot: number | string }[]>();
  for (const { queries, helperCalls } of transactionsOf(analysis)) {
    const isNegated = hasNegatedAmount(analysis, helperCalls);
    const rowOf = ({ where }: Clauses) =>
      `${where.flat().map(({ text }) => text)} ${argumentsIn(...where.flat()).map(({ at }) => analysis.names.textAt(at))}`;
    const moves = queries.flatMap((query) =>
      statementsAt(analysis, query).flatMap((one) =>
        movesOf(one).map((move) => ({ move, row: rowOf(one), fn: enclosing(analysis, query, "function") })),
      ),
    );
    for (const query of queries) {
      const own = statementAt(analysis, query, "db.exec", "db.one");
      if (!own || movesOf(own).length === 0) continue;
      // To add interest to a row and take a fee from the same one moves nothing.
      const [row, fn] = [rowOf(own), enclosing(analysis, query, "function")];
      const elsewhere = moves.filter((other) => other.row !== row || other.fn !== fn);
      const halves = movesOf(own).filter(
        (move) => isNegated || elsewhere.some((other) => areOpposite(move, other.move)),
      );
      const amounts = halves.flatMap(({ table, column, amount }) =>
        amount.slots.map((slot) => ({ table, column, slot })),
      );
      if (amounts.length > 0) found.set(query, amounts);
    }
  }
  return found;
});
