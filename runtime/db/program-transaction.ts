import type { Context } from "../context/context.ts";
import { Journal } from "../context/journal.ts";
import { unseenErrorIn } from "../context/running.ts";
import { pause } from "../context/timers.ts";
import { firstUnseenError } from "../context/unseen-errors.ts";
import { andThen, type Steps } from "../context/waiting.ts";
import { Failure, fail, Signal } from "../values/failure.ts";
import { isList, itemsOf } from "../values/list.ts";
import { readOptions } from "../values/options.ts";
import { ErrorValue, type Fn, Response, type Value, type ValueMap } from "../values/value.ts";
import { Attempt, Rerun } from "./attempt.ts";
import type { Driver, Isolation } from "./driver.ts";
import { DatabaseError, Unavailable } from "./errors.ts";
import { type Transaction, transact, transactionOn } from "./transaction.ts";
import { TRANSACTION_OPTIONS } from "./transaction-options.ts";

const MAX_RETRIES = TRANSACTION_OPTIONS.retries.range[1];
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 500;

export interface TransactionCall {
  readonly work: Fn;
  readonly isolation?: Isolation;
  /**
   * How often to retry after a conflict. Without it, the function is run again only if it has had no outside effect.
   */
  readonly retries?: number;
}

/** The arguments of a builtin that takes `(work)` or `(options, work)`. */
export function optionsAndWork<Options extends object>(first: Options | Fn, second?: Fn): [Options | undefined, Fn] {
  if (typeof first === "function" && second === undefined) return [undefined, first as Fn];
  if (typeof first !== "function" && second !== undefined) return [first, second];
  return fail("it takes a function, or a map of options and then a function");
}

export function readTransactionCall(first: ValueMap | Fn, second: Fn | undefined): TransactionCall {
  const [given, work] = optionsAndWork(first, second);
  return { work, ...readOptions<Omit<TransactionCall, "work">>(given, TRANSACTION_OPTIONS) };
}

const isDatabaseError = (value: Value) => value instanceof ErrorValue && value.isFromDatabase;

/** Carries `respond(409)` out of the transaction that it rolls back. */
export class Refusal extends Signal {
  constructor(readonly response: Response) {
    super();
  }
}

export const isRefusal = (result: unknown): result is Response => result instanceof Response && result.status >= 400;

/** Throws what makes the transaction roll back, if the result calls for that. */
function acceptable(ctx: Context, result: Value): Value {
  if (isRefusal(result)) throw firstUnseenError(ctx) ?? new Refusal(result);
  if (result instanceof ErrorValue) throw result;
  const error = isList(result) && (itemsOf(result).find(isDatabaseError) ?? unseenErrorIn(result));
  if (error) throw error;
  return result;
}

/**
 * The conflict that ended an attempt, if one did. The function may have failed on that error value, or returned a
 * different error. A builtin such as `enqueue` may have met it in one of Quillo's own tables.
 */
function conflictBehind(thrown: unknown, transaction: Transaction | undefined): ErrorValue | null {
  const fatalError = transaction?.fatalError?.kind === "conflict" ? transaction.fatalError : null;
  if (thrown instanceof ErrorValue) return fatalError ?? (thrown.kind === "conflict" ? thrown : null);
  const mayBeCaused = thrown instanceof Unavailable || (thrown instanceof Failure && thrown.recoverable);
  return thrown instanceof Rerun || mayBeCaused ? fatalError : null;
}

/** `db.transaction`. */
export function* runTransaction(ctx: Context, driver: Driver, call: TransactionCall): Steps<Value> {
  try {
    return yield* runAttempts(ctx, driver, call);
  } catch (thrown) {
    if (thrown instanceof Refusal) return thrown.response;
    throw thrown;
  }
}

function* runAttempts(ctx: Context, driver: Driver, { work, isolation, retries }: TransactionCall): Steps<Value> {
  if (transactionOn(ctx, driver) !== null) {
    if (isolation) fail("option `isolation` belongs to the outermost transaction, and this one is inside another");
    return yield* transact(ctx, driver, {}, (inner) => andThen(work(inner), (result) => acceptable(inner, result)));
  }
  const { host } = ctx.program;
  const beginning = { isolation: isolation ?? "serializable" };
  const journal = ctx.transaction?.journal ?? new Journal();
  const start = journal.length;
  for (let retried = 0, skipsSavepoints = retries !== 0; ; ) {
    const hasRetriesLeft = retried < (retries ?? MAX_RETRIES);
    const attempt = new Attempt(ctx.program.db.survivedStatements, journal, { skipsSavepoints, hasRetriesLeft });
    const seen: { transaction?: Transaction } = {};
    try {
      return yield* transact(ctx, driver, beginning, (inner, transaction) => {
        seen.transaction = transaction;
        transaction.attempt = attempt;
        return andThen(work(inner), (result) => acceptable(inner, result));
      });
    } catch (thrown) {
      if (thrown instanceof Rerun && thrown.attempt !== attempt) throw thrown;
      const conflict = conflictBehind(thrown, seen.transaction);
      const isLostRace = conflict instanceof DatabaseError && driver.dialect.isLostRace(conflict);
      if (conflict && hasRetriesLeft && (retries !== undefined || (isLostRace && attempt.isRepeatable))) {
        yield pause(host, host.random() * Math.min(FIRST_PAUSE_MS * 2 ** retried++, LONGEST_PAUSE_MS));
      } else if (thrown instanceof Rerun) skipsSavepoints = false;
      else throw conflict && thrown instanceof Unavailable ? conflict : thrown;
      yield* journal.rewind(start);
    }
  }
}
