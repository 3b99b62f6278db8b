import type { IncomingAnswer } from "../../context/host-network.ts";

const MAX_BYTES = 64 * 1024 * 1024;

/** What an entry costs besides its text, so that a great many empty answers are bounded too. */
const ENTRY_BYTES = 256;

interface Stored {
  readonly answer: IncomingAnswer;
  readonly fetched: number;
  readonly expires: number;
  readonly bytes: number;
}

/** The answers that `cache` asked to keep. When it is full, the least recently used go first. */
export class HttpCache {
  private readonly entries = new Map<string, Stored>();
  private bytes = 0;

  /** An answer that is fresh both for whoever stored it and for this caller. */
  find(key: string, now: number, maxAgeMs: number): IncomingAnswer | undefined {
    const stored = this.entries.get(key);
    if (stored === undefined || now - stored.fetched >= maxAgeMs) return undefined;
    this.drop(key);
    if (now >= stored.expires) return undefined;
    this.insert(key, stored);
    return stored.answer;
  }

  keep(key: string, answer: IncomingAnswer, now: number, maxAgeMs: number): void {
    const bytes = ENTRY_BYTES + key.length + answer.body.length + answer.headers.join().length;
    this.drop(key);
    if (bytes > MAX_BYTES) return;
    this.insert(key, { answer, fetched: now, expires: now + maxAgeMs, bytes });
    for (const [oldest, { expires }] of this.entries) {
      if (this.bytes <= MAX_BYTES && expires > now) break;
      this.drop(oldest);
    }
  }

  private insert(key: string, stored: Stored): void {
    this.entries.set(key, stored);
    this.bytes += stored.bytes;
  }

  private drop(key: string): void {
    this.bytes -= this.entries.get(key)?.bytes ?? 0;
    this.entries.delete(key);
  }
}
