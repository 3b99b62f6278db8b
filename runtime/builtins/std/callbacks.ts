// The loops of `map`, `filter` and the like. Each runs synchronously until a callback gives a promise, and then resumes
// from the next item.

import { isTruthy } from "../../values/errors.ts";
import { itemAt } from "../../values/list.ts";
import { mapFrom } from "../../values/map.ts";
import { keyText } from "../../values/print.ts";
import {
  type Caller,
  ErrorValue,
  type Eventually,
  type Fn,
  type List,
  type Mask,
  type Value,
} from "../../values/value.ts";

type Items = readonly Value[];

export function mapItems(
  ctx: Caller,
  items: Items,
  fn: Fn,
  results = new Array<Value>(items.length),
  start = 0,
): Eventually<Value[]> {
  for (let index = start; index < items.length; index++) {
    const result = fn(ctx, items[index]);
    if (typeof result === "object" && result instanceof Promise)
      return mapLater(ctx, items, fn, results, index, result);
    results[index] = result;
  }
  return results;
}

// A closure inside a loop would make every round allocate its variables, so each continuation is a function of its own.
async function mapLater(ctx: Caller, items: Items, fn: Fn, results: Value[], index: number, result: Promise<Value>) {
  results[index] = await result;
  return mapItems(ctx, items, fn, results, index + 1);
}

export function reduceItems(ctx: Caller, items: Items, initial: Value, fn: Fn, start = 0): Eventually<Value> {
  let total = initial;
  for (let index = start; index < items.length; index++) {
    const result = fn(ctx, total, items[index]);
    if (typeof result === "object" && result instanceof Promise) return reduceLater(ctx, items, result, fn, index);
    total = result;
  }
  return total;
}

const reduceLater = async (ctx: Caller, items: Items, total: Promise<Value>, fn: Fn, index: number): Promise<Value> =>
  reduceItems(ctx, items, await total, fn, index + 1);

/** Gets each item and the callback's result for it. Returning anything but undefined ends the walk with that value. */
type Visit<T> = (result: Value, item: Value) => T | undefined;

/** Gives the first error that the callback returns; undefined if it reaches the end. */
function walk<T>(
  ctx: Caller,
  list: List,
  fn: Fn,
  visit: Visit<T>,
  start = 0,
  awaited: Value | undefined = undefined,
): Eventually<T | ErrorValue | undefined> {
  for (let index = start; index < list.length; index++) {
    const item = itemAt(list, index);
    const result = index === start && awaited !== undefined ? awaited : fn(ctx, item);
    if (typeof result === "object") {
      if (result instanceof Promise) return walkLater(ctx, list, fn, visit, index, result);
      if (result instanceof ErrorValue) return result;
    }
    const outcome = visit(result, item);
    if (outcome !== undefined) return outcome;
  }
  return undefined;
}

const walkLater = async <T>(
  ctx: Caller,
  list: List,
  fn: Fn,
  visit: Visit<T>,
  index: number,
  result: Promise<Value>,
): Promise<T | ErrorValue | undefined> => walk(ctx, list, fn, visit, index, await result);

/** What the walk ended with, else `otherwise()`. */
export function walkThen(ctx: Caller, list: List | null, fn: Fn, visit: Visit<Value>, otherwise: () => Value) {
  const finish = (outcome: Value | undefined) => (outcome === undefined ? otherwise() : outcome);
  const outcome = walk(ctx, list ?? [], fn, visit);
  return outcome instanceof Promise ? outcome.then(finish) : finish(outcome);
}

export function filterItems(ctx: Caller, list: List | null, fn: Fn): Eventually<Value> {
  const kept: Value[] = [];
  const keep = (result: Value, item: Value) => void (isTruthy(result) && kept.push(item));
  return walkThen(ctx, list, fn, keep, () => kept);
}

export function countItems(ctx: Caller, list: List | null, fn: Fn): Eventually<Value> {
  let count = 0;
  const tally = (result: Value) => void (isTruthy(result) && count++);
  return walkThen(ctx, list, fn, tally, () => count);
}

export function groupItems(ctx: Caller, list: List | null, fn: Fn, mask: Mask): Eventually<Value> {
  const groups = new Map<string, Value[]>();
  // Saves writing the same number as text again and again.
  const byNumber = new Map<number, Value[]>();
  const place = (result: Value, item: Value) => {
    let members = typeof result === "number" ? byNumber.get(result) : undefined;
    if (!members) {
      const key = keyText(result, mask);
      members = groups.get(key) ?? [];
      if (members.length === 0) groups.set(key, members);
      if (typeof result === "number") byNumber.set(result, members);
    }
    members.push(item);
    return undefined;
  };
  return walkThen(ctx, list, fn, place, () => mapFrom(groups));
}

export const findItem = (ctx: Caller, list: List | null, fn: Fn): Eventually<Value> =>
  walkThen(
    ctx,
    list,
    fn,
    (result, item) => (isTruthy(result) ? item : undefined),
    () => null,
  );

/**
 * Implements `any` and `all`: gives `decisive` as soon as the callback does for one item, and otherwise its opposite.
 */
export const decide = (ctx: Caller, list: List | null, fn: Fn, decisive: boolean): Eventually<Value> =>
  walkThen(
    ctx,
    list,
    fn,
    (result) => (isTruthy(result) === decisive ? decisive : undefined),
    () => !decisive,
  );
