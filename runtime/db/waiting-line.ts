import type { Host } from "../context/host.ts";
import { WAIT_LIMIT_MS } from "./driver.ts";
import { DatabaseError } from "./errors.ts";

/** Ends the wait, with the connection or the promise of one. */
type Waiter<T> = (connection: T | Promise<T>) => void;

/** Those who wait for a connection: first come, first served, and none for longer than the limit. */
export class WaitingLine<T> {
  /** Each with the function that cancels its time limit. */
  private readonly waiters = new Map<Waiter<T>, () => void>();

  constructor(
    private readonly host: Host,
    private readonly tooLong: string,
  ) {}

  join(): Promise<T> {
    return new Promise((resolve, reject) => {
      const giveUp = () => {
        this.waiters.delete(resolve);
        reject(new DatabaseError(this.tooLong, "conflict"));
      };
      this.waiters.set(resolve, this.host.setTimer(WAIT_LIMIT_MS, giveUp));
    });
  }

  /** Takes the first out of the line. */
  next(): Waiter<T> | null {
    for (const [waiter, cancelTimer] of this.waiters) {
      this.waiters.delete(waiter);
      cancelTimer();
      return waiter;
    }
    return null;
  }
}
