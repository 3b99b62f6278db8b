// A transaction that loses a race runs its function again. The rollback covers only the database, so whatever else the
// function changed, such as the session or a rate count, is either taken back first or not done a second time.

import type { Eventually } from "../values/value.ts";
import { getOrAdd } from "./maps.ts";
import { andThen, type Steps, wait } from "./waiting.ts";

/** The changes outside the database of one `db.transaction`, and of those inside it, over all its runs. */
export class Journal {
  private readonly undos: (() => unknown)[] = [];
  /** What `once` gave in runs that were abandoned, by key, with the first call last. */
  private readonly earlierResults = new Map<string, unknown[]>();

  get length(): number {
    return this.undos.length;
  }

  /** `undo` is called, and waited for, only if the function is about to run again. */
  add(undo: () => unknown): void {
    this.undos.push(undo);
  }

  /** If an earlier run made this call, gives its result and does nothing. */
  once<T>(key: string, action: () => Eventually<T>): Eventually<T> {
    const earlier = getOrAdd(this.earlierResults, key, () => []) as T[];
    return andThen(earlier.length > 0 ? (earlier.pop() as T) : action(), (result) => {
      this.add(() => earlier.push(result));
      return result;
    });
  }

  /** Takes back all but the first `length` changes, the latest first. */
  *rewind(length: number): Steps<void> {
    for (const undo of this.undos.splice(length).reverse()) yield* wait(undo());
  }
}
