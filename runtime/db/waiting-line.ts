import type { Host } from "../context/host.ts";
import { WAIT_LIMIT_MS } from "./driver.ts";
import { DatabaseError } from "./errors.ts";

export interface Waiter<T> {
  resolve(value: T | Promise<T>): void;
  reject(error: DatabaseError): void;
}

/** Those who wait for a connection: first come, first served, and none for longer than the limit. */
export class WaitingLine<T> {
  private readonly waiters = new Map<Waiter<T>, () => void>();

  constructor(
    private readonly host: Host,
    private readonly tooLong: string,
  ) {}

  join(): Promise<T> {
    return new Promise((resolve, reject) => {
      const waiter = { resolve, reject };
      const giveUp = () => {
        this.waiters.delete(waiter);
        reject(new DatabaseError(this.tooLong, "conflict"));
      };
      this.waiters.set(waiter, this.host.setTimer(WAIT_LIMIT_MS, giveUp));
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
