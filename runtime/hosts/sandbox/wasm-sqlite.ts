import initialize, { type Database, type PreparedStatement, type Sqlite3Static } from "@sqlite.org/sqlite-wasm";
import { driverError, type SqliteCell } from "../../context/host-database.ts";
import { getOrAdd } from "../../context/maps.ts";
import { quotedName } from "../../db/sql/names.ts";
import { DEC_FUNCTIONS, DEC_SUM, type DecTotal } from "../../db/sqlite/decs/functions.ts";
import { SAME_TIME_UNIT } from "../../db/sqlite/time-units.ts";
import { SEED_OF_EXAMPLES, seededRandom } from "../../testing/seeded-random.ts";
import { pinnedSqlFunctions } from "../common/pinned-sql-functions.ts";
import {
  type DatabaseFiles,
  IN_MEMORY,
  type Rows,
  type SqlRequest,
  type SqlResult,
  type SqlServices,
  type Table,
} from "./protocol.ts";

const MAX_VALUE_BYTES = 16 * 2 ** 20;
const MAX_PAGES = 8192;
const MAX_ROWS = 200_000;
const ROWS_SHOWN = 50;
const STEPS_BETWEEN_CHECKS = 100_000;

/** This build differs from the one that Node uses in its default for `recursive_triggers`. */
const PRAGMAS = `pragma recursive_triggers = off; pragma max_page_count = ${MAX_PAGES}`;

const plainMessage = ({ message }: Error) => message.replace(/^SQLITE_\w+: sqlite3 result code \d+: /, "");

/** Real SQLite, lent to the guest. Its files are in the module's own memory. */
export class WasmSqlite {
  private readonly connections = new Map<number, { db: Database; path: string | null }>();
  private readonly files = new Map<string, string>();
  private readonly plain: Database;
  private serial = 0;
  private hasChanged = false;
  private now = 0;
  private functionError: unknown = null;
  private chance = seededRandom(SEED_OF_EXAMPLES);

  private constructor(
    private readonly sqlite: Sqlite3Static,
    private readonly shouldStop: () => boolean,
  ) {
    this.plain = new sqlite.oo1.DB();
  }

  static async load(shouldStop: () => boolean): Promise<WasmSqlite> {
    // Nothing is kept in the browser's storage, so the workers that would serve it are not started.
    const disable = { vfs: { kvvfs: true, opfs: true, "opfs-vfs": true, "opfs-sahpool": true, "opfs-wl": true } };
    // It would warn of each statement that fails, which is the program's business.
    Object.assign(globalThis, { sqlite3ApiConfig: { disable, warn() {} } });
    return new WasmSqlite(await initialize(), shouldStop);
  }

  readonly services: SqlServices = {
    sqlOpen: (path) => {
      const db = this.open(path);
      this.connections.set(++this.serial, { db, path });
      return this.serial;
    },
    sqlRun: (request) => this.run(request),
    sqlInTransaction: (id) => !this.sqlite.capi.sqlite3_get_autocommit(this.connection(id)),
    sqlClose: (id) => {
      this.connections.get(id)?.db.close();
      this.connections.delete(id);
    },
    sqlRemove: (path) => {
      const file = this.files.get(path);
      if (file !== undefined) this.unlink(file);
      this.files.delete(path);
      this.hasChanged = true;
    },
  };

  /** Forgets all that a program did. */
  reset(): void {
    this.closeAll();
    for (const path of this.files.keys()) this.services.sqlRemove(path);
    this.chance = seededRandom(SEED_OF_EXAMPLES);
    this.hasChanged = false;
  }

  restore(databases: DatabaseFiles): void {
    for (const [path, bytes] of databases) {
      if (bytes.length > 0) this.sqlite.capi.sqlite3_js_posix_create_file(this.fileFor(path), bytes);
    }
  }

  /** Null if nothing was written since the last call, or while a transaction is open. */
  saveIfChanged(): DatabaseFiles | null {
    if (!this.hasChanged || [...this.connections.keys()].some(this.services.sqlInTransaction)) return null;
    this.hasChanged = false;
    const bytesOf = (db: Database) => this.sqlite.capi.sqlite3_js_db_export(db);
    return new Map(this.paths.map((path) => [path, this.inDatabase(path, bytesOf)]));
  }

  /** The database in memory is saved under a path too, so that it can be looked into once its program is gone. */
  private get paths(): string[] {
    return [...new Set([IN_MEMORY, ...this.files.keys()])];
  }

  /** Ends every connection, which rolls back what a program that was cut short left open. */
  closeAll(): void {
    for (const id of this.connections.keys()) this.services.sqlClose(id);
  }

  /** A page of the rows of a statement that only reads. */
  select(database: string, sql: string, offset: number): Rows {
    try {
      return this.inDatabase(database, (db) => this.pageOf(db, sql, offset));
    } catch (error) {
      throw error instanceof this.sqlite.SQLite3Error ? new Error(plainMessage(error)) : error;
    }
  }

  private inDatabase<T>(database: string, work: (db: Database) => T): T {
    const inMemory = database === IN_MEMORY && [...this.connections.values()].find(({ path }) => path === null);
    if (inMemory) return work(inMemory.db);
    const db = this.open(this.files.has(database) ? database : null);
    try {
      return work(db);
    } finally {
      db.close();
    }
  }

  private pageOf(db: Database, sql: string, offset: number): Rows {
    const shown = (cell: SqliteCell) => {
      if (typeof cell === "bigint") return Number.isSafeInteger(Number(cell)) ? Number(cell) : `${cell}`;
      return cell instanceof Uint8Array ? `${cell.length} bytes` : cell;
    };
    // Only a query can stand inside another, so this also refuses whatever would write.
    const paged = `select * from (${sql.replace(/;\s*$/, "")}\n) limit ${ROWS_SHOWN + 1} offset ${offset}`;
    const { columns, rows } = this.query(db, paged, [], false);
    return {
      columns: columns.map(({ name }) => name),
      rows: rows.slice(0, ROWS_SHOWN).map((row) => row.map(shown)),
      hasMore: rows.length > ROWS_SHOWN,
    };
  }

  tables(): Table[] {
    return this.paths.flatMap((path) => this.inDatabase(path, (db) => this.tablesOf(db, path)));
  }

  private tablesOf(db: Database, database: string): Table[] {
    const names = db.selectValues("select name from sqlite_schema where type = 'table' and name not glob 'sqlite_*'");
    return (names as string[]).sort().map((name) => {
      const count = db.selectValue(`select count(*) from ${quotedName(name)}`) as number;
      const sql = `select * from ${quotedName(name)}`;
      return { database, name, sql, count, ...this.pageOf(db, sql, 0) };
    });
  }

  private unlink(file: string): void {
    const { wasm } = this.sqlite;
    wasm.xCallWrapped("sqlite3__wasm_vfs_unlink", "int", ["*", "string"], 0, file);
  }

  private fileFor(path: string): string {
    return getOrAdd(this.files, path, () => `/${++this.serial}.db`);
  }

  private open(path: string | null): Database {
    const { capi, oo1 } = this.sqlite;
    const db = new oo1.DB(path === null ? IN_MEMORY : this.fileFor(path), "c");
    db.exec(PRAGMAS);
    capi.sqlite3_limit(db, capi.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
    capi.sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, () => Number(this.shouldStop()), 0);
    const functions = pinnedSqlFunctions({
      now: () => this.now,
      randomBytes: (count) => this.chance.randomBytes(count),
      evaluate: (sql, values) => this.query(this.plain, sql, values, true).rows[0][0],
    });
    for (const { name, deterministic, call } of [...functions, ...DEC_FUNCTIONS, SAME_TIME_UNIT]) {
      const xFunc = (_context: number, ...args: unknown[]) => this.keepingError(() => call(...(args as SqliteCell[])));
      db.createFunction({ name, xFunc, arity: -1, deterministic, innocuous: true });
    }
    this.defineDecSum(db);
    return db;
  }

  /** The library would pass on only the text of what a function throws. */
  private keepingError<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      this.functionError = error;
      throw error;
    }
  }

  private defineDecSum(db: Database): void {
    const totals = new Map<number, DecTotal>();
    // SQLite tells one group from another by the address of the memory that it lends to each.
    const groupOf = (context: number) => Number(this.sqlite.capi.sqlite3_aggregate_context(context, 1));
    const totalOf = (context: number) => totals.get(groupOf(context)) ?? DEC_SUM.start();
    const changing = (change: typeof DEC_SUM.step) => (context: number, cell: unknown) =>
      void totals.set(groupOf(context), change(totalOf(context), cell as SqliteCell));
    const xValue = (context: number) => this.keepingError(() => DEC_SUM.result(totalOf(context)));
    const xFinal = (context: number) => {
      try {
        return xValue(context);
      } finally {
        totals.delete(groupOf(context));
      }
    };
    const [xStep, xInverse] = [DEC_SUM.step, DEC_SUM.inverse].map(changing);
    db.createFunction({ name: DEC_SUM.name, xStep, xInverse, xValue, xFinal, arity: 1, deterministic: true });
  }

  private connection(id: number): Database {
    const connection = this.connections.get(id);
    if (!connection) throw driverError("The database connection is not open", "SQLITE_MISUSE");
    return connection.db;
  }

  private run({ connection, sql, values, firstOnly, now }: SqlRequest): SqlResult {
    const { capi } = this.sqlite;
    const db = this.connection(connection);
    this.now = now;
    this.functionError = null;
    const before = db.changes(true);
    try {
      return {
        ...this.query(db, sql, values, firstOnly),
        changes: db.changes(true) === before ? 0 : db.changes(),
        lastInsertRowid: capi.sqlite3_last_insert_rowid(db),
      };
    } catch (error) {
      if (this.functionError !== null) throw this.functionError;
      if (!(error instanceof this.sqlite.SQLite3Error)) throw error;
      throw driverError(plainMessage(error), capi.sqlite3_js_rc_str(error.resultCode) ?? "SQLITE_ERROR");
    }
  }

  private query(db: Database, sql: string, values: SqliteCell[] | null, firstOnly: boolean) {
    const { capi } = this.sqlite;
    const statement = db.prepare(sql);
    try {
      const rows: SqliteCell[][] = [];
      if (values && !capi.sqlite3_stmt_readonly(statement)) this.hasChanged = true;
      values?.forEach((value, index) => void this.bind(statement, index + 1, value));
      const cells = () => Array.from({ length: statement.columnCount }, (_, index) => this.cell(statement, index));
      while (values && statement.step()) {
        if (rows.push(cells()) > MAX_ROWS) throw driverError(`a result of over ${MAX_ROWS} rows`, "SQLITE_TOOBIG");
        if (firstOnly) break;
      }
      // A write that gives rows commits only here, and that can still fail.
      statement.reset();
      const columns = Array.from({ length: statement.columnCount }, (_, index) => ({
        name: statement.getColumnName(index),
        type: capi.sqlite3_column_decltype(statement, index),
      }));
      return { columns, rows };
    } finally {
      statement.finalize();
    }
  }

  private bind(statement: PreparedStatement, position: number, value: SqliteCell): void {
    // The library would store a whole number as an integer.
    if (typeof value === "number") this.sqlite.capi.sqlite3_bind_double(statement, position, value);
    else statement.bind(position, value);
  }

  private cell(statement: PreparedStatement, index: number): SqliteCell {
    const { capi } = this.sqlite;
    const type = capi.sqlite3_column_type(statement, index);
    if (type === capi.SQLITE_NULL) return null;
    if (type === capi.SQLITE_INTEGER) return capi.sqlite3_column_int64(statement, index);
    if (type === capi.SQLITE_FLOAT) return capi.sqlite3_column_double(statement, index);
    const bytes = statement.getBlob(index) ?? new Uint8Array();
    // Text is read as bytes too, because the library's text ends at a NUL.
    return type === capi.SQLITE_BLOB ? bytes : new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  }
}
