import type { Value } from "../values/value.ts";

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
}

export interface SqliteHost {
  /**
   * Opens a file, making it (but not its folder) if it is missing; null opens a new database in memory. It never waits
   * for a lock. A host that can stop a running statement calls `onProgress` now and then, and lets what it throws pass.
   */
  open(path: string | null, onProgress: (rows: number) => void): SqliteConnection;
  /** The same text for every path that leads to one file, whether or not it exists. */
  identify(path: string): string;
  exists(path: string): boolean;
  /** Makes an empty database and its folders. False if there is one already, so that of two racers one wins. */
  create(path: string): boolean;
  /** Deletes a closed database, with its journal. */
  remove(path: string): void;
}

/** A bigint is an integer and a number is a real, in both directions. A blob comes out as bytes, or as its UTF-8 text. */
export type SqliteCell = null | bigint | number | string | Uint8Array;

export interface SqliteConnection {
  /** Exactly one statement, whose placeholders are all plain `?`. */
  prepare(sql: string): SqliteStatement;
  inTransaction(): boolean;
  /** Closes its statements too. */
  close(): void;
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
  close(): void;
}

export interface PostgresEvents {
  /** The connection has ended, other than by `close`. */
  onLost(): void;
  onNotification?(payload: string): void;
}

export interface PostgresQuery {
  /** With `$1` placeholders. */
  readonly sql: string;
  /** Text, as the server reads it for that type. Only called once the server has said what the types are. */
  encode?(types: readonly number[]): (string | null)[];
  /** A type for each placeholder, or 0 to let the server infer it. */
  readonly types?: readonly number[];
  /** After this long the statement is cancelled and the connection ended. */
  readonly timeoutMs?: number;
}

export interface PostgresResult {
  readonly columns: readonly { readonly name: string; readonly type: number }[];
  /** Each cell as the server's text. The caller may convert them in place. */
  readonly rows: Value[][];
  /** Such as "INSERT 0 2". */
  readonly tag: string;
}

/** One connection. Queries run one at a time, in order. */
export interface PostgresClient {
  query(query: PostgresQuery): Promise<PostgresResult>;
  inTransaction(): boolean;
  close(): Promise<void>;
}
