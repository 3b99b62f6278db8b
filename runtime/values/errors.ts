// What happens when an error value stands where the program expected a result.

import { Failure } from "./failure.ts";
import { eachError, textOf } from "./print.ts";
import { ErrorValue, type Mask, type Value } from "./value.ts";

/** A failure that an error value caused. */
export class ErrorFailure extends Failure {
  constructor(
    readonly cause: ErrorValue,
    message: string,
  ) {
    super(message);
    this.isOutage = cause.fault === "outage";
    cause.isSeen = true;
  }
}

/** A statement gave an error value, and nothing used it. */
export class DroppedError extends ErrorFailure {
  constructor(cause: ErrorValue) {
    super(cause, explained(cause, "an error was dropped", "pass it on with `?`, or ignore it with `let _ =`"));
  }
}

const REPLACE_IT = "pass it on with `?`, or give a fallback with `??`";

const explained = (error: ErrorValue, problem: string, advice: string) =>
  `${problem}: ${textOf(error.payload)} (${advice})`;

/** Blames the line that the error came from, where that is known. */
export function failureFrom(error: ErrorValue, problem: string, advice: string): ErrorFailure {
  const failure = new ErrorFailure(error, explained(error, problem, advice));
  failure.place = error.place;
  return failure;
}

/**
 * A query that could not be run has no answer. Taking its error for "no" would let a visitor past
 * `if db.one(bans) { reply 403 }`, so anything that would decide on it fails.
 */
export function refuseFault(value: Value): void {
  if (!(value instanceof ErrorValue) || value.fault === null) return;
  throw new ErrorFailure(value, explained(value, "a query failed", "to handle that, use `?` or `is_err`"));
}

/** Counts as looking at the value, if it is an error. */
export function isError(value: Value): value is ErrorValue {
  if (!(value instanceof ErrorValue)) return false;
  value.isSeen = true;
  return true;
}

/** The truth of a value that is passed on if it is false, as by the left side of `&&`. */
export function isTruthyInPassing(value: Value): boolean {
  refuseFault(value);
  return value !== false && value !== null && !(value instanceof ErrorValue);
}

export function isTruthy(value: Value): boolean {
  if (typeof value !== "object") return value !== false;
  refuseFault(value);
  return value !== null && !isError(value);
}

/** Whether `??` takes its right side. An argument's own error is replaced, as in `db.one(sql, int(id)) ?? reply 404`. */
export function isReplaced(value: Value): boolean {
  if (!(value instanceof ErrorValue)) return value === null;
  if (value.fault !== "argument") refuseFault(value);
  return isError(value);
}

/** `db.error_kind`, where the program tests only for these kinds. An error of another has not been looked at. */
export function errorKindAmong(value: Value, kinds: readonly (string | null)[]): string | null {
  if (!(value instanceof ErrorValue)) return null;
  value.isSeen ||= kinds.includes(value.kind);
  return value.kind;
}

/** The value, if it is an error that the request must look at and has not yet. */
export const unseenError = (value: Value): ErrorValue | null =>
  value instanceof ErrorValue && value.mustBeSeen && !value.isSeen ? value : null;

/** `let _ = value` ignores the errors in it, however deep. */
export const ignoreErrors = (value: Value): void => eachError(value, isError);

/** For a value that is to be saved, such as a session. */
export const refuseErrorsIn = (value: Value): void =>
  eachError(value, (error) => {
    if (!error.isSeen) throw failureFrom(error, "an error was used as data", REPLACE_IT);
  });

/** For a side of a guard's comparison. An error equals no number and no text, so it would pass `if n == 0 { reply 400 }`. */
export function refuseCompared(value: Value): void {
  if (value instanceof ErrorValue && !value.isSeen && !value.mustBeSeen)
    throw failureFrom(value, "a guard compared an error value", REPLACE_IT);
}

/** For a hole in markup, where an error must not be shown as if it were content. */
export function refuseError(value: Value): void {
  if (!(value instanceof ErrorValue)) return;
  throw new ErrorFailure(value, explained(value, "a hole in markup holds an error", REPLACE_IT));
}

export function holeText(value: Value, mask: Mask): string {
  refuseError(value);
  return textOf(value, mask);
}
