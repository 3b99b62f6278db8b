import type { Eventually } from "../values/value.ts";

/** 2027-01-15T09:30:00Z. */
export const START_OF_EXAMPLES = Date.UTC(2027, 0, 15, 9, 30);

interface Timer {
  readonly due: number;
  readonly callback: () => void;
  readonly background: boolean;
}

/** Time that passes only when told to, or when everything waits for it. */
export class Clock {
  /** How many turns the simulated event loop has made. */
  turns = 0;
  /** The first due first; of equals, the first set. */
  private timers: Timer[] = [];
  /** Real work that is under way, such as a PostgreSQL query. The clock does not move until it is done. */
  private readonly outside = new Set<Promise<unknown>>();
  private advancing = 0;

  /** `idle` resolves once every promise that can settle by itself has. */
  constructor(
    public now: number,
    private readonly idle: () => Promise<void>,
  ) {}

  setTimer(ms: number, callback: () => void, background = false): () => void {
    const timer = { due: this.now + Math.max(0, Math.ceil(ms)), callback, background };
    this.timers.splice(this.timers.findLastIndex(({ due }) => due <= timer.due) + 1, 0, timer);
    return () => {
      this.timers = this.timers.filter((other) => other !== timer);
    };
  }

  /** Milliseconds to the next timer; null if there is none. */
  get nextIn(): number | null {
    return this.timers.length > 0 ? this.timers[0].due - this.now : null;
  }

  standStillFor<T>(work: Promise<T>): Promise<T> {
    const done = () => this.outside.delete(work);
    this.outside.add(work);
    work.then(done, done);
    return work;
  }

  /** Moves on, letting each timer on the way do all that it can at its own moment. */
  async advance(ms: number): Promise<void> {
    const end = this.now + ms;
    this.advancing++;
    await this.rest();
    while (this.timers.length > 0 && this.timers[0].due <= end) {
      this.fireNext();
      await this.rest();
    }
    this.now = Math.max(this.now, end);
    this.advancing--;
  }

  /** Does the work, skipping over whatever time it spends waiting. */
  async finish<T>(work: () => Eventually<T>): Promise<T> {
    const result = work();
    if (!(result instanceof Promise)) return result;
    let finished = false;
    const done = () => {
      finished = true;
    };
    result.then(done, done);
    for (await this.rest(); !finished; await this.rest()) {
      if (this.advancing === 0 && this.timers.some(({ background }) => !background)) this.fireNext();
    }
    return result;
  }

  private fireNext(): void {
    const timer = this.timers.shift() as Timer;
    this.now = Math.max(this.now, timer.due);
    timer.callback();
  }

  private async rest(): Promise<void> {
    this.turns++;
    await this.idle();
    while (this.outside.size > 0) {
      await Promise.allSettled(this.outside);
      await this.idle();
    }
  }
}
