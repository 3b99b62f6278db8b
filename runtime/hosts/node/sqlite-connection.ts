import fs from "node:fs";
import { dirname } from "node:path";
import type BetterSqlite from "better-sqlite3";
import { driverError, type SqliteCell, type SqliteStatement } from "../../context/host-database.ts";
import { getOrAdd } from "../../context/maps.ts";
import { DEC_FUNCTIONS, DEC_SUM } from "../../db/sqlite/decs/functions.ts";
import { SAME_TIME_UNIT } from "../../db/sqlite/time-units.ts";
import type { SqlFunction } from "../common/pinned-sql-functions.ts";
import { BINDING_VERSION, loadBetterSqlite } from "./better-sqlite.ts";

const COLLECT = "_quillo_collect";

/** Below this many rows, collecting saves less than it costs to set up. */
const LEAST_ROWS_COLLECTED = 16;

type Row = SqliteCell[];

/** A connection of better-sqlite3, with Quillo's SQL functions. */
export class NativeConnection {
  readonly database: BetterSqlite.Database;
  private collected: Row[] = [];

  /** `onRow` hears of each row of a result as it is read, and may throw to stop the statement. */
  constructor(
    path: string,
    private readonly onRow?: (row: Row) => void,
    { mustExist = false } = {},
  ) {
    if (!fs.existsSync(dirname(path))) throw driverError("unable to open database file", "SQLITE_CANTOPEN");
    this.database = new (loadBetterSqlite())(path, { timeout: 0, fileMustExist: mustExist }).defaultSafeIntegers();
    this.define([...DEC_FUNCTIONS, SAME_TIME_UNIT]);
    const { name, ...sum } = DEC_SUM;
    this.database.aggregate(name, { ...sum, deterministic: true } as never);
    this.database.aggregate(COLLECT, {
      varargs: true,
      step: (_: unknown, ...row: unknown[]) => this.collect(row as Row),
    });
  }

  /** Registers SQL functions. Each replaces any built-in function of the same name. */
  define(functions: readonly SqlFunction[]): void {
    for (const { name, deterministic, call } of functions) {
      this.database.function(name, { deterministic, varargs: true }, call as (...args: unknown[]) => unknown);
    }
  }

  inTransaction(): boolean {
    return this.database.inTransaction;
  }

  close(): void {
    this.database.close();
  }

  private collect(row: Row): void {
    this.onRow?.(row);
    this.collected.push(row);
  }

  private collecting(work: () => void): Row[] {
    const rows: Row[] = [];
    this.collected = rows;
    try {
      work();
    } finally {
      this.collected = [];
    }
    return rows;
  }

  /**
   * better-sqlite3 12 takes twice as long to make a row's array as to pass its cells to a function. So a select that
   * gives many rows hands them to an aggregate, for which SQLite keeps their order.
   */
  private collectorFor(native: BetterSqlite.Statement): BetterSqlite.Statement | null {
    if (!native.readonly || !/^(select|with)\b/i.test(native.source)) return null;
    const names = native.columns().map((_, index) => `c${index}`);
    const sql = `with _quillo_all(${names}) as (${native.source}\n) select ${COLLECT}(${names}) from _quillo_all`;
    try {
      return this.database.prepare(sql);
    } catch {
      // It has more columns than a function may have arguments.
      return null;
    }
  }

  prepare(sql: string): SqliteStatement & { readonly isReadOnly: boolean } {
    const native = this.database.prepare(sql);
    if (native.reader) native.raw();
    let collector: BetterSqlite.Statement | null | undefined;
    const all = (values: SqliteCell[]): Row[] => {
      try {
        if (collector) return this.collecting(() => collector?.run(values));
      } catch (error) {
        // Another process has added a column, which `*` now takes in.
        if (!/_quillo_all has \d+ values/.test((error as Error).message)) throw error;
        collector = undefined;
      }
      const readEach = () => {
        for (const row of native.iterate(values)) this.collect(row as Row);
      };
      const rows = this.onRow ? this.collecting(readEach) : (native.all(values) as Row[]);
      const gains = (BINDING_VERSION === 12 || this.onRow) && rows.length >= LEAST_ROWS_COLLECTED;
      if (gains && collector === undefined) collector = this.collectorFor(native);
      return rows;
    };
    return {
      isReadOnly: native.readonly,
      columns: () => (native.reader ? native.columns() : []),
      all,
      first: (values) => native.get(values) as Row | undefined,
      run: (values) => native.run(values) as { changes: number; lastInsertRowid: bigint },
    };
  }
}

/** Makes the `evaluate` of `pinnedSqlFunctions`. */
export function plainEvaluator(): (sql: string, values: SqliteCell[]) => SqliteCell {
  const statements = new Map<string, SqliteStatement>();
  let plain: NativeConnection | undefined;
  return (sql, values) => {
    plain ??= new NativeConnection(":memory:");
    const statement = getOrAdd(statements, sql, plain.prepare.bind(plain));
    return (statement.first(values) as Row)[0];
  };
}
