// A database error that the program never looked at must not end in success. It may lie anywhere, as in
// `let added = db.exec(...)` with `added` never read, so each piece of work keeps a list of the errors handed to it.

import { failureFrom } from "../values/errors.ts";
import { textOf } from "../values/print.ts";
import { ErrorValue, type Eventually, type Value } from "../values/value.ts";
import type { Context } from "./context.ts";
import { andThen } from "./waiting.ts";

/** From here on, the work that `ctx` belongs to can succeed only once the program has looked at the error. */
export function mustBeSeen({ errorScope }: Context, error: ErrorValue): ErrorValue {
  errorScope.handedErrors ??= [];
  const errors = errorScope.handedErrors;
  // Most errors are looked at straight away, so this keeps the list short in a long loop.
  while (errors.at(-1)?.isSeen) errors.pop();
  error.mustBeSeen = true;
  errors.push(error);
  return error;
}

/** A text inside a map or in JSON is quoted, so punctuation does not count. */
const wordsOf = (value: Value) => textOf(value).replace(/\\+[nrt]|\W/g, "");

/** An error that was put into a text is seen once that text is printed, logged, or made the payload of another error. */
export function noteReported({ errorScope }: Context, report: Value): void {
  for (let scope: Context | null = errorScope; scope; scope = scope.outerErrorScope) {
    for (const error of scope.handedErrors ?? []) {
      if (!error.isSeen && error.inText !== null && wordsOf(report).includes(wordsOf(error.inText)))
        error.isSeen = true;
    }
  }
}

export const firstUnseenError = ({ errorScope }: Context): ErrorValue | undefined =>
  errorScope.handedErrors?.find((error) => !error.isSeen);

/** Call this before the work is reported as a success, and before its result is written out. */
export function failOnUnseenError(ctx: Context): void {
  const error = firstUnseenError(ctx);
  if (!error) return;
  throw failureFrom(
    error,
    `nothing looked at ${error.isFromDatabase && error.origin !== "program" ? "a database error" : "an error"}`,
    "pass it on with `?`, or test it",
  );
}

/** A child context whose errors count against itself alone, such as a transaction's or one tool call's. */
export function withOwnErrorScope(ctx: Context): Context {
  const child = ctx.child();
  child.outerErrorScope = ctx.errorScope;
  child.errorScope = child;
  return child;
}

/** Runs a function of the program as one whole piece of work, such as a job. Unless it gives an error, it succeeds. */
export function runToCompletion(ctx: Context, work: (ctx: Context) => Eventually<Value>): Eventually<Value> {
  const inner = withOwnErrorScope(ctx);
  return andThen(work(inner), (result) => {
    if (result instanceof ErrorValue) result.isSeen = true;
    else failOnUnseenError(inner);
    return result;
  });
}
