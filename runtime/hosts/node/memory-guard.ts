import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Failure } from "../../values/failure.ts";

const MB = 1024 * 1024;

/** V8 ends the process when an array of 700 MB grows again, however large the heap is. */
const MAX_REQUEST_BYTES = 640 * MB;

/** The heap's lowest size over about this long is taken as the memory that the program itself keeps. */
const FLOOR_MS = 60_000;

/** Work that has taken less than this is not what filled the heap. */
const BLAMELESS_BYTES = 16 * MB;

/** Work that is this near a limit after a collection is ended too, or it would ask for one collection after another. */
const NEAR = 0.85;

/** What one request or job has added to the heap. */
export class Account {
  /** All that it allocated, garbage included. */
  gross = 0;
  /** The same, less what was collected while it ran. Some of that may have been other requests' garbage. */
  net = 0;

  add(bytes: number): void {
    this.gross += Math.max(0, bytes);
    this.net = Math.max(0, this.net + bytes);
  }
}

let collector: (() => void) | null = null;

function collectGarbage(): void {
  if (collector === null) {
    setFlagsFromString("--expose-gc");
    collector = runInNewContext("gc") as () => void;
  }
  collector();
}

function usedBytes(): number {
  const { used_heap_size, external_memory } = getHeapStatistics();
  return used_heap_size + external_memory;
}

/** Fails the work that is filling the heap, while there is still room to answer it. V8 would end the process. */
export class MemoryGuard {
  /**
   * Half the heap. The rest is headroom for the step that crosses the limit: a growing list is copied at 1.5 times its
   * size.
   */
  private readonly ceiling = getHeapStatistics().heap_size_limit / 2;
  private readonly requestLimit = Math.min(this.ceiling, MAX_REQUEST_BYTES);
  private lastUsed = usedBytes();
  private floor = { current: this.lastUsed, previous: this.lastUsed, since: performance.now() };

  /** Charges the heap's growth since the last check to the work that is running, which is about to add `more` bytes. */
  check(account: Account, more = 0): void {
    if (!this.isOver(account, more, 1)) return;
    collectGarbage();
    if (this.isOver(account, more, NEAR)) throw this.failure();
  }

  /** A text may take two bytes a character, and is copied as it is sent. */
  checkText(length: number): void {
    const most = Math.floor(this.requestLimit / 3);
    if (length > most)
      throw new Failure(`out of memory: a text in a request may be ${Math.floor(most / MB)} MB long`, false);
  }

  private isOver(account: Account, more: number, share: number): boolean {
    const used = usedBytes();
    account.add(used - this.lastUsed);
    this.lastUsed = used;
    const held = Math.max(account.net, Math.min(account.gross, used - this.floorWith(used)));
    if (held + more > share * this.requestLimit) return true;
    return used + more > share * this.ceiling && account.net + more > share * BLAMELESS_BYTES;
  }

  private floorWith(used: number): number {
    const now = performance.now();
    if (now - this.floor.since > FLOOR_MS) this.floor = { current: used, previous: this.floor.current, since: now };
    this.floor.current = Math.min(this.floor.current, used);
    return Math.min(this.floor.current, this.floor.previous);
  }

  private failure(): Failure {
    const limit = Math.round(this.requestLimit / MB);
    return new Failure(`out of memory: a request may hold ${limit} MB`, false);
  }
}
