import type { Journal } from "./journal.ts";

/** What the layers other than `db/` know of the innermost open transaction. */
export interface OpenTransaction {
  /** Null unless the work is inside a function that may be run again. */
  readonly journal: Journal | null;
  /** Call this just before doing what no rollback undoes, such as printing. It may throw, to run the work again. */
  noteOutsideEffect(): void;
  /** Calls back once the outermost transaction has ended, telling whether the work done here was kept. */
  whenSettled(action: (committed: boolean) => void): void;
}
