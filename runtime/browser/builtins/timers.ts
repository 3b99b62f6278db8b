import { andThen } from "../../context/waiting.ts";
import { toNumber } from "../../values/numbers.ts";
import type { Eventually, Float, Fn, Int, Value } from "../../values/value.ts";
import { logDropped, runHandler } from "../handlers.ts";
import { Lifetime, Run } from "../run.ts";
import { afterUpdate, runningComputation } from "../signals.ts";

/** For a timer or a stream: gives the lifetime that ends it, and a function through which it calls the program. */
export function background(ctx: Run): [Lifetime, (fn: Fn, ...args: Value[]) => Eventually<Value>] {
  const { component } = ctx;
  const statement = runningComputation()?.lifetime() ?? ctx.statement;
  return [
    statement ?? component ?? new Lifetime(),
    (fn, ...args) => runHandler(new Run(component, statement), fn, ...args),
  ];
}

/** The longest delay that `setTimeout` accepts. With more, a browser fires the timer at once. */
const LONGEST_MS = 2 ** 31 - 1;
const PATIENCE_MS = 30_000;

const delay = (ms: Int | Float, least: number) => Math.min(LONGEST_MS, Math.max(least, toNumber(ms) || 0));

export function every(ctx: Run, ms: Int | Float, fn: Fn): null {
  const [life, call] = background(ctx);
  const period = delay(ms, 1);
  let busyUntil = 0;
  const timer = setInterval(() => {
    if (performance.now() < busyUntil) return;
    const result = andThen(call(fn), logDropped);
    if (!(result instanceof Promise)) return;
    const until = performance.now() + Math.max(PATIENCE_MS, 2 * period);
    busyUntil = until;
    result.then(() => {
      if (busyUntil === until) busyUntil = 0;
    });
  }, period);
  life.add(() => clearInterval(timer));
  return null;
}

export function runAfter(ctx: Run, ms: Int | Float, fn: Fn): null {
  const [life, call] = background(ctx);
  const timer = setTimeout(
    () => {
      forget();
      andThen(call(fn), logDropped);
    },
    delay(ms, 0),
  );
  const forget = life.add(() => clearTimeout(timer));
  return null;
}

export const pageUpdated = (ctx: Run): Eventually<null> =>
  ctx.awaits ? new Promise((resolve) => afterUpdate(() => resolve(null))) : null;
