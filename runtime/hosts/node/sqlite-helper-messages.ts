import { type DriverError, driverError, type SqliteCell } from "../../context/host-database.ts";

export interface HelperDatabase {
  /** The id of the server's connection to this file. A file that is deleted and created again gets a new one. */
  readonly id: number;
  readonly path: string;
  /** Pragmas to run on opening it. */
  readonly settings: readonly string[];
  /** Whether SQL's clock and random numbers are to come from the requests. */
  readonly isPinned: boolean;
}

export interface HelperRequest {
  readonly database: HelperDatabase;
  readonly steps: readonly unknown[];
  /** A test's clock, and a seed for its random numbers. */
  readonly simulated?: { readonly now: number; readonly seed: number };
}

export type ToHelper = (HelperRequest & { readonly maxBytes: number }) | { readonly forget: number };

/** A large result comes in parts, so that reading it never holds up the serving thread for long. */
export type FromHelper =
  | { readonly kind: "ready" }
  | { readonly kind: "rows"; readonly rows: SqliteCell[][]; readonly bytes: number }
  | {
      readonly kind: "done";
      readonly result: { rows: readonly SqliteCell[][] };
      readonly ms: number;
      readonly inTransaction: boolean;
    }
  | { readonly kind: "refused"; readonly error: DriverError; readonly inTransaction: boolean };

export function tooManyRows(maxBytes: number): Error {
  const message = `a query's rows would take over ${Math.round(maxBytes / 2 ** 20)} MB of memory: does it lack a join condition or a limit?`;
  return driverError(message, "SQLITE_NOMEM");
}
