// Carries the types of rows through code that has no annotations: out of a helper's result, and into its parameters.
// Any other value that passes that way stays unknown.

import type { Builtin } from "../../builtins/declare.ts";
import type { FunctionNode, MapExpr, Node } from "../../syntax/ast.ts";
import {
  holdsRows,
  itemType,
  type Lazy,
  ofKinds,
  restricted,
  type StaticType,
  UNKNOWN,
  union,
} from "../check/static-type.ts";
import { argumentFor } from "../graph/build.ts";
import { type Edge, isFunction } from "../graph/graph.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import type { CallShape } from "../program/calls.ts";
import { resultsOf } from "../program/exits.ts";
import { ERROR, LIST, MAP, NULL } from "../program/kinds.ts";
import { callbacksOf } from "../program/signatures.ts";
import type { KnownDatabase } from "./known-database.ts";
import { roleOf } from "./sites.ts";

/** Limits how many nested helpers are followed, since a browser's stack is small. */
const MAX_DEPTH = 16;

interface Types {
  of(node: Node): StaticType;
  /** What a builtin gives the function that is its argument at `index`; null if that is not known. */
  callbackArguments(call: CallShape, index: number): Lazy[] | null;
}

export class RowFlow {
  private readonly results = new Map<FunctionNode, StaticType>();
  private depth = 0;

  constructor(
    private readonly analysis: ProgramAnalysis,
    private readonly database: KnownDatabase,
    private readonly types: Types,
  ) {}

  /**
   * Gives the inferred type if it holds rows and the declared one is vague, such as `map` or `list`. Otherwise gives
   * the declared one.
   */
  private refined(declared: StaticType, infer: () => StaticType): StaticType {
    const isOpen = declared.kinds & (MAP | LIST) && !declared.fields && !declared.item?.().fields;
    if (!isOpen || this.database.possible.length === 0 || this.depth >= MAX_DEPTH) return declared;
    this.depth++;
    const inferred = infer();
    const isBetter = holdsRows(inferred) && inferred.kinds & declared.kinds & ~ERROR;
    this.depth--;
    return isBetter ? restricted(inferred, declared.kinds) : declared;
  }

  ofResult(fn: FunctionNode, declared: StaticType): StaticType {
    if (!this.results.has(fn)) {
      this.results.set(fn, declared);
      const given = () => resultsOf(fn).map((result) => (result ? this.types.of(result) : ofKinds(NULL)));
      const error = restricted(declared, ERROR);
      this.results.set(
        fn,
        this.refined(declared, () => union([...given(), error])),
      );
    }
    return this.results.get(fn) as StaticType;
  }

  ofParameter(fn: FunctionNode, index: number, declared: StaticType): StaticType {
    const edges = this.analysis.graph.edgesTo(fn);
    if (fn.server || fn.mcp || edges.some(({ label }) => label === "escape" || label === "later")) return declared;
    const givenBy = (edge: Edge) => {
      const { node, call, argument } = edge;
      if (argument && call) return this.types.callbackArguments(call, argument.index)?.[index]?.() ?? UNKNOWN;
      const hasSpread = node.kind === "element" && node.attributes.some(({ kind }) => kind === "spread");
      const value = edge.label === "call" && !hasSpread && (argumentFor(edge, fn, index) ?? fn.params[index].fallback);
      return value ? this.types.of(value) : UNKNOWN;
    };
    const calls = edges.filter(({ label }) => label === "call" || label === "callback");
    return this.refined(declared, () => union(calls.map(givenBy)));
  }

  /** The node's type if it holds rows, and otherwise UNKNOWN. */
  ofValue(node: Node): StaticType {
    return this.refined(UNKNOWN, () => this.types.of(node));
  }

  /** `{ ...row, total }`. Null unless each spread is surely a row. */
  ofExtendedRow({ entries }: MapExpr): StaticType | null {
    if (this.database.possible.length === 0) return null;
    const fields = new Map<string, Lazy>();
    let mayLackFields = false;
    for (const entry of entries) {
      if (entry.kind === "entry") {
        fields.set(entry.key, () => this.types.of(entry.value));
        continue;
      }
      const row = this.types.of(entry.value);
      if (row.stored !== "row" || !row.fields) return null;
      const mayBeAbsent = row.mayLackFields || (row.kinds & NULL) !== 0;
      mayLackFields ||= mayBeAbsent;
      for (const [name, field] of row.fields) {
        const earlier = fields.get(name) ?? (() => ofKinds(NULL));
        fields.set(name, mayBeAbsent ? () => union([field(), earlier()]) : field);
      }
    }
    return { kinds: MAP, stored: "row", fields, mayLackFields };
  }

  ofBuiltinCall(builtin: Builtin, call: CallShape, declared: StaticType): StaticType {
    const role = roleOf(builtin);
    const error = restricted(declared, ERROR);
    if (role === "rows" || role === "first-row") {
      const row = this.database.rowOf(call.node);
      if (row === null) return declared;
      return union([role === "rows" ? { kinds: LIST, item: () => row } : union([row, ofKinds(NULL)]), error]);
    }
    // `db.transaction`, `with_tenant` and `live` give what their function does.
    const givesResult =
      builtin.result === "any" && callbacksOf(builtin).some(({ runs, inList }) => runs === "once" && !inList);
    if (!givesResult && builtin.resultHolds !== "callback-results") return declared;
    const callbacks = this.analysis.graph.edgesAt(call.node).filter(({ argument }) => argument);
    const result = () => union(callbacks.map(({ to }) => (isFunction(to) ? this.ofResult(to, UNKNOWN) : UNKNOWN)));
    if (givesResult) return this.refined(declared, result);
    return holdsRows(itemType(declared)) ? declared : this.refined(declared, () => ({ kinds: LIST, item: result }));
  }
}
