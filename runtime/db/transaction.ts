import type { Context } from "../context/context.ts";
import type { Journal } from "../context/journal.ts";
import { Reply } from "../context/signals.ts";
import type { OpenTransaction } from "../context/transaction.ts";
import { firstUnseenError, withOwnErrorScope } from "../context/unseen-errors.ts";
import { recovering, type Steps, wait } from "../context/waiting.ts";
import { DroppedError } from "../values/errors.ts";
import type { Eventually } from "../values/value.ts";
import { type Attempt, Rerun } from "./attempt.ts";
import type { Beginning, Connection, Driver, Outcome, Query, Runner } from "./driver.ts";
import { DatabaseError, isRefusedRow } from "./errors.ts";
import { metered } from "./metered.ts";

/** A transaction, or a savepoint in one. Those of several databases may be open at once, one inside another. */
export class Transaction implements OpenTransaction, Runner {
  /** The error after which it can never commit. Set on the outermost. */
  fatalError: DatabaseError | null = null;
  /** Set on the outermost, if it is the program's own `db.transaction`. */
  attempt: Attempt | null = null;
  outcome: "open" | "committed" | "undone" = "open";
  readonly outermost: Transaction;
  /** The tables to announce once the work is committed. */
  readonly written = new Set<string>();
  private readonly actions: ((committed: boolean) => void)[] = [];

  constructor(
    readonly driver: Driver,
    readonly connection: Connection,
    /** The next one out, of any database. */
    readonly parent: Transaction | null,
    /** The next one out on the same database. */
    readonly outer: Transaction | null,
  ) {
    this.outermost = outer?.outermost ?? this;
  }

  get journal(): Journal | null {
    return (this.outcome === "open" ? this.attempt?.journal : null) ?? this.parent?.journal ?? null;
  }

  whenSettled(action: (committed: boolean) => void): void {
    const { outcome, parent } = this;
    if (outcome === "open") this.actions.push(action);
    else if (parent === null) action(outcome === "committed");
    else parent.whenSettled((committed) => action(committed && outcome === "committed"));
  }

  /** A write to the database `except` is part of that database's transaction, and an outside effect only to the others. */
  noteOutsideEffect(except?: Driver): void {
    const { attempt, fatalError, driver } = this;
    const isAffected = attempt?.isRepeatable && this.outcome === "open" && driver !== except;
    if (isAffected && fatalError && driver.dialect.isLostRace(fatalError) && attempt.allowances.hasRetriesLeft)
      throw new Rerun(attempt);
    if (isAffected) this.rerunIfAborted();
    this.parent?.noteOutsideEffect(except);
    if (isAffected) attempt.isRepeatable = false;
  }

  private rerunIfAborted(): void {
    const { attempt, fatalError } = this.outermost;
    if (fatalError === null && this.connection.isAborted?.()) attempt?.rerunWithSavepoints();
  }

  run(query: Query): Eventually<Outcome> {
    const { connection } = this;
    const running = () => {
      const mayAbort = connection.isAborted && this.outermost.attempt?.goesUnguarded(query.statement);
      return connection.run(mayAbort ? { ...query, mayAbort } : query);
    };
    if (!connection.isAborted) return this.watched(running);
    return recovering(
      () => this.watched(running),
      (thrown) => {
        // With a savepoint the connection can mend some faults, such as a statement prepared before a migration.
        if (thrown instanceof DatabaseError && !isRefusedRow(thrown)) this.rerunIfAborted();
        throw thrown;
      },
    );
  }

  /** Without this, a statement after one that ended the transaction would be committed on its own. */
  watched<T>(work: () => Eventually<T>): Eventually<T> {
    const { outermost } = this;
    if (outermost.fatalError) throw outermost.fatalError;
    this.rerunIfAborted();
    return recovering(work, (thrown) => {
      const isConflict = thrown instanceof DatabaseError && thrown.kind === "conflict";
      if (isConflict || this.connection.hasLostTransaction()) {
        outermost.fatalError =
          thrown instanceof DatabaseError ? thrown : new DatabaseError("the transaction was rolled back");
      }
      throw thrown;
    });
  }

  end(ctx: Context, committed: boolean): void {
    this.outcome = committed ? "committed" : "undone";
    if (committed) noteWritten(ctx, this.outer, this.written);
    for (const action of this.actions.splice(0)) this.whenSettled(action);
  }
}

/** The innermost transaction that is open on a database. A stream's function may outlive the one that it was made in. */
export function transactionOn(ctx: Context, driver: Driver): Transaction | null {
  let transaction = ctx.transaction as Transaction | null;
  while (transaction && (transaction.driver !== driver || transaction.outcome !== "open"))
    transaction = transaction.parent;
  return transaction;
}

/** Tells live pages of changed tables, once the change is committed. */
export function noteWritten(ctx: Context, transaction: Transaction | null, tables: Iterable<string>): void {
  const { announce } = ctx.program;
  if (announce === null) return;
  if (transaction) {
    for (const table of tables) transaction.written.add(table);
    return;
  }
  const settled = ctx.child();
  settled.transaction = null;
  for (const table of tables) announce(settled, `db:${table}`);
}

/** `reply 201` is a success, and so keeps the work. In a tool, every `reply` is an error to the client. */
export const isSuccess = (ctx: Context, thrown: unknown): thrown is Reply =>
  thrown instanceof Reply && thrown.status < 400 && ctx.toolCall === null;

/** Gives what is to be committed with. A database error that the program dropped or never looked at is thrown. */
export function* outcomeOf<T>(ctx: Context, work: () => Eventually<T>): Steps<T | Reply> {
  let outcome: T | Reply;
  try {
    outcome = yield* wait(work());
  } catch (thrown) {
    if (!isSuccess(ctx, thrown))
      throw thrown instanceof DroppedError && thrown.cause.isFromDatabase ? thrown.cause : thrown;
    outcome = thrown;
  }
  const unseen = firstUnseenError(ctx);
  if (unseen) throw unseen;
  return outcome;
}

/** Commits if the work succeeds. Inside another transaction on the same database it is a savepoint. */
export function* transact<T>(
  ctx: Context,
  driver: Driver,
  beginning: Beginning,
  work: (ctx: Context, transaction: Transaction) => Eventually<T>,
  reserved?: Connection,
): Steps<T> {
  const outer = transactionOn(ctx, driver);
  const connection = outer?.connection ?? reserved ?? (yield* wait(metered(ctx, driver.reserve(ctx))));
  const transaction = new Transaction(driver, connection, ctx.transaction as Transaction | null, outer);
  let committed = false;
  try {
    const begin = () => connection.begin(ctx, beginning);
    yield* wait(outer ? outer.watched(begin) : begin());
    try {
      const inner = withOwnErrorScope(ctx);
      inner.transaction = transaction;
      const outcome = yield* outcomeOf(inner, () => work(inner, transaction));
      yield* wait(transaction.watched(() => connection.commit(ctx)));
      committed = true;
      if (outcome instanceof Reply) throw outcome;
      return outcome;
    } finally {
      if (!committed) yield* wait(connection.rollback(ctx));
      if (outer && connection.hasLostTransaction()) {
        outer.outermost.fatalError ??= new DatabaseError("the transaction was rolled back", "connection");
      }
    }
  } finally {
    if (outer === null && reserved === undefined) connection.release();
    transaction.end(ctx, committed);
  }
}
