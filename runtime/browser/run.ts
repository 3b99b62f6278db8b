import type { Context } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import { toFailure } from "../context/to-failure.ts";
import { describeFailure } from "../values/failure.ts";

/**
 * The lifetime of a component, or of one run of a statement. Timers, streams and subscriptions are cancelled when it
 * ends.
 */
export class Lifetime {
  ended = false;
  private readonly cleanups = new Set<() => void>();

  /** Adds a cleanup, and gives a function that removes it again. */
  add(cleanup: () => void): () => void {
    if (this.ended) cleanup();
    else this.cleanups.add(cleanup);
    return () => this.cleanups.delete(cleanup);
  }

  end(): void {
    this.ended = true;
    for (const cleanup of this.cleanups) cleanup();
    this.cleanups.clear();
  }
}

/** hosts/browser/ adds the parts of the Program and of its Host that a page has. */
export const PAGE_PROGRAM = { host: {} } as Program;

let runs = 0;

/** The context of one call of a handler, a timer or a state's initializer: the part of a `Context` that a page needs. */
export class Run implements Pick<Context, "depth" | "effects" | "mask" | "meter" | "program"> {
  depth = 0;
  /** Every bit is set: all effects are allowed. */
  effects = -1;
  mask = null;
  meter = null;
  program = PAGE_PROGRAM;
  order = runs++;
  /** Whether a page's Promise is waited for, or handed to the program as it is. */
  awaits = true;
  isRendering = false;

  constructor(
    public component?: Lifetime,
    /**
     * Set when a statement's timer makes this call, so that any timer which the call starts ends with that statement
     * too.
     */
    readonly statement?: Lifetime,
  ) {}

  child(): Run {
    return Object.assign(new Run(), this);
  }
}

/** The context of markup, `let`s and a body's statements, none of which may wait. */
export const RENDERING: Run = /* @__PURE__ */ Object.assign(/* @__PURE__ */ new Run(), {
  awaits: false,
  isRendering: true,
});

export function report(thrown: unknown): void {
  console.error(`quillo: ${describeFailure(toFailure(thrown))}`);
}
