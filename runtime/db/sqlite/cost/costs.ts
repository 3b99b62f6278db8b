import { cellsFor, type Prepared, type SqliteHandle } from "../handle.ts";
import type { Bound } from "../values.ts";
import { type Plan, readPlan } from "./plan.ts";
import { rowsVisited } from "./rows-visited.ts";
import { TableSizes } from "./table-sizes.ts";

/**
 * Visiting this many rows takes a millisecond or two. Such a statement is cheap unless its measured times say
 * otherwise.
 */
const FEW_ROWS = 20_000;

/**
 * Up to this many rows, a statement is cheap once its measured times say so. The cap bounds the pause if they mislead.
 */
const MANY_ROWS = 300_000;

const RUNS_TO_PROVE_QUICK = 3;
const QUICK_MS = 1;
const SLOW_MS = 5;

/** A lookup counts as slow only above this. A shorter delay is far more likely a pause of the whole process. */
const SLOW_LOOKUP_MS = 50;

/** How much the latest run counts in a statement's typical time. */
const WEIGHT_OF_LATEST = 1 / 4;

/** What a virtual table is taken to give, unless the values are long enough to hold a longer JSON list. */
const VIRTUAL_ROWS = 500;

/** The plan and the measured times of one prepared statement. */
export class Cost {
  private typicalMs = 0;
  private runs = 0;
  private rows = 0;
  /** The table sizes and values from which `rows` was estimated. Null before the first estimate. */
  private basis: { sizes: number | null; values: ((bound: Bound) => boolean)[] } | null = null;

  constructor(
    private readonly prepared: Prepared,
    readonly plan: Plan,
    private readonly sizes: TableSizes,
  ) {}

  record(ms: number): void {
    this.typicalMs += (ms - this.typicalMs) * (this.runs++ === 0 && ms < SLOW_MS ? 1 : WEIGHT_OF_LATEST);
  }

  /** Whether it may run on the serving thread, once for each of `repeats` rows of values like these. */
  isCheap(bound: Bound, repeats = 1): boolean {
    const rows = this.rowsVisited(bound) * repeats;
    if (rows <= FEW_ROWS) return this.typicalMs < (this.rows === 1 ? SLOW_LOOKUP_MS : SLOW_MS);
    return rows <= MANY_ROWS && repeats === 1 && this.runs >= RUNS_TO_PROVE_QUICK && this.typicalMs < QUICK_MS;
  }

  private rowsVisited(bound: Bound): number {
    const { basis: old, sizes, prepared } = this;
    const holds = old !== null && (old.sizes === null || old.sizes === sizes.version());
    if (holds && old.values.every((isAlike) => isAlike(bound))) return this.rows;

    const basis: NonNullable<Cost["basis"]> = { sizes: null, values: [] };
    const fromValues = <T>(read: (bound: Bound) => T) => {
      const result = read(bound);
      basis.values.push((other) => read(other) === result);
      return result;
    };
    this.rows = rowsVisited(this.plan, {
      rowsOf(root) {
        basis.sizes ??= sizes.version();
        return sizes.rowsOf(root);
      },
      virtualRows: () => fromValues(longestList),
      placeholder: (number) =>
        fromValues((values) => {
          const cell = cellsFor(prepared, values)[number - 1];
          return typeof cell === "bigint" ? Number(cell) : null;
        }),
    });
    this.basis = basis;
    return this.rows;
  }
}

/** Each item of a JSON list takes two characters at least. */
const longestList = ({ cells }: Bound) =>
  cells.reduce(
    (most: number, cell) => (typeof cell === "string" ? Math.max(most, cell.length / 2) : most),
    VIRTUAL_ROWS,
  );

/** The costs of one connection's statements. */
export class Costs {
  private readonly known = new WeakMap<Prepared, Cost>();
  private readonly sizes: TableSizes;

  constructor(private readonly handle: SqliteHandle) {
    this.sizes = new TableSizes(handle);
  }

  /** Null for a pragma or an `explain`, which have no plan, and run in place. */
  of(prepared: Prepared, bound: Bound): Cost | null {
    const known = this.known.get(prepared);
    if (known !== undefined) return known;
    const { verb } = prepared.statement;
    if (verb === "pragma" || verb === "explain") return null;
    // Explain it with nulls. Given the real values, SQLite might choose a plan that suits only those.
    const blanks = cellsFor(prepared, bound).map(() => null);
    const plan = readPlan(this.handle.native.prepare(`explain ${prepared.sql}`).all(blanks));
    const cost = new Cost(prepared, plan, this.sizes);
    this.known.set(prepared, cost);
    return cost;
  }
}
