import type { Context } from "../context/context.ts";
import { andThen, type Steps } from "../context/waiting.ts";
import type { Eventually, Int, Value, ValueMap } from "../values/value.ts";
import type { Dialect } from "./dialect.ts";
import { type Statement, scanSql } from "./sql/statement.ts";

/** How long a call waits for a lock, or for a pooled connection, before it gives a "conflict". */
export const WAIT_LIMIT_MS = 5000;

export type Wanted = "rows" | "first" | "count";

export interface Query {
  readonly ctx: Context;
  readonly statement: Statement;
  /** One for each of the statement's placeholders. */
  readonly values: readonly Value[];
  readonly wanted: Wanted;
  /** "read": the database must refuse any write. "lax": a write need not survive a power cut. */
  readonly mode: "durable" | "lax" | "read";
  /** Inside a transaction: if the statement is refused, the transaction need not be able to go on. */
  readonly mayAbort?: boolean;
}

export interface Outcome {
  readonly rows: readonly ValueMap[];
  readonly changes: number;
  readonly lastId: Int | null;
}

export const EMPTY_OUTCOME: Outcome = { rows: [], changes: 0, lastId: null };

export type Isolation = "serializable" | "repeatable_read" | "read_committed";

export interface Beginning {
  /** Without it, each statement sees what was committed before it began. */
  readonly isolation?: Isolation;
  readonly lax?: boolean;
  /** Transactions that give the same text take turns, whatever process they are in. */
  readonly lock?: string;
}

/** Whatever the database refuses is thrown as a DatabaseError. */
export interface Runner {
  run(query: Query): Eventually<Outcome>;
}

/** A connection that its holder alone uses. A statement that is refused undoes only itself, unless it `mayAbort`. */
export interface Connection extends Runner {
  /** Opens a transaction, or a savepoint if one is open. */
  begin(ctx: Context, beginning: Beginning): Eventually<void>;
  /** Ends what the last `begin` opened. If it throws, `rollback` must follow. */
  commit(ctx: Context): Eventually<void>;
  /** Never throws. */
  rollback(ctx: Context): Eventually<void>;
  /** Runs one statement for each list of values, inside a transaction. Gives the sum of the changes. */
  runMany(query: Query, rows: readonly (readonly Value[])[]): Eventually<number>;
  /** Whether the database itself has ended the transaction that `begin` opened. */
  hasLostTransaction(): boolean;
  /** Whether a statement that `mayAbort` did so: only `rollback` can follow. Absent if the engine never aborts. */
  isAborted?(): boolean;
  /** Gives it back, rolling back what a script left open. */
  release(): void;
}

/** One migration that is due, for its engine to wrap in what that engine needs. */
export interface MigrationRun {
  readonly ctx: Context;
  readonly statements: readonly Statement[];
  /** Records it and runs its statements, under the migration lock. False if another server had applied it first. */
  inTransaction(options?: {
    connection?: Connection;
    beforeCommit?(transaction: Runner): Steps<void>;
    /** Runs the statements on another connection, while the transaction holds the lock. */
    runOutside?(ctx: Context, runStatements: (runner: Runner) => Steps<void>): Steps<void>;
  }): Steps<boolean>;
}

export interface BroadcastListener {
  onMessage(text: string): void;
  /** It is listening again after a break, in which messages may have been missed. */
  onGap(): void;
}

export interface Broadcast {
  /** Under 7,900 bytes. If the database is down it is lost, and the listeners are told of a gap. */
  send(text: string): Eventually<unknown>;
}

/** One database of one engine. It connects on first need, and again after `rest` or an outage. */
export interface Driver extends Runner {
  readonly dialect: Dialect;
  /**
   * Takes a connection for the caller alone. A pool uses `ctx` to queue fairly, and to see which connections the caller
   * already holds.
   */
  reserve(ctx?: Context): Eventually<Connection>;
  exists(ctx: Context): Eventually<boolean>;
  /** Makes the database. False if it exists, or is of a kind that is made by hand. */
  create(ctx: Context): Eventually<boolean>;
  remove(ctx: Context): Eventually<void>;
  /** False only if it is sure, with no round trip, that there is no such database. A read would then make an empty one. */
  mayExist(): boolean;
  /** Makes what a first write does not make by itself, such as the schema that the URL names. */
  prepareForWrites(ctx: Context): Eventually<unknown>;
  wrapMigration(migration: MigrationRun): Steps<boolean>;
  /** Messages to and from other processes, until the program stops. Null if the engine carries none. */
  openBroadcast(listener: BroadcastListener): Eventually<Broadcast | null>;
  /** A number that changes when another process writes. Null if that cannot be told cheaply. */
  foreignWrites(): number | null;
  /** How many connections `rest` would close. */
  readonly idleConnections: number;
  /** Closes the idle connections. The next statement opens one again. */
  rest(): Eventually<void>;
}

/** One of Quillo's own statements. */
export const ownQuery = (ctx: Context, dialect: Dialect, sql: string, values: readonly Value[] = []): Query => ({
  ctx,
  statement: scanSql(sql, dialect)[0],
  values,
  wanted: "rows",
  mode: "durable",
});

/** Runs one of Quillo's own statements, on `runner` if that is given, such as an open transaction. */
export function ownRows<Row>(
  ctx: Context,
  driver: Driver,
  sql: string,
  values: readonly Value[] = [],
  runner: Runner | null = null,
): Eventually<Row[]> {
  return andThen((runner ?? driver).run(ownQuery(ctx, driver.dialect, sql, values)), ({ rows }) => rows as Row[]);
}
