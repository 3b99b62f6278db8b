import type { Context } from "../context/context.ts";
import { andThen, type Steps } from "../context/waiting.ts";
import { Failure, fail } from "../values/failure.ts";
import { isList, itemsOf } from "../values/list.ts";
import { Options } from "../values/options.ts";
import { ErrorValue, type Fn, type Value, type ValueMap } from "../values/value.ts";
import { type Driver, ISOLATIONS } from "./driver.ts";
import { type Transaction, transact, transactionOn } from "./transaction.ts";
import { pause } from "./waiting-line.ts";

const MAX_RETRIES = 20;
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 1000;

export interface TransactionCall {
  readonly work: Fn;
  readonly isolation: (typeof ISOLATIONS)[number] | undefined;
  readonly retries: number;
}

export function readTransactionCall(first: ValueMap | Fn, second: Fn | undefined): TransactionCall {
  const [given, work] = typeof first === "function" ? [null, first] : [first, second];
  if (work === undefined || (given === null && second !== undefined)) {
    fail("it takes a function, or a map of options and then a function");
  }
  const options = new Options(given, ["isolation", "retries"]);
  return {
    work,
    isolation: options.choice("isolation", ISOLATIONS),
    retries: options.int("retries", 0, MAX_RETRIES) ?? 0,
  };
}

const isDatabaseError = (value: Value) => value instanceof ErrorValue && value.isFromDatabase;

/** Throws the error value that makes the transaction roll back, if there is one. */
function acceptable(result: Value): Value {
  if (result instanceof ErrorValue) throw result;
  const error = isList(result) && itemsOf(result).find(isDatabaseError);
  if (error) throw error;
  return result;
}

/** `db.transaction`. */
export function* runTransaction(
  ctx: Context,
  driver: Driver,
  { work, isolation, retries }: TransactionCall,
): Steps<Value> {
  const isNested = transactionOn(ctx, driver) !== null;
  if (isNested && isolation)
    fail("option `isolation` belongs to the outermost transaction, and this one is inside another");
  for (let attempt = 0; ; attempt++) {
    const seen: { transaction?: Transaction } = {};
    try {
      return yield* transact(ctx, driver, { isolation }, (inner, transaction) => {
        seen.transaction = transaction;
        return andThen(work(inner), acceptable);
      });
    } catch (thrown) {
      // The function may have tripped over the conflict's error value, or put an error of its own in its place.
      const hadConflict = seen.transaction?.doom?.kind === "conflict";
      const mayRetry =
        thrown instanceof ErrorValue
          ? hadConflict || thrown.kind === "conflict"
          : hadConflict && thrown instanceof Failure && thrown.recoverable;
      if (mayRetry && !isNested && attempt < retries) {
        const { host } = ctx.program;
        yield pause(host, host.random() * Math.min(FIRST_PAUSE_MS * 2 ** attempt, LONGEST_PAUSE_MS));
      } else throw thrown;
    }
  }
}
