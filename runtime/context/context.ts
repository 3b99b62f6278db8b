import type { Place } from "../values/failure.ts";
import type { ErrorValue, Mask } from "../values/value.ts";
import type { Host } from "./host.ts";
import type { Program } from "./program.ts";
import type { CurrentRequest } from "./request.ts";
import type { CurrentToolCall } from "./tool-call.ts";
import type { OpenTransaction } from "./transaction.ts";
import type { Visitor } from "./visitor.ts";

export const EFFECTS = ["db", "http", "fs", "env", "time", "random", "net", "js"] as const;
export type Effect = (typeof EFFECTS)[number];

export const effectBits = (effects: readonly Effect[]): number =>
  effects.reduce((bits, effect) => bits | (1 << EFFECTS.indexOf(effect)), 0);

/** For a written `with` list. A name that is no effect allows nothing. */
export const declaredEffects = (written: readonly { name: string }[]): number =>
  effectBits(EFFECTS.filter((effect) => written.some(({ name }) => name === effect)));

export const effectNames = (bits: number): string => EFFECTS.filter((_, bit) => bits & (1 << bit)).join(", ");

const ALL_EFFECTS = effectBits(EFFECTS);

/** The most rounds and calls between two looks at the clock. */
export const FUEL = 20_000;

/** One call of a builtin may take long, so the clock is looked at often until the work has proved quick. */
const LEAST_FUEL = 1000;
const QUICK_MS = 2;

/** Where a builtin that declares `needsSite` was called. */
export interface CallSite extends Place {
  /** In UTF-16 units from the file's start: it tells two calls on a line apart. */
  readonly offset: number;
  /** For each argument, whether it is written as a plain string literal. */
  readonly literals: readonly boolean[];
  /** Set if it saves an upload under a path that may be made from the upload's own name. */
  readonly holdsFilename?: true;
}

/**
 * When any work last read the clock. A request can wait and resume within one turn of the event loop while other work
 * runs. It is then charged only from that work's last reading.
 */
let latestLook = 0;

/** For work that has no compute limit, such as a job. `now` is the host's `monotonic`. */
export function noteUnmeteredWork(now: number): void {
  latestLook = now;
}

/** Ends a request that computes for too long. A request's contexts share one. */
export class ComputeMeter {
  private turn = -1;
  private lookedAt = 0;
  private used = 0;
  private lastFuel = LEAST_FUEL;
  private lastUsedMs = 0;
  private ownInterruption: unknown = null;

  /** The functions of a `parallel` have a meter of their own, which stops when its parent does. */
  constructor(
    readonly limitMs: number,
    private readonly parent: ComputeMeter | null = null,
  ) {}

  /** The count starts again once the event loop has turned, unless `goOnFrom` has carried it over. */
  usedMs(host: Host): number {
    if (this.parent) return this.parent.usedMs(host);
    const now = host.monotonic();
    const turn = host.turn();
    // Another program in the process may have a simulated clock that is ahead of this one.
    const since = latestLook > this.lookedAt && latestLook <= now ? latestLook : this.lookedAt;
    this.noteLook(turn, now, turn === this.turn ? this.used + now - since : 0);
    return this.used;
  }

  goOnFrom(host: Host, usedMs: number): void {
    if (this.parent) this.parent.goOnFrom(host, usedMs);
    else this.noteLook(host.turn(), host.monotonic(), usedMs);
  }

  private noteLook(turn: number, now: number, usedMs: number): void {
    this.turn = turn;
    this.lookedAt = now;
    this.used = usedMs;
    latestLook = now;
  }

  /** How much work may be done before the next look at the clock. */
  nextFuel(usedMs: number): number {
    this.lastFuel = usedMs - this.lastUsedMs < QUICK_MS ? Math.min(2 * this.lastFuel, FUEL) : LEAST_FUEL;
    this.lastUsedMs = usedMs;
    return this.lastFuel;
  }

  /** Set to stop the work at its next check, such as when a sibling of `parallel` has failed. */
  get interruption(): unknown {
    return this.ownInterruption ?? this.parent?.interruption ?? null;
  }

  set interruption(thrown: unknown) {
    this.ownInterruption = thrown;
  }
}

/** The first argument of every Quillo function. It belongs to one request, job or top level, and is never captured. */
export class Context {
  /** How deep the function is that is calling a function value. */
  depth = 0;
  /** How many views' tags stand round the markup that is being drawn. Counted only for a builtin that `needsDepth`. */
  tagsAround = 0;
  fuel = LEAST_FUEL;
  /** The most fuel that a check hands out. Only the root context's value is used. It falls once a large text is made. */
  mostFuel = FUEL;
  /** The allowed effects, as `effectBits`. */
  effects = ALL_EFFECTS;
  site: CallSite | null = null;
  meter: ComputeMeter | null = null;
  /** Set while a visitor or a client is answered. */
  mask: Mask = null;
  tenant: string | null = null;
  /** Set while a tenant's database is being chosen, or new tenants are being set up, which only this work may see. */
  tenantSetup: { readonly isChoosing: boolean; readonly creating: readonly string[] } | null = null;
  /** Set by `with_locale`. */
  locale: string | null = null;
  request: CurrentRequest | null = null;
  /** The cookies and session that `web/` lends this work in place of the request's own. */
  visitor: Visitor | null = null;
  transaction: OpenTransaction | null = null;
  toolCall: CurrentToolCall | null = null;
  /** Set while a `live` loader runs: it hears of each topic that is read. */
  follow: ((topic: string) => void) | null = null;
  /** Set inside `unwatched`. */
  ignoresReads = false;
  /** Set while a component renders on the server, but not in the server fns that it calls. */
  rendering = false;

  /** The context that the request, job or top level began with. */
  root: Context = this;
  /** The context whose work fails if a database error handed to this one is never looked at. */
  errorScope: Context = this;
  /** Kept on the `errorScope`. */
  handedErrors: ErrorValue[] | null = null;
  /** On an `errorScope`: that of the work which it is a part of. */
  outerErrorScope: Context | null = null;

  constructor(readonly program: Program) {}

  /** A copy to change for one call, so that nothing has to be restored. */
  child(): Context {
    const child = new Context(this.program);
    child.root = this.root;
    child.errorScope = this.errorScope;
    child.depth = this.depth;
    child.tagsAround = this.tagsAround;
    child.effects = this.effects;
    child.site = this.site;
    child.meter = this.meter;
    child.mask = this.mask;
    child.tenant = this.tenant;
    child.tenantSetup = this.tenantSetup;
    child.locale = this.locale;
    child.visitor = this.visitor;
    child.request = this.request;
    child.transaction = this.transaction;
    child.toolCall = this.toolCall;
    child.follow = this.follow;
    child.ignoresReads = this.ignoresReads;
    child.rendering = this.rendering;
    return child;
  }
}
