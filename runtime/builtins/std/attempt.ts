import type { Context } from "../../context/context.ts";
import { toFailure } from "../../context/to-failure.ts";
import { mustBeSeen } from "../../context/unseen-errors.ts";
import { recovering } from "../../context/waiting.ts";
import { ErrorFailure } from "../../values/errors.ts";
import { Signal } from "../../values/failure.ts";
import { builtinError, type Eventually, type Fn, type Value } from "../../values/value.ts";

export function attempt(ctx: Context, work: Fn): Eventually<Value> {
  // A function that fails does not restore `ctx.effects`, so it gets a child context.
  return recovering(
    () => work(ctx.child()),
    (thrown) => {
      const failure = thrown instanceof Signal ? null : toFailure(thrown);
      if (!failure?.recoverable) throw thrown;
      const error = builtinError(failure.message);
      return failure instanceof ErrorFailure && failure.cause.isFromDatabase ? mustBeSeen(ctx, error) : error;
    },
  );
}
