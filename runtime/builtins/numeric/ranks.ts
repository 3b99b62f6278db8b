// The members of `stats` that rest on the order of the data.

import { compare } from "../../values/compare.ts";
import { fail } from "../../values/failure.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { float, isFloat, isInt } from "../../values/numbers.ts";
import { nestedText } from "../../values/print.ts";
import type { Float, Int, List, Num, Value } from "../../values/value.ts";
import { sorted } from "../std/ordering.ts";
import { checkedLength, floatList, floatsOf, listOf, numericItems } from "./arguments.ts";

export function checkCount({ length }: { length: number }, least: 1 | 2): void {
  if (length < least) fail(least === 1 ? "the list is empty" : `it needs at least 2 items, and has ${length}`);
}

export function orderedFloats(list: List): Float64Array {
  const floats = floatsOf(list);
  const index = floats.findIndex(Number.isNaN);
  return index < 0 ? floats : fail(`item ${index} is NaN, which has no place in an order`);
}

function ascending(list: List): Float64Array {
  checkCount(list, 1);
  return orderedFloats(list).sort();
}

/** The item that sorting would put at `position`, as the int, float or dec that it is. */
export function itemInOrder(list: List, floats: Float64Array, position: number): Value {
  const wanted = floats[position];
  const all = floatsOf(list);
  // Several ints or decs may have one nearest float, so those are put in their exact order.
  const ties = sorted(itemsOf(list).filter((_, index) => all[index] === wanted));
  return ties[position - floats.indexOf(wanted)];
}

/** The point `share` of the way from `a` to `b`. It is exact at both ends, and cannot overflow. */
export function between(a: number, b: number, share: number): number {
  if (share === 0 || a === b) return a;
  const gap = b - a;
  if (!Number.isFinite(gap)) return a * (1 - share) + b * share;
  return share < 0.5 ? a + gap * share : b - gap * (1 - share);
}

export function median(_: unknown, list: List): Value {
  const floats = ascending(list);
  const middle = floats.length >> 1;
  if (floats.length % 2 === 1) {
    const item = itemInOrder(list, floats, middle);
    return isInt(item) ? item : float(floats[middle]);
  }
  const [low, high] = [floats[middle - 1], floats[middle]];
  return float(Number.isFinite(low + high) ? (low + high) / 2 : low / 2 + high / 2);
}

export const medianLow = (_: unknown, list: List): Value => itemInOrder(list, ascending(list), (list.length - 1) >> 1);
export const medianHigh = (_: unknown, list: List): Value => itemInOrder(list, ascending(list), list.length >> 1);

export function quantiles(_: unknown, list: List, parts: Int = 4, method = "exclusive"): Value {
  const n = checkedLength(parts, "`n`", 1);
  const floats = ascending(list);
  const { length } = floats;
  return listOf(n - 1, (cut) => {
    if (length === 1) return float(floats[0]);
    // The cut's position in the data, times `n`. With "exclusive" it may lie outside, and is extrapolated.
    const position = method === "inclusive" ? (cut + 1) * (length - 1) : (cut + 1) * (length + 1) - n;
    const below = Math.min(Math.max(Math.floor(position / n), 0), length - 2);
    const beyond = position - below * n;
    const [low, high] = [floats[below], floats[below + 1]];
    const point = (low * (n - beyond) + high * beyond) / n;
    return float(Number.isFinite(point) ? point : between(low, high, beyond / n));
  });
}

/** `floats` is sorted, and not empty. */
export function percentileOf(floats: Float64Array, percent: number): Float {
  const position = (floats.length - 1) * (percent / 100);
  const below = Math.floor(position);
  return float(between(floats[below], floats[below + 1], position - below));
}

export function percentile(_: unknown, list: List, percents: Num | List): Value {
  const floats = ascending(list);
  const at = (percent: Value) => {
    const [p] = floatsOf([percent]);
    return p >= 0 && p <= 100
      ? percentileOf(floats, p)
      : fail(`a percentile is from 0 to 100, not ${nestedText(percent)}`);
  };
  return isList(percents) ? numericItems(percents).map(at) : at(percents);
}

/** How many of the sorted floats are below `x`, or, with `orEqual`, not above it. */
export function countBelow(floats: Float64Array, x: number, orEqual: boolean): number {
  let low = 0;
  let high = floats.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (floats[middle] < x || (orEqual && floats[middle] === x)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Compares two positions by their items, with NaN last. Floats decide, unless they cannot tell two ints or decs apart. */
export function byItems(list: List): (a: number, b: number) => number {
  const [items, floats] = [numericItems(list), floatsOf(list)];
  return (a, b) => {
    if (floats[a] < floats[b]) return -1;
    if (floats[a] > floats[b]) return 1;
    if (floats[a] !== floats[b]) return Number(Number.isNaN(floats[a])) - Number(Number.isNaN(floats[b]));
    return isFloat(items[a]) || isFloat(items[b]) || items[a] === items[b] ? 0 : compare(items[a], items[b]);
  };
}

export function ranksOf(list: List): Float64Array {
  const { length } = orderedFloats(list);
  const order = byItems(list);
  const positions = listOf(length, (index) => index).sort(order);
  const ranks = new Float64Array(length);
  for (let start = 0, end = 0; start < length; start = end) {
    while (end < length && order(positions[start], positions[end]) === 0) end++;
    for (let at = start; at < end; at++) ranks[positions[at]] = (start + 1 + end) / 2;
  }
  return ranks;
}

export const rank = (_: unknown, list: List): Value => floatList(ranksOf(list));
