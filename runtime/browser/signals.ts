import { createReactiveSystem, type Link, type ReactiveNode } from "alien-signals/system";
import type { Value } from "../values/value.ts";
import { Lifetime, RENDERING, type Run, report } from "./run.ts";

// alien-signals' flags.
const MUTABLE = 1;
const WATCHING = 2;
const RUNNING = 4;
const DIRTY = 16;
const PENDING = 32;

const MAX_ROUNDS = 1000;

const graph = /* @__PURE__ */ createReactiveSystem({
  update: (node) => (node as Cell | Derived).refresh(),
  notify: (node) => (node as Effect).enqueue(),
  unwatched() {},
});

let running: Computation | undefined;
/** Set inside `watchingAll`: it also depends on whatever nested computations read. */
let outerWatcher: Computation | undefined;
let version = 0;
let reads = 0;
let created = 0;
let batchDepth = 0;
let scheduled = false;
let queue: Effect[] = [];
const jobs: (() => void)[] = [];

/** The computation whose code is running, if any. */
export const runningComputation = (): Computation | undefined => running;

/** Grows with each read of a state, prop or `let`, so that a caller can tell whether some code read any. */
export const readCount = (): number => reads;

function noteRead(source: ReactiveNode): void {
  reads++;
  if (running?.flags) graph.link(source, running, version);
  if (outerWatcher?.flags) graph.link(source, outerWatcher, version);
}

/** Runs `work`, and makes the running computation depend on all that it reads, even inside nested computations. */
export function watchingAll(work: () => void): void {
  const outer = outerWatcher;
  outerWatcher ??= running;
  try {
    work();
  } finally {
    outerWatcher = outer;
  }
}

/** A state. */
export class Cell<T = Value> implements ReactiveNode {
  subs: Link | undefined;
  subsTail: Link | undefined;
  flags = MUTABLE;
  /** The `order` of the newest run that assigned this state, or began to wait for a value for it. */
  claimedBy = 0;
  private announced: T;

  constructor(public value: T) {
    this.announced = value;
  }

  get(): T {
    if (this.flags & DIRTY && this.refresh() && this.subs) graph.shallowPropagate(this.subs);
    noteRead(this);
    return this.value;
  }

  set(value: T): void {
    if (value === this.value) return;
    this.value = value;
    this.flags = MUTABLE | DIRTY;
    if (this.subs) graph.propagate(this.subs, !!running);
  }

  claim(run: Run): void {
    this.claimedBy = Math.max(this.claimedBy, run.order);
  }

  /** `wasAwaited` means that the run waited for this value. It is then dropped if a newer run has claimed the state. */
  assign(run: Run, value: T, wasAwaited?: boolean): void {
    if (wasAwaited && this.claimedBy > run.order) return;
    this.claim(run);
    this.set(value);
  }

  refresh(): boolean {
    const changed = this.announced !== this.value;
    this.announced = this.value;
    this.flags = MUTABLE;
    return changed;
  }
}

export type Code<T = unknown> = (ctx: Run) => T;

/** Code that is run again when what it read has changed. Its flags are 0 once it is disposed of. */
export abstract class Computation implements ReactiveNode {
  deps: Link | undefined;
  depsTail: Link | undefined;
  abstract flags: number;
  /** The lifetime of the latest run, which ends the timers and streams that it started. Made on first need. */
  private life: Lifetime | undefined;

  lifetime(): Lifetime {
    this.life ??= new Lifetime();
    return this.life;
  }

  protected track<T>(code: Code<T>, restingFlags: number): T {
    const outer = running;
    const { depth, effects } = RENDERING;
    this.forget();
    this.flags = restingFlags | RUNNING;
    running = this;
    version++;
    try {
      return code(RENDERING);
    } finally {
      running = outer;
      RENDERING.depth = depth;
      RENDERING.effects = effects;
      this.flags &= ~RUNNING;
      this.unlinkUnread();
    }
  }

  protected get isStale(): boolean {
    return !!(this.flags & DIRTY || (this.flags & PENDING && this.deps && graph.checkDirty(this.deps, this)));
  }

  /** Stops following what the latest run read. */
  protected release(): void {
    this.forget();
    this.unlinkUnread();
  }

  dispose(): void {
    this.flags = 0;
    this.release();
  }

  private forget(): void {
    this.life?.end();
    this.life = this.depsTail = undefined;
  }

  private unlinkUnread(): void {
    let link = this.depsTail ? this.depsTail.nextDep : this.deps;
    while (link) link = graph.unlink(link, this);
  }
}

/**
 * A prop or a `let`, recomputed when what it read changes. A failure is stored, and thrown to the code that reads it.
 */
export class Derived extends Computation {
  subs: Link | undefined;
  subsTail: Link | undefined;
  flags = MUTABLE | DIRTY;
  private value: unknown;
  private failed = false;

  constructor(private readonly code: Code) {
    super();
  }

  get(): unknown {
    this.settle();
    noteRead(this);
    if (this.failed) throw this.value;
    return this.value;
  }

  /**
   * Assigns to a `let`. The value lasts until the next recomputation, and updates nothing in the page: only states do.
   */
  set(value: unknown): void {
    this.settle();
    this.value = value;
    this.failed = false;
  }

  settle(): void {
    if (!this.isStale) this.flags &= ~PENDING;
    else if (this.refresh() && this.subs) graph.shallowPropagate(this.subs);
  }

  refresh(): boolean {
    const before = this.value;
    try {
      this.value = this.track(this.code, MUTABLE);
      this.failed = false;
    } catch (thrown) {
      this.value = thrown;
      this.failed = true;
    }
    return before !== this.value;
  }
}

/** A statement, a hole or an attribute. */
export class Effect extends Computation {
  flags = WATCHING;
  /**
   * Effects run oldest first, and outer ones are older. So in `user && <p>{user.name}</p>`, the <p> is removed before
   * it could read a null `user`.
   */
  readonly order = created++;

  constructor(protected code?: Code) {
    super();
  }

  run(): void {
    let result: unknown = null;
    try {
      result = this.track(this.code as Code, WATCHING);
    } catch (thrown) {
      report(thrown);
    }
    // The effect changed a state that it had read, so it must run again.
    if (this.flags & (DIRTY | PENDING)) this.enqueue();
    this.apply(result);
  }

  protected apply(_result: unknown): void {}

  enqueue(): void {
    this.flags &= ~WATCHING;
    queue.push(this);
    schedule();
  }

  update(isCutOff: boolean): void {
    if (this.isStale && this.deps && !isCutOff) this.run();
    else if (this.flags) this.flags = WATCHING;
  }
}

function schedule(): void {
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    batch(() => {});
  });
}

/** Runs the job once the page shows every change made so far. */
export function afterUpdate(job: () => void): void {
  jobs.push(job);
  schedule();
}

/** Runs `work` without tracking what it reads. Its changes reach the page together, when the outermost batch ends. */
export function batch<T>(work: () => T): T {
  const outer = running;
  running = undefined;
  batchDepth++;
  try {
    return work();
  } finally {
    if (batchDepth === 1 && !outer) flush();
    batchDepth--;
    running = outer;
  }
}

function flush(): void {
  for (let round = 1; queue.length + jobs.length > 0; round++) {
    if (round === MAX_ROUNDS + 1) console.error(`quillo: a feedback loop was cut after ${MAX_ROUNDS} rounds`);
    const effects = queue.sort((a, b) => a.order - b.order);
    queue = [];
    for (const effect of effects) attempt(() => effect.update(round > MAX_ROUNDS));
    if (queue.length === 0) for (const job of jobs.splice(0)) attempt(job);
  }
}

function attempt(work: () => void): void {
  try {
    work();
  } catch (thrown) {
    report(thrown);
  }
}
