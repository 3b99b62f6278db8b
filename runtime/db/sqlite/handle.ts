import type { Context } from "../../context/context.ts";
import type { SqliteCell, SqliteConnection, SqliteStatement } from "../../context/host-database.ts";
import type { Program } from "../../context/program.ts";
import { Failure } from "../../values/failure.ts";
import { int } from "../../values/numbers.ts";
import type { Outcome, Query } from "../driver.ts";
import { type RowReader, rowReader } from "../rows.ts";
import { isWorthKeeping, type Statement } from "../sql/statement.ts";
import { cellReader, toCell } from "./values.ts";

const MAX_PREPARED = 256;

/** Without it, the rows of an endless recursion would fill the memory long before the compute limit. */
const MAX_RECURSION_ROWS = 1_000_000;

const NO_ROWS: Outcome = { rows: [], changes: 0, lastId: null };

interface Prepared {
  readonly native: SqliteStatement;
  /** Null if the statement gives no rows. */
  readRow: RowReader<SqliteCell> | null;
  /** What the schema's version was when `readRow` was made. */
  schema: SqliteCell | undefined;
  /** For an insert: gives the last rowid, and whether the table holds it. Null for a table without rowids. */
  rowidProbe?: SqliteStatement | null;
}

/** An open connection and its prepared statements. It throws the host's errors as they come. */
export class SqliteHandle {
  readonly native: SqliteConnection;
  private readonly prepared = new Map<Statement, Prepared>();
  private readonly commands = new Map<string, SqliteStatement>();
  private running: Context | null = null;
  private runningSince: number | null = null;

  constructor(
    private readonly program: Program,
    private readonly path: string | null,
  ) {
    this.native = program.host.sqlite.open(path, (rows) => this.watchProgress(rows));
  }

  /** One of a few fixed statements. Gives its first cell, if `answers`. */
  command(sql: string, answers = false): SqliteCell | undefined {
    let statement = this.commands.get(sql);
    if (statement === undefined) {
      statement = this.native.prepare(sql);
      // A pragma that sets something acts as it is prepared.
      if (!sql.includes("=")) this.commands.set(sql, statement);
    }
    const cell = answers ? statement.first([])?.[0] : void statement.run([]);
    if (!this.commands.has(sql)) statement.close();
    return cell;
  }

  run(query: Query): Outcome {
    const { statement } = query;
    const cells = query.values.map((value) => toCell(value, query.ctx.mask));
    this.running = query.ctx;
    this.runningSince = null;
    const kept = this.prepared.get(statement);
    if (kept !== undefined) return this.execute(kept, query, cells);
    const prepared = this.prepare(statement);
    if ((statement.reads || statement.changesRows) && statement.verb !== "pragma" && isWorthKeeping(statement)) {
      if (this.prepared.size >= MAX_PREPARED) this.forgetStatements();
      this.prepared.set(statement, prepared);
      return this.execute(prepared, query, cells);
    }
    try {
      return this.execute(prepared, query, cells);
    } finally {
      discard(prepared);
      if (!statement.reads && !statement.changesRows) this.forgetStatements();
    }
  }

  /** After a change of schema, or a rollback that may have undone one. */
  forgetStatements(): void {
    for (const prepared of this.prepared.values()) discard(prepared);
    this.prepared.clear();
  }

  private prepare(statement: Statement): Prepared {
    const native = this.native.prepare(statement.sql);
    return { native, readRow: this.readerFor(native), schema: undefined };
  }

  private readerFor(native: SqliteStatement): RowReader<SqliteCell> | null {
    const columns = native.columns();
    if (columns.length === 0) return null;
    const names = columns.map((column) => column.name);
    const readers = columns.map((column) => cellReader(this.program.host, column.type));
    return rowReader(this.program, names, readers);
  }

  private execute(prepared: Prepared, { statement, wanted }: Query, cells: SqliteCell[]): Outcome {
    const { native } = prepared;
    if (statement.insertsInto !== null && wanted === "count") return this.insert(prepared, statement, cells);
    if (prepared.readRow === null || (wanted === "count" && statement.changesRows)) {
      const { changes } = native.run(cells);
      return statement.changesRows ? { rows: NO_ROWS.rows, changes, lastId: null } : NO_ROWS;
    }
    let rows: SqliteCell[][];
    // A write is run to its end, since only then is it committed, or refused.
    if (wanted === "first" && statement.reads) {
      const row = native.first(cells);
      if (row === undefined) return NO_ROWS;
      rows = [row];
    } else rows = native.all(cells);
    if (statement.hasStar && this.path !== null) this.followSchema(prepared);
    return { rows: rows.map(prepared.readRow), changes: statement.changesRows ? rows.length : 0, lastId: null };
  }

  /** SQLite prepares a statement again by itself when another process has migrated, and `*` may then mean other columns. */
  private followSchema(prepared: Prepared): void {
    const schema = this.command("pragma schema_version", true);
    if (schema === prepared.schema) return;
    prepared.schema = schema;
    prepared.readRow = this.readerFor(prepared.native);
  }

  /** The last rowid stays as it was after an upsert that updated, and after an insert into a table without rowids. */
  private insert(prepared: Prepared, statement: Statement, cells: SqliteCell[]): Outcome {
    if (prepared.rowidProbe === undefined) prepared.rowidProbe = this.probeFor(statement.insertsInto as string);
    const probe = prepared.rowidProbe;
    const before = statement.upserts ? probe?.first([]) : undefined;
    const { changes, lastInsertRowid } = prepared.native.run(cells);
    const updated = before?.[0] === lastInsertRowid && (before[1] === 1n || probe?.first([])?.[1] === 0n);
    return { rows: NO_ROWS.rows, changes, lastId: changes === 1 && probe && !updated ? int(lastInsertRowid) : null };
  }

  private probeFor(table: string): SqliteStatement | null {
    const sql = `select last_insert_rowid(), exists (select 1 from ${table} where _rowid_ = last_insert_rowid())`;
    try {
      return this.native.prepare(sql);
    } catch (thrown) {
      if (thrown instanceof Error && /no such column/.test(thrown.message)) return null;
      throw thrown;
    }
  }

  private watchProgress(rows: number): void {
    const meter = this.running?.meter;
    if (!meter || meter.limitMs === Number.POSITIVE_INFINITY) return;
    const now = this.program.host.monotonic();
    this.runningSince ??= now;
    if (now - this.runningSince > meter.limitMs) {
      throw new Failure(`a statement ran for over ${meter.limitMs} ms, the compute limit (--max-compute)`, false);
    }
    if (rows > MAX_RECURSION_ROWS) {
      throw new Failure("a recursive query gave over 1,000,000 rows: does it never end?", false);
    }
  }
}

function discard({ native, rowidProbe }: Prepared): void {
  native.close();
  rowidProbe?.close();
}
