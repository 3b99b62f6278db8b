/** What the layers other than `db/` know of the innermost open transaction. */
export interface OpenTransaction {
  /** Calls back once the outermost transaction has ended, telling whether the work done here was kept. */
  whenSettled(action: (committed: boolean) => void): void;
}
