import { constants, fstatSync, openSync, writeSync } from "node:fs";

/** A pipe takes a write of up to 4,096 bytes whole, so the lines of several instances do not run into each other. */
const BATCH_LENGTH = 4000;
const BATCH_MS = 10;
const MAX_WAITING_BYTES = 4 * 1024 * 1024;

/** Writes as many of the bytes as the descriptor takes at once, and gives their count. Throws the system's errors. */
type WriteSome = (bytes: Buffer) => number;

/** A write to a full pipe or a paused terminal would stop the whole thread, unless the descriptor is told otherwise. */
export function withoutBlocking(descriptor: number): WriteSome {
  const writeTo = (target: number) => (bytes: Buffer) => writeSync(target, bytes);
  if (process.platform === "win32") return writeTo(descriptor);
  // Only a server gets here, so a script starts without these modules.
  const { Socket } = process.getBuiltinModule("node:net");
  const { isatty } = process.getBuiltinModule("node:tty");
  try {
    const { O_WRONLY, O_NONBLOCK, O_NOCTTY } = constants;
    // The terminal is opened afresh, because the shell shares our descriptor and expects it to block.
    if (isatty(descriptor)) return writeTo(openSync(`/dev/fd/${descriptor}`, O_WRONLY | O_NONBLOCK | O_NOCTTY));
    const stats = fstatSync(descriptor);
    if (!stats.isFIFO() && !stats.isSocket()) return writeTo(descriptor);
    const socket = new Socket({ fd: descriptor, readable: false }).unref();
    const { _handle: handle } = socket as unknown as { _handle: { setBlocking(blocks: boolean): void } };
    return (bytes) => {
      // Any process that shares the pipe can make it block again, as Node does when it exits.
      handle.setBlocking(false);
      return writeSync(descriptor, bytes);
    };
  } catch {
    // Another user's terminal, or a kind of socket that Node does not know.
    return writeTo(descriptor);
  }
}

/** Writes lines in batches. What the reader or the disk does not take waits up to a limit, and the rest is counted. */
export class LogBuffer {
  private batch = "";
  private batchLines = 0;
  private readonly waiting: Buffer[] = [];
  private waitingBytes = 0;
  private timer: NodeJS.Timeout | null = null;
  private unreported = 0;
  /** Lines lost since the start. */
  dropped = 0;

  constructor(
    private readonly writeSome: WriteSome,
    /** Told how many lines were lost, once writing works again. */
    private readonly onRecovered: (dropped: number) => void,
  ) {}

  /** `line` ends with its line break. */
  add(line: string): void {
    if (this.batch.length + line.length > BATCH_LENGTH) {
      const wasStalled = this.waiting.length > 0;
      this.closeBatch();
      if (!wasStalled) this.writeWaiting();
    }
    this.batch += line;
    this.batchLines++;
    this.flushSoon();
  }

  /** Whether everything has been written. */
  flush(): boolean {
    this.closeBatch();
    this.writeWaiting();
    if (this.waiting.length > 0) this.flushSoon();
    else if (this.unreported > 0) {
      const count = this.unreported;
      this.unreported = 0;
      this.onRecovered(count);
    }
    return this.waiting.length === 0 && this.batch === "";
  }

  private flushSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = null;
      this.flush();
    }, BATCH_MS).unref();
  }

  private closeBatch(): void {
    if (this.batch === "") return;
    if (this.waitingBytes < MAX_WAITING_BYTES) {
      const bytes = Buffer.from(this.batch);
      this.waiting.push(bytes);
      this.waitingBytes += bytes.length;
    } else {
      this.dropped += this.batchLines;
      this.unreported += this.batchLines;
    }
    this.batch = "";
    this.batchLines = 0;
  }

  private writeWaiting(): void {
    let done = 0;
    try {
      while (done < this.waiting.length) {
        const bytes = this.waiting[done];
        const written = this.writeSome(bytes);
        this.waitingBytes -= written;
        if (written === bytes.length) done++;
        else this.waiting[done] = bytes.subarray(written);
      }
    } catch (error) {
      // A full pipe or disk may take more later. A reader that has gone never will.
      if ((error as NodeJS.ErrnoException).code === "EPIPE") [done, this.waitingBytes] = [this.waiting.length, 0];
    }
    this.waiting.splice(0, done);
  }
}
