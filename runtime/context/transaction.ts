import { ErrorValue } from "../values/value.ts";

/** What the layers other than `db/` know of the innermost open transaction. */
export interface OpenTransaction {
  /** A statement's unused value was this database error. */
  noteDropped(error: ErrorValue): void;
  /** Calls back once the outermost transaction has ended, telling whether the work done here was kept. */
  whenSettled(action: (committed: boolean) => void): void;
}

/** An error value that stops the program if the top level leaves it unused: a database that would not open. */
export class FatalIfDropped extends ErrorValue {}
