import type { ErrorValue } from "../values/value.ts";

/** What the layers other than `db/` know of the innermost open transaction. */
export interface OpenTransaction {
  /** A statement's unused value was this database error. */
  noteDropped(error: ErrorValue): void;
}
