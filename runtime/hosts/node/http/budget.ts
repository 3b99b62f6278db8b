/** Any connection may hold this much in its head alone, so a body or an answer of up to this size is not counted. */
export const UNCOUNTED_BYTES = 64 * 1024;

const LEAST_LIMIT = 128 * 1024 * 1024;

/**
 * Limits the memory that clients can make the process hold: request bodies, and responses that they have not read yet.
 */
export class Budget {
  private used = 0;
  private limit = LEAST_LIMIT;

  /** Raises the limit so that one body of the largest size fits, both compressed and decompressed. */
  allowBodiesOf(maxBytes: number): void {
    this.limit = Math.max(this.limit, 3 * maxBytes);
  }

  /** Asked before bytes are added, so that one answer larger than the whole budget can still be sent. */
  get isFull(): boolean {
    return this.used >= this.limit;
  }

  /** Whether usage is far past the limit, through responses that could not be refused. */
  get isOverdrawn(): boolean {
    return this.used >= 2 * this.limit;
  }

  /** Counts the bytes until the function that it gives is called. Only the first such call has an effect. */
  hold(bytes: number): () => void {
    let held = bytes;
    this.used += held;
    return () => {
      this.used -= held;
      held = 0;
    };
  }
}

/** One for the process, whose memory is what it protects. */
export const budget = new Budget();
