import type { Context } from "../context/context.ts";
import { Failure } from "../values/failure.ts";
import { ErrorValue, type Eventually } from "../values/value.ts";

export type ErrorKind = "unique" | "foreign_key" | "not_null" | "check" | "conflict" | "connection" | "read_only";

/** Inside `db/` an error value is thrown. Each builtin gives it to the program as its result. */
export class DatabaseError extends ErrorValue {
  declare readonly payload: string;
  declare readonly kind: ErrorKind | null;

  constructor(message: string, kind: ErrorKind | null = null) {
    super(message, "database", kind);
  }
}

/** Quillo's own tables cannot be reached, so the request is answered with 503. */
export class Unavailable extends Failure {
  constructor(reason: string) {
    super(`the database is unavailable: ${reason}`, false);
  }
}

export function refuseIfReadOnly(ctx: Context, deed: string): void {
  if (ctx.toolCall?.readOnly) throw new DatabaseError(`this tool is read-only, so it cannot ${deed}`, "read_only");
}

/** For a `catch`: gives a thrown error value as a database call's result, and throws anything else on. */
export function asErrorValue(thrown: unknown): ErrorValue {
  if (!(thrown instanceof ErrorValue)) throw thrown;
  return thrown.isFromDatabase ? thrown : new ErrorValue(thrown.payload, thrown.origin, thrown.kind, true);
}

/** `try { work() } catch { recover }`, for work that may or may not wait. */
export function recovering<T, U>(
  work: () => Eventually<T>,
  recover: (thrown: unknown) => Eventually<U>,
): Eventually<T | U> {
  let result: Eventually<T>;
  try {
    result = work();
  } catch (thrown) {
    return recover(thrown);
  }
  return result instanceof Promise ? result.catch(recover) : result;
}

export const orErrorValue = <T>(work: () => Eventually<T>): Eventually<T | ErrorValue> =>
  recovering(work, asErrorValue);
