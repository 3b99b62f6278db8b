import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 60;

/**
 * The files that a version of the program was loaded from. They are polled, which works with any editor's way of
 * saving, on any mount, and for a file that does not exist yet.
 */
export class WatchedFiles {
  private readonly states = new Map<string, string>();

  constructor(private readonly folder: string) {}

  /** Forgets the last version's files. */
  restart(): void {
    this.states.clear();
  }

  /** Call it before the file is read. */
  note(path: string): void {
    this.states.set(path, this.stateOf(path));
  }

  /** Resolves once a file has changed and then all have stopped changing, so that no half-written file is loaded. */
  async changed(): Promise<void> {
    const current = () => [...this.states.keys()].map((path) => this.stateOf(path)).join();
    const loaded = [...this.states.values()].join();
    for (let before = loaded, now = loaded; now === loaded || now !== before; now = current()) {
      before = now;
      await sleep(POLL_MS);
    }
  }

  private stateOf(path: string): string {
    try {
      const { ino, size, ctimeMs } = statSync(join(this.folder, path));
      return `${ino} ${size} ${ctimeMs}`;
    } catch {
      return "missing";
    }
  }
}
