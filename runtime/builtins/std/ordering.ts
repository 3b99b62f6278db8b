import { compare } from "../../values/compare.ts";
import { isList, itemAt, itemsOf } from "../../values/list.ts";
import type { List, Value } from "../../values/value.ts";

type Items = readonly Value[];

function arePlainNumbers(items: Items): items is readonly number[] {
  for (const item of items) if (typeof item !== "number" || Number.isNaN(item)) return false;
  return true;
}

/** Without surrogates, JavaScript's order of strings is the order of their code points. */
function arePlainTexts(items: Items): items is readonly string[] {
  for (const item of items) if (typeof item !== "string" || /[\ud800-\udbff]/.test(item)) return false;
  return true;
}

const MAX_SORT_FIELDS = 8;

function areRows(keys: Items): keys is readonly List[] {
  const width = isList(keys[0]) ? keys[0].length : 0;
  return width > 0 && width <= MAX_SORT_FIELDS && keys.every((key) => isList(key) && key.length === width);
}

/** From this many numbers on, copying to a typed array and using its native sort is faster. */
const MANY = 32;

/**
 * Runs a sort. Engines compare in different orders, so on a failure this reports the first two neighbours that cannot
 * be compared, if there are any.
 */
function sorting<T>(keys: Items, sort: () => T): T {
  try {
    return sort();
  } catch (thrown) {
    for (let index = 1; index < keys.length; index++) compare(keys[index - 1], keys[index]);
    throw thrown;
  }
}

export function sorted(items: Items): Value[] {
  if (arePlainTexts(items)) return items.slice().sort();
  if (items.length < MANY || !arePlainNumbers(items)) return sorting(items, () => items.slice().sort(compare));
  const numbers = new Float64Array(items).sort();
  const result = new Array<Value>(numbers.length);
  for (let index = 0; index < result.length; index++) result[index] = numbers[index];
  return result;
}

function comparing(keys: Items): (a: number, b: number) => number {
  if (arePlainNumbers(keys)) return (a, b) => (keys[a] < keys[b] ? -1 : keys[a] > keys[b] ? 1 : 0);
  if (arePlainTexts(keys)) return (a, b) => (keys[a] < keys[b] ? -1 : keys[a] === keys[b] ? 0 : 1);
  if (keys.length < MANY || !areRows(keys)) return (a, b) => compare(keys[a], keys[b]);
  // Each field is usually of one kind, and so has a quick comparison of its own.
  return itemsOf(keys[0])
    .map((_, field) => comparing(keys.map((key) => itemAt(key, field))))
    .reduceRight((rest, first) => (a, b) => first(a, b) || rest(a, b));
}

export const sortedByKeys = (items: Items, keys: Items): Value[] =>
  sorting(keys, () => keys.map((_, index) => index).sort(comparing(keys))).map((index) => items[index]);

/** The least item for -1, the greatest for 1; the earliest among equals. */
export function extreme(items: Items, direction: -1 | 1): Value {
  let best = items.length > 0 ? items[0] : null;
  for (let index = 1; index < items.length; index++) {
    const item = items[index];
    const gap = typeof item === "number" && typeof best === "number" ? item - best : Number.NaN;
    if ((Number.isNaN(gap) ? compare(item, best) : gap) * direction > 0) best = item;
  }
  return best;
}
