import { isBytes } from "../values/bytes.ts";
import { DroppedError } from "../values/errors.ts";
import { Failure, fail, type Place, Signal } from "../values/failure.ts";
import { Vector } from "../values/list.ts";
import { Table } from "../values/map.ts";
import { checkTextLength, ITEM_BYTES, LARGE_BYTES, OBJECT_BYTES } from "../values/memory.ts";
import { ErrorValue, Html, Response, type Value } from "../values/value.ts";
import { type Context, effectNames, FUEL } from "./context.ts";
import { Reply } from "./signals.ts";
import { toFailure, tooDeep } from "./to-failure.ts";

// What emitted code calls to unwind, to keep within its limits, and to refuse a dropped error.

/**
 * A place in the source where something can fail. Each emitted function keeps the index of its latest site, which is
 * cheap.
 */
export interface Site extends Place {
  readonly builtin?: string;
}

/** Makes sure that a builtin's own failure names it. */
export function blame(thrown: unknown, builtin: string): unknown {
  if (thrown instanceof Failure && thrown.place === null && !thrown.message.includes(`\`${builtin}\``)) {
    thrown.message = `\`${builtin}\`: ${thrown.message}`;
  }
  return thrown;
}

function locate(thrown: unknown, site: Site): Failure {
  const failure = toFailure(thrown);
  if (failure.place === null) {
    if (site.builtin) blame(failure, site.builtin);
    failure.place = site;
  } else if (failure.leaving !== null) {
    failure.calls.push({ name: failure.leaving, calledAt: site });
  }
  failure.leaving = null;
  return failure;
}

/**
 * Adds the site and the function's name to a failure that leaves the function. `name` is null for a file's top level
 * and for a route.
 */
export function unwind(thrown: unknown, site: Site, name: string | null): unknown {
  if (thrown instanceof Signal) return thrown;
  const failure = locate(thrown, site);
  failure.leaving = name;
  return failure;
}

/** Searching fewer items than this again costs less than remembering that they were searched. */
const ITEMS_WORTH_REMEMBERING = 100;

/**
 * Finds an unchecked error in a dropped value. Only arrays are searched, since those are what `for`, `map` and
 * `parallel` give.
 */
export function unseenErrorIn(value: Value): ErrorValue | null {
  if (Array.isArray(value)) return unseenErrorAmong(value);
  return value instanceof ErrorValue && !value.isSeen ? value : null;
}

function unseenErrorAmong(items: readonly Value[]): ErrorValue | null {
  // Thirty rounds of `xs = [xs, xs]` hold one list a billion times, so a large one is searched only once.
  let searched: Set<Value> | undefined;
  let itemCount = 0;
  const search = (list: readonly Value[]): ErrorValue | null => {
    if (searched?.has(list)) return null;
    const before = itemCount;
    itemCount += list.length;
    for (const item of list) {
      const error = typeof item !== "object" ? null : Array.isArray(item) ? search(item) : unseenErrorIn(item);
      if (error) return error;
    }
    if (itemCount - before >= ITEMS_WORTH_REMEMBERING) searched = (searched ?? new Set<Value>()).add(list);
    return null;
  };
  return search(items);
}

/** The error that is lost if nothing reads this value, as nothing reads a job's result. */
export const errorLostWith = (value: Value): ErrorValue | null =>
  value instanceof ErrorValue ? value : unseenErrorIn(value);

/** Called with the value of a statement that nothing uses. It fails for an error, a redirect or a refusal. */
export function dropped(value: Value): void {
  const error = errorLostWith(value);
  if (error) throw new DroppedError(error);
  // Without this, `if !signed_in { redirect("/login") }` would go on to the code that it was meant to guard.
  if (value instanceof Response && value.status >= 300)
    fail(
      `a ${value.status} response was dropped (send it with \`return\` or \`reply\`, or ignore it with \`let _ =\`)`,
    );
}

/** Called when a function resumes after awaiting a promise. It throws if the work was interrupted meanwhile. */
export function resumed({ meter }: Context): void {
  if (meter !== null && meter.interruption !== null) throw meter.interruption;
}

/** Called when the fuel has run out, or calls nest too deep. */
export function checkLimits(ctx: Context, callDepth: number): void {
  const { host } = ctx.program;
  if (callDepth > host.maxCallDepth) throw tooDeep();
  const { mostFuel } = ctx.root;
  ctx.fuel = mostFuel;
  ctx.program.checkpoint?.(ctx);
  const { meter } = ctx;
  if (meter === null) return;
  resumed(ctx);
  const usedMs = meter.usedMs(host);
  ctx.fuel = Math.min(meter.nextFuel(usedMs), mostFuel);
  if (usedMs >= meter.limitMs) {
    throw new Failure(`the request computed for ${meter.limitMs} ms without a pause (see --max-compute)`, false);
  }
}

/** A new value uses 1 fuel for each 2 KiB, so at most 40 MB are allocated between two checks. */
const BYTES_PER_FUEL = 2048;

function roughBytes(value: Value): number {
  if (typeof value === "string") return value.length;
  if (typeof value !== "object" || value === null) return 0;
  if (Array.isArray(value)) return ITEM_BYTES * value.length;
  // Vectors and tables usually share their storage, and a large copy checks the heap itself, so their size is capped
  // here.
  if (value instanceof Vector) return Math.min(ITEM_BYTES * value.length, LARGE_BYTES);
  if (value instanceof Table) return Math.min(OBJECT_BYTES * value.size, LARGE_BYTES);
  return value instanceof Html ? value.markup.length : isBytes(value) ? value.length : 0;
}

/**
 * Charges fuel for a new value by its size. Otherwise thirty iterations of `xs = xs + xs` would fill the heap before
 * the next check.
 */
export function weigh(ctx: Context, value: Value): Value {
  const bytes = roughBytes(value);
  if (bytes > BYTES_PER_FUEL) weighLarge(ctx, value, bytes);
  return value;
}

function weighLarge(ctx: Context, value: Value, bytes: number): void {
  if (bytes > LARGE_BYTES && (typeof value === "string" || value instanceof Html)) {
    checkTextLength(bytes);
    // V8 allocates a joined text only when it is first read, which any later iteration may do:
    // `map(texts, (text) => text[0])`. So check more often from now on.
    const { root } = ctx;
    root.mostFuel = Math.min(root.mostFuel, Math.floor((FUEL * BYTES_PER_FUEL) / bytes));
    ctx.fuel = Math.min(ctx.fuel, root.mostFuel + Math.floor(bytes / BYTES_PER_FUEL));
  }
  ctx.fuel -= Math.min(Math.floor(bytes / BYTES_PER_FUEL), 2 * FUEL);
  if (ctx.fuel < 0) checkLimits(ctx, 0);
}

export function missingEffect(ctx: Context, callee: string, needed: number): never {
  const missing = effectNames(needed & ~ctx.effects);
  return fail(`\`${callee}\` needs the effect \`${missing}\`, which a \`with\` above this call does not allow`);
}

export function onlyAtTopLevel(ctx: Context): void {
  if (ctx.program.phase !== "loading") fail("it belongs at the top level, before the program begins to serve");
}

export function reply(ctx: Context, status: number, body?: Value): never {
  if (ctx.request === null && ctx.toolCall === null) fail("`reply` ends a request, and none is being answered");
  if (status < 200 || status > 599) fail(`\`reply\`: a status is 200 to 599, not ${status}`);
  throw new Reply(status, body);
}
