import type { Host } from "../context/host.ts";
import type { Driver } from "./driver.ts";

const MAX_IDLE_CONNECTIONS = 64;
const TRIM_AFTER_MS = 1000;

/** Closes the connections of the least recently used databases, once too many stand idle. */
export class IdleLimit<User extends { readonly driver: Driver }> {
  /** The least recently used first. */
  private readonly connected = new Set<User>();
  private latest: User | null = null;
  private isTrimDue = false;

  constructor(
    private readonly host: Host,
    private readonly onRest: (user: User) => void,
  ) {}

  touch(user: User): void {
    if (user === this.latest) return;
    this.latest = user;
    const isNew = !this.connected.delete(user);
    this.connected.add(user);
    if (isNew) this.trim();
    if (this.isTrimDue || this.connected.size === 1) return;
    // Connections that are busy now, or not yet open, are counted once they have gone idle.
    this.isTrimDue = true;
    const trimLater = () => {
      this.isTrimDue = false;
      this.trim();
    };
    this.host.setTimer(TRIM_AFTER_MS, trimLater, true);
  }

  forget(user: User): void {
    this.connected.delete(user);
  }

  private trim(): void {
    // Start at 1, to leave room for the connection that the most recently used database is about to open.
    let idle = 1;
    for (const user of [...this.connected].reverse()) {
      const { driver } = user;
      idle += driver.idleConnections;
      if (idle <= MAX_IDLE_CONNECTIONS || driver.idleConnections === 0 || user === this.latest) continue;
      this.connected.delete(user);
      this.onRest(user);
      void driver.rest();
    }
  }
}
