import type { Eventually } from "../../values/value.ts";
import { ELSEWHERE, type Plan, type Root } from "./cost/plan.ts";
import { translated } from "./errors.ts";
import type { Reply, SqliteHandle } from "./handle.ts";

interface Write {
  /** Gives its caller what the statement gave or threw. */
  answer(): void;
  /** Runs the statement again, in a transaction of its own, and gives its caller that result. */
  redo(): void;
}

/**
 * One transaction for the writes that arrive in one turn of the event loop, so that they wait for the disk once. Each
 * runs at once, in the order of arrival, but is answered only after the commit. SQLite undoes a refused statement by
 * itself. If it gives up the whole transaction instead, nobody has been answered yet, so each write runs again alone.
 */
export class SharedCommit {
  private writes: Write[] = [];
  private readonly written = new Set<Root>();
  isOpen = false;

  constructor(
    private readonly handle: SqliteHandle,
    private readonly afterThisTurn: (callback: () => void) => void,
  ) {}

  /** Throws if another process holds the lock. */
  open(): void {
    this.handle.command("begin immediate");
    this.isOpen = true;
    this.afterThisTurn(() => this.commit());
  }

  add(plan: Plan, run: () => Reply, runAlone: () => Eventually<Reply>): Promise<Reply> {
    for (const root of plan.written) this.written.add(root);
    return new Promise((resolve, reject) => {
      const redo = () => resolve(new Promise((again) => again(runAlone())));
      try {
        const reply = run();
        this.writes.push({ answer: () => resolve(reply), redo });
      } catch (thrown) {
        // A refusal also waits for the commit, since the row that it clashed with may yet be rolled back.
        const answer = () => reject(translated(thrown));
        const isLost = !this.handle.native.inTransaction();
        this.writes.push({ answer, redo });
        if (isLost) this.commit();
      }
    });
  }

  /** Whether a read could see a write that is not yet on the disk. A virtual table may read any other. */
  isSeenBy({ read }: Plan): boolean {
    if (read.has(ELSEWHERE) || this.written.has(ELSEWHERE)) return true;
    for (const root of read) if (this.written.has(root)) return true;
    return false;
  }

  commit(): void {
    if (!this.isOpen) return;
    const { writes, handle } = this;
    this.isOpen = false;
    this.writes = [];
    this.written.clear();
    try {
      handle.command("commit");
    } catch {
      // The commit failed, on a deferred foreign key or a full disk. Run each write again alone, so that only those at
      // fault get the error.
      if (handle.native.inTransaction()) handle.command("rollback");
      for (const write of writes) write.redo();
      return;
    }
    for (const write of writes) write.answer();
  }
}
