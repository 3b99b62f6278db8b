import { Failure, fail, type Place, placeText, Signal } from "../values/failure.ts";
import { isList, itemsOf } from "../values/list.ts";
import { textOf } from "../values/print.ts";
import { ErrorValue, type List, type Value } from "../values/value.ts";
import { type Context, effectNames, FUEL } from "./context.ts";
import { Reply } from "./signals.ts";
import { toFailure, tooDeep } from "./to-failure.ts";
import { FatalIfDropped } from "./transaction.ts";

// What emitted code calls to unwind, to keep within its limits, and to report what the program ignored.

/** An operation that can fail. Each function keeps the index of its latest one, which costs nothing until it does. */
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

/** Gives what a function throws on. `name` is null for a file's top level and for a route. */
export function unwind(thrown: unknown, site: Site, name: string | null): unknown {
  if (thrown instanceof Signal) return thrown;
  const failure = locate(thrown, site);
  failure.leaving = name;
  return failure;
}

const QUIET_MS = 60_000;

class LastLogged {
  readonly at = new Map<Site, number>();
}

function isDueToLog({ program }: Context, site: Site): boolean {
  const { at } = program.state(LastLogged);
  const now = program.host.now();
  if (now - (at.get(site) ?? -QUIET_MS) < QUIET_MS) return false;
  at.set(site, now);
  return true;
}

/** `??` stops the failure, or throws on what it may not stop. */
export function recover(ctx: Context, thrown: unknown, site: Site, operator: Site): void {
  if (thrown instanceof Signal || !toFailure(thrown).recoverable) throw thrown;
  if (!isDueToLog(ctx, operator)) return;
  const failure = locate(thrown, site);
  failure.message += ` (stopped by the \`??\` at ${placeText(operator)})`;
  ctx.program.logFailure(ctx, failure);
}

export function replacedError(ctx: Context, error: ErrorValue, operator: Site): void {
  if (error.origin !== "database" || !isDueToLog(ctx, operator)) return;
  ctx.program.log(ctx, `${placeText(operator)}: \`??\` replaced a database error: ${textOf(error.payload)}`);
}

const isDatabaseError = (value: Value): value is ErrorValue => value instanceof ErrorValue && value.isFromDatabase;

/** A statement's value that nothing uses. */
export function dropped(ctx: Context, value: Value, site: Site): void {
  // A list that is being built step by step would be searched again at every step. `for` and `map` give arrays.
  const isSearched = Array.isArray(value) || (ctx.transaction !== null && isList(value));
  const error = isSearched ? itemsOf(value as List).find(isDatabaseError) : value;
  if (!(error instanceof ErrorValue)) return;
  if (ctx.program.phase === "loading" && error instanceof FatalIfDropped) fail(textOf(error.payload));
  if (isDatabaseError(error)) ctx.transaction?.noteDropped(error);
  ctx.program.log(ctx, `${placeText(site)}: an error was dropped: ${textOf(error)}`);
}

/** After a real wait. */
export function resumed({ meter }: Context): void {
  if (meter !== null && meter.interruption !== null) throw meter.interruption;
}

/** Called when the fuel has run out, or calls nest too deep. */
export function checkLimits(ctx: Context, callDepth: number): void {
  const { host } = ctx.program;
  if (callDepth > host.maxCallDepth) throw tooDeep();
  ctx.fuel = FUEL;
  const { meter } = ctx;
  if (meter === null) return;
  resumed(ctx);
  const usedMs = meter.usedMs(host);
  ctx.fuel = meter.nextFuel(usedMs);
  if (usedMs >= meter.limitMs) {
    throw new Failure(`the request computed for ${meter.limitMs} ms without a pause (see --max-compute)`, false);
  }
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
