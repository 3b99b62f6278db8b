import type { Context } from "../context/context.ts";
import { getOrAdd } from "../context/maps.ts";
import type { Program } from "../context/program.ts";
import { andThen, recovering, type Steps, settle, wait } from "../context/waiting.ts";
import { Failure } from "../values/failure.ts";
import type { Eventually, Value } from "../values/value.ts";
import { type Driver, EMPTY_OUTCOME, type Outcome, ownRows, type Query, type Wanted } from "./driver.ts";
import { DatabaseError, Unavailable } from "./errors.ts";
import { createTable, hasTable } from "./own-migrations.ts";
import type { OwnTable } from "./own-schema.ts";
import { fillPlaceholders } from "./sql/placeholders.ts";
import { scanSql } from "./sql/statement.ts";
import { transact, transactionOn } from "./transaction.ts";

const SWEEP_EVERY_MS = 60_000;

function throwAsFailure(thrown: unknown): never {
  if (!(thrown instanceof DatabaseError)) throw thrown;
  throw thrown.kind === "connection" || thrown.kind === "conflict"
    ? new Unavailable(thrown.payload)
    : new Failure(thrown.payload);
}

/** One of Quillo's own tables. Each method throws Unavailable, or a Failure for what the database refuses. */
export class TableAccess {
  /** The database in which the table is known to be. */
  private foundIn: Driver | null = null;
  private sweptAt = Number.NEGATIVE_INFINITY;
  private readonly elsewhere = new WeakMap<Driver, TableAccess>();
  private stamp = 0;
  private stamped: { driver: Driver; writes: number; turn?: number } | null = null;

  constructor(
    private readonly program: Program,
    readonly table: OwnTable,
    /** The database to use instead of the table's `home`. */
    private readonly database: Driver | null = null,
  ) {}

  /** The same table in another database, such as a tenant's. */
  in(driver: Driver): TableAccess {
    return getOrAdd(this.elsewhere, driver, () => new TableAccess(this.program, this.table, driver));
  }

  /**
   * Creates the table if it is missing. Call it before a transaction, so that the transaction does not hold the lock
   * for creating it.
   */
  ensure(ctx: Context): Eventually<unknown> {
    return recovering(() => settle(this.prepare(ctx, this.driver(), true)), throwAsFailure);
  }

  /** A missing table has no rows. */
  query<Row>(ctx: Context, sql: string, ...values: Value[]): Eventually<Row[]> {
    return andThen(this.run(ctx, sql, values, "rows"), ({ rows }) => rows as Row[]);
  }

  one<Row>(ctx: Context, sql: string, ...values: Value[]): Eventually<Row | null> {
    return andThen(this.run(ctx, sql, values, "first"), ({ rows }) => (rows[0] ?? null) as Row | null);
  }

  /** Gives how many rows it changed. */
  exec(ctx: Context, sql: string, ...values: Value[]): Eventually<number> {
    return andThen(this.run(ctx, sql, values, "rows"), ({ changes }) => changes);
  }

  /** Runs `work` in a transaction. Transactions with the same key run one at a time, across all processes. */
  transaction<T>(ctx: Context, key: string, work: (ctx: Context) => Eventually<T>): Eventually<T> {
    return recovering(() => settle(this.transact(ctx, key, work)), throwAsFailure);
  }

  private *transact<T>(ctx: Context, key: string, work: (ctx: Context) => Eventually<T>): Steps<T> {
    const driver = this.driver();
    yield* this.prepare(ctx, driver, true);
    const beginning = { lock: `${this.table.name} ${key}`, lax: this.table.durable === false };
    return yield* transact(ctx, driver, beginning, work);
  }

  /** The same number twice means that no process wrote the table in between. Null when that cannot be told cheaply. */
  version(): number | null {
    const driver = recovering(() => this.driver(), throwAsFailure) as Driver;
    const writes = driver.foreignWrites();
    if (writes === null) return null;
    if (this.stamped?.driver !== driver || this.stamped.writes !== writes) {
      this.stamped = { driver, writes };
      this.stamp++;
    }
    return this.stamp;
  }

  /** Like `version`, but other connections' writes are looked for only once in each `turn` of the event loop. */
  versionIn(turn: number): number | null {
    if (this.stamped?.turn === turn) return this.stamp;
    const version = this.version();
    if (version !== null && this.stamped) this.stamped.turn = turn;
    return version;
  }

  /** Makes `version` change. Call it when the table may have been written without this object. */
  invalidate(): void {
    this.stamped = null;
  }

  driver(): Driver {
    if (this.database) return this.database;
    const databases = this.program.db.databases;
    return this.table.home === "system" ? databases.system().driver : databases.single();
  }

  private run(
    ctx: Context,
    sql: string,
    values: readonly Value[],
    wanted: Wanted,
    mayRepeat = true,
  ): Eventually<Outcome> {
    const attempt = () => {
      const driver = this.driver();
      const [statement] = scanSql(sql, driver.dialect);
      const mode = this.table.durable === false && this.table.home === "system" ? "lax" : "durable";
      const query: Query = { ctx, statement, values: fillPlaceholders(statement, values), wanted, mode };
      if (statement.reads && this.foundIn === driver) return (transactionOn(ctx, driver) ?? driver).run(query);
      return settle(this.runPrepared(driver, query));
    };
    return recovering(attempt, (thrown) => {
      const wasDropped = thrown instanceof DatabaseError && this.foundIn?.dialect.isMissingTable(thrown);
      if (!(mayRepeat && wasDropped)) throwAsFailure(thrown);
      this.foundIn = null;
      return this.run(ctx, sql, values, wanted, false);
    });
  }

  private *runPrepared(driver: Driver, query: Query): Steps<Outcome> {
    const { ctx, statement } = query;
    if (!(yield* this.prepare(ctx, driver, statement.insertsInto !== null))) return EMPTY_OUTCOME;
    if (!statement.reads) this.invalidate();
    return yield* wait((transactionOn(ctx, driver) ?? driver).run(query));
  }

  /**
   * Whether the table exists. If the statement `adds` rows, this first creates the table or deletes its expired rows.
   */
  private *prepare(ctx: Context, driver: Driver, adds: boolean): Steps<boolean> {
    const { table } = this;
    const isInTransaction = transactionOn(ctx, driver) !== null;
    if (this.foundIn !== driver) {
      // Open the database first. A file that cannot be opened would otherwise look like one that lacks the table.
      if (table.home === "program" && !this.database) yield* this.program.db.databases.reopen(ctx);
      if (!(yield* hasTable(ctx, driver, table))) {
        if (!adds) return false;
        yield* this.create(ctx, driver);
      }
      // A rollback could take the table away again.
      if (!isInTransaction) this.foundIn = driver;
    }
    const now = this.program.host.now();
    if (adds && table.expiry && !isInTransaction && now - this.sweptAt >= SWEEP_EVERY_MS) {
      this.sweptAt = now;
      this.invalidate();
      yield* wait(ownRows(ctx, driver, `delete from ${table.name} where ${table.expiry} < ?`, [now]));
    }
    return true;
  }

  private *create(ctx: Context, driver: Driver): Steps<void> {
    try {
      if (!transactionOn(ctx, driver)) yield* wait(driver.prepareForWrites(ctx));
      yield* createTable(ctx, driver, this.table);
    } catch (thrown) {
      if (!(thrown instanceof DatabaseError)) throw thrown;
      throw new DatabaseError(`cannot create the table ${this.table.name}: ${thrown.payload}`, thrown.kind);
    }
  }
}

export class OwnTables {
  readonly opened = new Map<OwnTable, TableAccess>();

  constructor(private readonly program: Program) {}

  /** Touches no database. */
  open(table: OwnTable): TableAccess {
    return getOrAdd(this.opened, table, () => new TableAccess(this.program, table));
  }
}
