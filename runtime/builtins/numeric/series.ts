// The members of `vec` that go along a list: running totals, windows and positions.

import { fail } from "../../values/failure.ts";
import { float, isFloat } from "../../values/numbers.ts";
import type { Int, List, Value } from "../../values/value.ts";
import { floatList, floatsOf, listOf, type Numeric, nearestFloat, numericItems } from "./arguments.ts";
import { minus, plus, times } from "./elementwise.ts";
import { byItems, checkCount } from "./ranks.ts";

/** One float makes every item a float, as in a NumPy array. */
function uniformItems(list: List): readonly Numeric[] {
  const items = numericItems(list);
  return items.some(isFloat) ? items.map((item) => float(nearestFloat(item))) : items;
}

const running = (operation: typeof plus) => (_: unknown, list: List) => {
  const items = uniformItems(list);
  let total = items[0];
  return listOf(items.length, (index) => {
    if (index > 0) total = operation(total, items[index]) as Numeric;
    return total;
  });
};

export const cumsum = running(plus);
export const cumprod = running(times);

export function diff(_: unknown, list: List): Value {
  const items = uniformItems(list);
  return listOf(Math.max(items.length - 1, 0), (index) => minus(items[index + 1], items[index]));
}

/** The first among equals, or the first NaN if there is one. */
const extremePosition = (direction: -1 | 1) => (_: unknown, list: List) => {
  checkCount(list, 1);
  const firstNaN = numericItems(list).findIndex(Number.isNaN);
  if (firstNaN >= 0) return firstNaN;
  const order = byItems(list);
  let best = 0;
  for (let index = 1; index < list.length; index++) if (order(index, best) * direction > 0) best = index;
  return best;
};

export const argmin = extremePosition(-1);
export const argmax = extremePosition(1);

export function argsort(_: unknown, list: List, descending = false): Value {
  const order = byItems(list);
  return listOf(list.length, (index) => index).sort(descending ? (a, b) => order(b, a) : order);
}

/** What rounding takes from `a + b`, by Knuth's method; 0 once the sum is not finite. */
function sumError(a: number, b: number): number {
  const sum = a + b;
  const fromB = sum - a;
  return Number.isFinite(sum) ? a - (sum - fromB) + (b - fromB) : 0;
}

/**
 * The sum of each window, in linear time. Sliding a total along would subtract the item that leaves, and so keep the
 * rounding of a huge item, or a NaN, for ever. The list is cut into blocks of the window's width instead: a window is
 * the tail of one block and the head of the next, and both are only ever added up.
 */
function windowSums(floats: Float64Array, width: number): Float64Array {
  const sums = new Float64Array(floats.length - width + 1);
  const [tails, tailErrors] = [new Float64Array(width + 1), new Float64Array(width + 1)];
  for (let start = 0; start < sums.length; start += width) {
    for (let at = width - 1; at >= 0; at--) {
      tails[at] = tails[at + 1] + floats[start + at];
      tailErrors[at] = tailErrors[at + 1] + sumError(tails[at + 1], floats[start + at]);
    }
    let head = 0;
    let headError = 0;
    for (let at = 0; at < width && start + at < sums.length; at++) {
      sums[start + at] = tails[at] + head + (sumError(tails[at], head) + tailErrors[at] + headError);
      headError += sumError(head, floats[start + width + at]);
      head += floats[start + width + at];
    }
  }
  return sums;
}

/** More than any window's width, so that a sum of items divided by it cannot overflow. */
const HEADROOM = 2 ** 32;

function windowQuotients(floats: Float64Array, width: number, divisor: number): Value {
  const sums = windowSums(floats, width);
  const scaled = sums.every(Number.isFinite)
    ? sums
    : windowSums(
        floats.map((x) => x / HEADROOM),
        width,
      );
  return floatList(
    sums.map((sum, index) => (Number.isFinite(sum) ? sum / divisor : (scaled[index] / divisor) * HEADROOM)),
  );
}

const widthOf = (window: Int) => (window < 1 ? fail(`the window must be 1 or more, not ${window}`) : Number(window));

export function rollingSum(_: unknown, list: List, window: Int): Value {
  const [items, width] = [numericItems(list), widthOf(window)];
  if (width > items.length) return [];
  if (items.some(isFloat)) return windowQuotients(floatsOf(list), width, 1);
  let sum = items.slice(0, width).reduce((a, b) => plus(a, b) as Numeric);
  return listOf(items.length - width + 1, (start) => {
    if (start > 0) sum = plus(minus(sum, items[start - 1]) as Numeric, items[start + width - 1]) as Numeric;
    return sum;
  });
}

export function rollingMean(_: unknown, list: List, window: Int): Value {
  const [floats, width] = [floatsOf(list), widthOf(window)];
  return width > floats.length ? [] : windowQuotients(floats, width, width);
}
