import QuickLRU from "quick-lru";
import {
  driverError,
  type SqliteCell,
  type SqliteConnection,
  type SqliteStatement,
} from "../../context/host-database.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { Wanted } from "../driver.ts";
import { isWorthKeeping, type Statement } from "../sql/statement.ts";
import { type Lookup, readRelation } from "./catalog.ts";
import { hasTextToConvert, nullKeyAmong, withTextConverted } from "./text-values.ts";
import { rewriteStatement } from "./typing/statements.ts";
import type { TextUses } from "./typing/text-uses.ts";
import { declaredType, isDec, type Relation, type SqlType } from "./typing/types.ts";
import { type Bound, placeholderType } from "./values.ts";

const MAX_PREPARED = 256;

/**
 * A statement is prepared separately for each combination of decs and other values in its placeholders, up to this
 * many.
 */
const MAX_VARIANTS = 32;

export interface ResultColumn {
  readonly name: string;
  readonly type: SqlType;
}

/** What a statement gave, as plain data that can cross between processes. */
export interface Reply {
  readonly columns: readonly ResultColumn[];
  readonly rows: readonly SqliteCell[][];
  readonly changes: number;
  /** The id of the one row that an insert added. */
  readonly lastId: bigint | null;
  /** What `last_insert_rowid()` gives after an insert. */
  readonly lastRowid: bigint | null;
}

export interface Prepared {
  readonly statement: Statement;
  /** The SQL after rewriting. If that moved the placeholders, `slots` has the index of the value for each. */
  readonly sql: string;
  readonly slots: readonly number[] | null;
  readonly native: SqliteStatement;
  readonly columns: readonly ResultColumn[];
  readonly textUses?: TextUses;
  /** Whether a change of schema could make it give wrong answers rather than an error. */
  readonly dependsOnSchema: boolean;
  /** For an insert: gives the last rowid, and whether the table holds it. Null for a table without rowids. */
  rowidProbe?: SqliteStatement | null;
}

const NO_ROWS: readonly SqliteCell[][] = [];

export const EMPTY_REPLY: Reply = { columns: [], rows: NO_ROWS, changes: 0, lastId: null, lastRowid: null };

export const cellsFor = ({ slots }: Prepared, { cells, lastWrite }: Bound): SqliteCell[] =>
  slots?.map((slot) => (slot < cells.length ? cells[slot] : (lastWrite?.[slot - cells.length] ?? null))) ?? cells;

/**
 * An open connection and its prepared statements, in the server or in a helper process. It works in cells rather than
 * values, and throws the host's errors as they come.
 */
export class SqliteHandle {
  private readonly prepared = new QuickLRU<Statement, QuickLRU<string, Prepared>>({ maxSize: MAX_PREPARED });
  private readonly commands = new Map<string, SqliteStatement>();
  private readonly relations = new Map<string, Relation>();
  private schemaVersion: SqliteCell | undefined;
  private hasChangedSchema = false;
  /** A counter that grows whenever this connection may have added rows. */
  writes = 0;

  /** `isShared` if another connection can change the schema. */
  constructor(
    readonly native: SqliteConnection,
    private isShared: boolean,
  ) {}

  /** Runs one of Quillo's fixed statements, such as `commit`. With `givesCell`, gives the first cell of its result. */
  command(sql: string, givesCell = false): SqliteCell | undefined {
    // A pragma that sets something acts as it is prepared.
    const statement = sql.includes("=") ? this.native.prepare(sql) : this.kept(sql);
    return givesCell ? statement.first([])?.[0] : void statement.run([]);
  }

  readonly lookUp: Lookup = (sql, ...values) => this.kept(sql).all(values);

  private kept(sql: string): SqliteStatement {
    const statement = this.commands.get(sql) ?? this.native.prepare(sql);
    this.commands.set(sql, statement);
    return statement;
  }

  /** A rollback may have undone a change of schema. */
  rolledBack(): void {
    if (this.hasChangedSchema) this.forgetStatements();
    this.hasChangedSchema &&= this.native.inTransaction();
  }

  private forgetStatements(): void {
    this.prepared.clear();
    this.relations.clear();
  }

  /** After a database in memory has been moved to a file, which closed its statements. */
  reopened(): void {
    this.isShared = true;
    this.commands.clear();
    this.forgetStatements();
  }

  /** Forgets the statements if another connection has changed the schema, and tells whether one has. */
  followSchema(): boolean {
    if (!this.isShared) return false;
    const version = this.command("pragma schema_version", true);
    if (version === this.schemaVersion) return false;
    // SQLite reads the schema again only when a statement runs, not when one is prepared.
    this.command("select 1 from sqlite_schema limit 0", true);
    this.schemaVersion = version;
    this.forgetStatements();
    return true;
  }

  prepare(statement: Statement, kinds: string): Prepared {
    const known = this.prepared.get(statement)?.get(kinds);
    // For a read, the schema is checked afterwards, so that no migration can come in between. A write cannot be undone,
    // so it is checked now.
    if (known !== undefined && (statement.reads || !known.dependsOnSchema || !this.followSchema())) return known;
    this.followSchema();
    const prepared = this.prepareAnew(statement, kinds);
    if ((statement.reads || statement.changesRows) && statement.verb !== "pragma" && isWorthKeeping(statement)) {
      const variants = this.prepared.get(statement) ?? new QuickLRU({ maxSize: MAX_VARIANTS });
      this.prepared.set(statement, variants.set(kinds, prepared));
    }
    return prepared;
  }

  private prepareAnew(statement: Statement, kinds: string): Prepared {
    // Preparing it as written gives SQLite's own message for a mistake, and the columns' own names.
    const asWritten = this.native.prepare(statement.sql);
    let dependsOnSchema = statement.hasStar;
    const catalog = (name: string, schema: string | null) => {
      const relation = getOrAdd(this.relations, `${schema}.${name}`, () => readRelation(this.lookUp, name, schema));
      dependsOnSchema ||= relation.view !== null || relation.columns.some(({ type }) => isDec(type));
      return relation;
    };
    const placeholders = statement.slots.map((_, index) => placeholderType(kinds, index));
    const { sql, slots, types, textUses } = rewriteStatement(statement.sql, placeholders, catalog);
    const columns = asWritten.columns().map(({ name, type }, index) => ({
      name,
      type: types[index] ?? declaredType(type),
    }));
    const native = sql === statement.sql ? asWritten : this.native.prepare(sql);
    return { statement, sql, slots, native, columns, textUses, dependsOnSchema };
  }

  run(prepared: Prepared, bound: Bound, wanted: Wanted): Reply {
    const { statement, textUses } = prepared;
    const converts = textUses !== undefined && hasTextToConvert(textUses, bound.cells);
    const nullKey = textUses && nullKeyAmong(textUses, bound.cells);
    // Another process may have changed the column.
    if ((converts || nullKey) && this.followSchema())
      return this.run(this.prepare(statement, bound.kinds), bound, wanted);
    if (nullKey) throw driverError(`NOT NULL constraint failed: ${nullKey.column}`, "SQLITE_CONSTRAINT_NOTNULL");
    const values = converts ? { ...bound, cells: withTextConverted(textUses, bound.cells) } : bound;
    if (statement.reads) {
      const reply = this.execute(prepared, cellsFor(prepared, values), wanted);
      const isOutdated = prepared.dependsOnSchema && this.followSchema();
      return isOutdated ? this.run(this.prepare(statement, bound.kinds), bound, wanted) : reply;
    }
    this.writes++;
    try {
      return this.execute(prepared, cellsFor(prepared, values), wanted);
    } finally {
      const keepsSchema = statement.changesRows || statement.control !== null;
      if (statement.verb === "rollback") this.rolledBack();
      if (!keepsSchema) this.forgetStatements();
      this.hasChangedSchema ||= !keepsSchema;
    }
  }

  private execute(prepared: Prepared, cells: SqliteCell[], wanted: Wanted): Reply {
    const { statement, native, columns } = prepared;
    const isInsert = statement.insertsInto !== null;
    if (isInsert && wanted === "count") return this.insert(prepared, cells);
    if (columns.length === 0 || (wanted === "count" && statement.changesRows)) {
      const { changes, lastInsertRowid } = native.run(cells);
      const lastRowid = isInsert ? lastInsertRowid : null;
      return { columns, rows: NO_ROWS, changes: statement.changesRows ? changes : 0, lastId: null, lastRowid };
    }
    // A write is run to its end, since only then is it committed, or refused.
    if (wanted === "first" && statement.reads) {
      const row = native.first(cells);
      return { columns, rows: row === undefined ? NO_ROWS : [row], changes: 0, lastId: null, lastRowid: null };
    }
    const rows = native.all(cells);
    const lastRowid = isInsert ? (this.command("select last_insert_rowid()", true) as bigint) : null;
    return { columns, rows, changes: statement.changesRows ? rows.length : 0, lastId: null, lastRowid };
  }

  /**
   * Runs an insert and finds its id. The last rowid alone will not do: an upsert that updates, or a table without
   * rowids, leaves it unchanged.
   */
  private insert(prepared: Prepared, cells: SqliteCell[]): Reply {
    const { statement, columns } = prepared;
    if (prepared.rowidProbe === undefined) prepared.rowidProbe = this.probeFor(statement.insertsInto as string);
    const probe = prepared.rowidProbe;
    const before = statement.upserts ? probe?.first([]) : undefined;
    const { changes, lastInsertRowid: lastRowid } = prepared.native.run(cells);
    const updated = before?.[0] === lastRowid && (before[1] === 1n || probe?.first([])?.[1] === 0n);
    const lastId = changes === 1 && probe && !updated ? lastRowid : null;
    return { columns, rows: NO_ROWS, changes, lastId, lastRowid };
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
}
