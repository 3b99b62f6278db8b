import type { DriverError } from "../../context/host-database.ts";
import { DatabaseError, type ErrorKind } from "../errors.ts";

const KINDS: readonly [code: RegExp, kind: ErrorKind][] = [
  [/CONSTRAINT_(UNIQUE|PRIMARYKEY|ROWID)/, "unique"],
  [/CONSTRAINT_FOREIGNKEY/, "foreign_key"],
  [/CONSTRAINT_NOTNULL/, "not_null"],
  [/CONSTRAINT_(CHECK|TRIGGER|DATATYPE)|TOOBIG/, "check"],
  [/BUSY/, "conflict"],
  [/READONLY/, "read_only"],
  [/CANTOPEN|IOERR|NOTADB/, "connection"],
];

/** For a transaction that lost the lock as it moved to a helper process. */
export const OVERTAKEN = "another process wrote to the database during the transaction";

/**
 * Turns SQLite's error into a DatabaseError. Anything that is no Error was thrown by Quillo itself, and is left as it
 * is.
 */
export function translated(thrown: unknown): unknown {
  if (!(thrown instanceof Error)) return thrown;
  const { message, code = "" } = thrown as DriverError;
  // `on delete restrict` is reported as a trigger's refusal.
  if (message === "FOREIGN KEY constraint failed") return new DatabaseError(message, "foreign_key");
  return new DatabaseError(message, KINDS.find(([pattern]) => pattern.test(code))?.[1] ?? null);
}

export function throwTranslated(thrown: unknown): never {
  throw translated(thrown);
}

export const isBusy = (error: unknown): boolean => error instanceof DatabaseError && error.kind === "conflict";
