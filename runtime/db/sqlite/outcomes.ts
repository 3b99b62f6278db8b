import type { Context } from "../../context/context.ts";
import type { SqliteCell } from "../../context/host-database.ts";
import type { Program } from "../../context/program.ts";
import { memoized } from "../../values/memoized.ts";
import { int } from "../../values/numbers.ts";
import type { Value } from "../../values/value.ts";
import type { Outcome, Query } from "../driver.ts";
import { type RowReader, rowReader } from "../rows.ts";
import type { Reply, ResultColumn } from "./handle.ts";
import { type Bound, bind, cellReader } from "./values.ts";

const REMEMBERED_SHAPES = 256;
const NO_ROWS: Outcome["rows"] = [];

/** Turns one database's values into cells, and its replies into rows. */
export class Outcomes {
  private readonly readers = new WeakMap<readonly ResultColumn[], RowReader<SqliteCell>>();
  /** For each request, what `last_insert_rowid()` and `changes()` are to give it. */
  private readonly lastWrites = new WeakMap<Context, [rowid: SqliteCell, changes: SqliteCell]>();

  /** Readers by the JSON of their columns, since each reply from a helper has a new array of columns. */
  private readonly readerOfShape = memoized((shape: string) => {
    const columns: ResultColumn[] = JSON.parse(shape);
    return rowReader(this.program, columns, ({ type }) => cellReader(type));
  }, REMEMBERED_SHAPES);

  constructor(private readonly program: Program) {}

  bind({ ctx, statement }: Query, values: readonly Value[]): Bound {
    const bound = bind(values, ctx.mask, statement.reads);
    const lastWrite = statement.isLocal ? this.lastWrites.get(ctx.root) : undefined;
    return lastWrite ? { ...bound, lastWrite } : bound;
  }

  /** Throws if the columns cannot make a map. */
  readerFor(columns: readonly ResultColumn[]): RowReader<SqliteCell> {
    let reader = this.readers.get(columns);
    if (reader === undefined) {
      reader = this.readerOfShape(JSON.stringify(columns));
      this.readers.set(columns, reader);
    }
    return reader;
  }

  of({ ctx, statement, wanted }: Query, { columns, rows, changes, lastId, lastRowid }: Reply): Outcome {
    if (statement.changesRows) {
      this.lastWrites.set(ctx.root, [lastRowid ?? this.lastWrites.get(ctx.root)?.[0] ?? null, BigInt(changes)]);
    }
    return {
      rows: wanted === "count" || columns.length === 0 ? NO_ROWS : rows.map(this.readerFor(columns)),
      changes,
      lastId: lastId === null ? null : int(lastId),
    };
  }
}
