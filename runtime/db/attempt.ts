// While the function of `db.transaction` has done only what a rollback or its journal takes back, running it again
// cannot be noticed. That gives two things. A transaction that loses a race is retried. And its statements need no
// savepoint each, which on PostgreSQL would cost each write a transaction id: in the rare case that one is refused and
// the function goes on, the function is run again with savepoints.

import type { Journal } from "../context/journal.ts";
import { Signal } from "../values/failure.ts";
import type { Statement } from "./sql/statement.ts";

/** One run of the function. */
export class Attempt {
  /** False once the function has done something that cannot be taken back. */
  isRepeatable = true;
  private lastUnguarded: Statement | null = null;

  constructor(
    private readonly survived: WeakSet<Statement>,
    readonly journal: Journal,
    readonly allowances: { readonly skipsSavepoints: boolean; readonly hasRetriesLeft: boolean },
  ) {}

  /** Whether the statement, which is about to run, can do without a savepoint. */
  goesUnguarded(statement: Statement): boolean {
    const goes = this.isRepeatable && this.allowances.skipsSavepoints && !this.survived.has(statement);
    if (goes) this.lastUnguarded = statement;
    return goes;
  }

  /** For a function that goes on after its last statement has aborted the transaction. */
  rerunWithSavepoints(): never {
    if (this.lastUnguarded) this.survived.add(this.lastUnguarded);
    throw new Rerun(this);
  }
}

/** Stops an attempt that cannot commit, before it does anything that would rule out another. */
export class Rerun extends Signal {
  constructor(readonly attempt: Attempt) {
    super();
  }
}
