/** Paths count from the main file's folder, unless they are absolute. */
export interface DatabaseHost {
  readonly sqlite: SqliteHost;
  /** Rejects with a DriverError where there is no network. */
  connectPostgres(url: string, events: PostgresEvents): Promise<PostgresClient>;
}

/** What a driver throws: an Error whose `code` is SQLite's extended one ("SQLITE_BUSY"), or PostgreSQL's SQLSTATE. */
export interface DriverError {
  readonly message: string;
  readonly code?: string;
  /** What PostgreSQL was doing at the time. */
  readonly where?: string;
}

export const driverError = (message: string, code?: string): Error => Object.assign(new Error(message), { code });

export interface SqliteHost {
  /**
   * Opens a file, making it (but not its folder) if it is missing; null opens a new database in memory. It never waits
   * for a lock. The connection has the functions of `db/sqlite/decs/functions.ts`.
   */
  open(path: string | null): SqliteConnection;
  /** Calls back once the requests that have already arrived have had their turn. Without it, no writes share a commit. */
  readonly afterThisTurn?: (callback: () => void) => void;
  /** The same text for every path that leads to one file, whether or not it exists. */
  identify(path: string): string;
  exists(path: string): boolean;
  /** Makes an empty database and its folders. False if there is one already, so that of two racers one wins. */
  create(path: string): boolean;
  /** Deletes a closed database, with its journal. */
  remove(path: string): void;
}

/** A bigint is an integer and a number is a real, in both directions. */
export type SqliteCell = null | bigint | number | string | Uint8Array;

export interface SqliteConnection {
  /** Exactly one statement, whose placeholders are all plain `?`. */
  prepare(sql: string): SqliteStatement;
  inTransaction(): boolean;
  /** Closes its statements too. */
  close(): void;
  /** Absent where there are no other processes, and every statement runs in place. */
  readonly helpers?: SqliteHelpers;
}

/** The time and the random bytes that a statement used, recorded so that it can be replayed with the same result. */
export interface Chance {
  readonly now: number;
  readonly draws: Uint8Array[];
}

/** Helper processes for slow statements. There, a statement does not block the server and can be stopped. */
export interface SqliteHelpers {
  /** `settings` are pragmas for the helper's connection. With `replaysChance` it accepts steps that have a `Chance`. */
  borrow(options: { settings: readonly string[]; replaysChance: boolean }): Promise<SqliteHelper>;
  /** Starts recording, random numbers too if `draws`. The function that it gives stops that. */
  recordChance(draws: boolean): () => Chance;
  /** Moves a database in memory to a temporary file, and tells whether it did. That closes its statements. */
  moveToFile(): boolean;
}

export interface SqliteHelper {
  readonly inTransaction: boolean;
  /**
   * Runs the steps of `db/sqlite/helper-protocol.ts`, and gives the last one's reply and the time that they took. It
   * rejects with a DriverError: SQLITE_INTERRUPT after `limitMs`, or SQLITE_NOMEM if the rows are too large for the
   * heap.
   */
  send(steps: readonly unknown[], limitMs: number): Promise<{ readonly result: unknown; readonly ms: number }>;
  /** Undoes a transaction that is still open. */
  release(): void;
}

export interface SqliteColumn {
  readonly name: string;
  /** As declared; null for a computed column. */
  readonly type: string | null;
}

export interface SqliteStatement {
  /** As of the last run, or of preparing; empty if it gives no rows. */
  columns(): SqliteColumn[];
  /** `all` and `first` are only for a statement that has columns. */
  all(values: SqliteCell[]): SqliteCell[][];
  first(values: SqliteCell[]): SqliteCell[] | undefined;
  /** Runs to the end. Gives `sqlite3_changes` (0 if `sqlite3_total_changes` did not move) and the last rowid. */
  run(values: SqliteCell[]): { readonly changes: number; readonly lastInsertRowid: bigint };
}

export interface PostgresEvents {
  /** The connection has ended, other than by `close`. */
  onLost(): void;
  onNotification?(payload: string): void;
}

export interface PostgresQuery {
  /** One statement, with `$1` placeholders. */
  readonly sql: string;
  /** Each as the text that the server reads for its type. */
  readonly values?: readonly (string | null)[];
  /** The OID of each placeholder's type, or 0 to let the server infer it. */
  readonly types?: readonly number[];
  /** Whether to keep it prepared on this connection. */
  readonly keep?: boolean;
  /** The server stops after the first row. */
  readonly firstOnly?: boolean;
  /** The rows are not wanted, however many there are. */
  readonly dropsRows?: boolean;
  /** Only find out the placeholders' types. */
  readonly describeOnly?: boolean;
}

export interface PostgresResult {
  readonly columns: readonly { readonly name: string; readonly dataTypeID: number }[];
  readonly rows: readonly (readonly (string | null)[])[];
  /** Such as "INSERT 0 2". */
  readonly tag: string;
  /** Filled for `describeOnly`. */
  readonly types: readonly number[];
}

export interface PostgresClient {
  /** The process id that the server sent on connecting. Behind a pooler it is not that of a real server process. */
  readonly processId: number;
  /**
   * Sends the queries in one round trip; outside a transaction they form one. The first that is refused rejects the
   * promise. After `timeoutMs`, or once the rows would take too much memory, the work is cancelled and the connection
   * ends. An error with no SQLSTATE ends it too.
   */
  send(queries: readonly PostgresQuery[], timeoutMs: number): Promise<PostgresResult[]>;
  close(): Promise<void>;
}
