import type { Context } from "../context/context.ts";
import { mustBeSeen } from "../context/unseen-errors.ts";
import { recovering } from "../context/waiting.ts";
import { Failure } from "../values/failure.ts";
import { ErrorValue, type Eventually, type Fault } from "../values/value.ts";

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
    this.isOutage = true;
  }
}

export function refuseIfReadOnly(ctx: Context, action: string): void {
  if (ctx.toolCall?.readOnly) throw new DatabaseError(`this tool is read-only, so it cannot ${action}`, "read_only");
}

export const REFUSED_ROW: readonly (string | null)[] = ["unique", "foreign_key", "not_null", "check"];
const OUTAGE: readonly (string | null)[] = ["conflict", "connection"];

export const isRefusedRow = ({ kind }: ErrorValue): boolean => REFUSED_ROW.includes(kind);

function faultOf(error: ErrorValue): Fault | null {
  const { origin, kind, fault } = error;
  if (origin !== "database") return fault;
  return isRefusedRow(error) ? null : (fault ?? (OUTAGE.includes(kind) ? "outage" : "statement"));
}

/**
 * For a `catch`: turns a thrown error value into a database call's result, and throws anything else again. The result
 * is a copy, since the program must check each call's error by itself.
 */
export function asErrorValue(ctx: Context, thrown: unknown): ErrorValue {
  if (!(thrown instanceof ErrorValue)) throw thrown;
  thrown.isSeen = true;
  const error = new ErrorValue(thrown.payload, thrown.origin, thrown.kind, true);
  error.fault = faultOf(thrown);
  return mustBeSeen(ctx, error);
}

export const databaseResult = <T>(ctx: Context, work: () => Eventually<T>): Eventually<T | ErrorValue> =>
  recovering(work, (thrown) => asErrorValue(ctx, thrown));
