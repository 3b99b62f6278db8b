// Sums and products of whole lists, for `math` and `vec`.

import { Dec } from "../../values/dec.ts";
import { fail } from "../../values/failure.ts";
import { itemsOf } from "../../values/list.ts";
import { float, int, isFloat, isInt } from "../../values/numbers.ts";
import { add, multiply } from "../../values/operators.ts";
import type { Float, List, Value } from "../../values/value.ts";
import {
  allFinite,
  checkSameLength,
  floatsOf,
  type Numeric,
  nearestFloat,
  numericItems,
  TOO_LARGE,
  unlessOverflowed,
} from "./arguments.ts";
import { euclideanLength, nearestRatio, ONE, Sample } from "./exact.ts";

export function fsum(_: unknown, list: List): Float {
  const sample = new Sample(list);
  if (sample.isFinite) return unlessOverflowed(nearestRatio(sample.sum(), sample.one));
  if (sample.floats.includes(Infinity) && sample.floats.includes(-Infinity)) fail("inf and -inf have no sum");
  return sample.nonFiniteSum();
}

export function prod(_: unknown, list: List, start: Numeric = 1): Value {
  const items = numericItems(list);
  if (isFloat(start) || items.some(isFloat)) {
    const floats = floatsOf(list);
    const product = floats.reduce((total, x) => total * x, nearestFloat(start));
    const overflowed = !Number.isFinite(product) && allFinite(floats) && Number.isFinite(nearestFloat(start));
    return overflowed ? fail(TOO_LARGE) : float(product);
  }
  // The items before a zero may overflow, though the product does not.
  if (items.includes(0) && items.every(isInt)) return multiply(start, 0);
  return items.reduce<Value>((total, item) => (item === 1 ? total : multiply(total, item)), start);
}

/** An int for ints, a dec for decs and ints, and otherwise a float that is rounded once, and may be infinite. */
export function sumOfProducts(first: List, second: List): Value {
  checkSameLength(first, second);
  const [xs, ys] = [new Sample(first), new Sample(second)];
  const [left, right] = [itemsOf(first), itemsOf(second)];
  const has = (test: (item: Value) => boolean) => left.some(test) || right.some(test);
  if (!xs.isFinite || !ys.isFinite) return xs.floats.reduce((sum, x, index) => sum + x * ys.floats[index], 0);
  if (has(isFloat)) return float(nearestRatio(xs.sumOfProducts(ys), xs.one * ys.one));
  if (!has((item) => item instanceof Dec)) return int(xs.sumOfProducts(ys) / (ONE * ONE));
  return left.reduce<Value>((sum, item, index) => add(sum, multiply(item, right[index])), 0);
}

export function sumprod(_: unknown, first: List, second: List): Value {
  const sum = sumOfProducts(first, second);
  const isInfinite = sum === Infinity || sum === -Infinity;
  return isInfinite && allFinite(floatsOf(first)) && allFinite(floatsOf(second)) ? fail(TOO_LARGE) : sum;
}

export function dist(_: unknown, from: List, to: List): Float {
  checkSameLength(from, to);
  const [p, q] = [floatsOf(from), floatsOf(to)];
  const length = euclideanLength(new Sample(p.map((x, index) => x - q[index])));
  return allFinite(p) && allFinite(q) ? unlessOverflowed(length) : float(length);
}
