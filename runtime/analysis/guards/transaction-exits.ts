// The ways in which a transaction's function ends, each with the writes and the decisions that lead there.

import type { Builtin } from "../../builtins/declare.ts";
import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import { isWithin } from "../../syntax/walk.ts";
import { VERDICT_FIELDS } from "../../values/verdicts.ts";
import { leadsToIntrinsic, runs } from "../graph/graph.ts";
import { entryOf, fixedValue } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { earlyExits, findOwn, resultsOf } from "../program/exits.ts";
import { parentsOf } from "../program/parents.ts";
import { changeBy } from "../tools/changes.ts";
import { withoutTry } from "./lookups.ts";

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
export const isRedirect = (node: Node): boolean => node.kind === "reply" && node.status >= 300 && node.status < 400;

/** What decides a result such as `{ ok: paid }`, and otherwise the result itself. */
function verdictIn(result: Expr | null): Expr | null {
  if (!result || entryOf(result, "kept")) return result;
  return VERDICT_FIELDS.map((name) => entryOf(result, name)).find((value) => value && value.kind !== "bool") ?? result;
}

/** A condition, and the outcome that it had. */
type Decision = readonly [condition: Expr, outcome: boolean];

/** One way in which the function ends. */
export interface Exit {
  readonly result: Expr | null;
  /** The writes that may have run on the way. */
  readonly writes: readonly Node[];
  readonly decisions: readonly Decision[];
  /** The writes of the loops that it is in, which earlier rounds may have made. */
  readonly repeated: readonly Node[];
}

export class Exits {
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
    return [...resultsOf(fn).map(verdictIn), ...bareReturns, ...redirects].flatMap((result): Exit[] => {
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
