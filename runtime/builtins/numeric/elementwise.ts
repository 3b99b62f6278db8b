// The members of `vec` that work on each item by itself, in a list or in a list of lists.

import rawExp from "@stdlib/math-base-special-exp";
import ln from "@stdlib/math-base-special-ln";
import { compare } from "../../values/compare.ts";
import { Dec, isExact, toDec } from "../../values/dec.ts";
import { fail } from "../../values/failure.ts";
import { isList, itemAt, itemsOf } from "../../values/list.ts";
import { float, int, isFloat, isInt, toNumber } from "../../values/numbers.ts";
import * as operators from "../../values/operators.ts";
import type { Int, List, Value } from "../../values/value.ts";
import * as arithmetic from "../std/arithmetic.ts";
import { roundDigits, round as roundNumber } from "../std/rounding.ts";
import { checkedLength, checkSameLength, listOf, type Numeric, nearestFloat, numericItem } from "./arguments.ts";
import { power } from "./transcendental.ts";

type Operand = Numeric | List;
type Operation = (a: Numeric, b: Numeric) => Value;

/** The length of a list, of its first item if that is a list too, and so on. */
function shapeOf(value: Value): number[] {
  const lengths: number[] = [];
  for (let inner = value; isList(inner); inner = inner.length > 0 ? itemAt(inner, 0) : null) lengths.push(inner.length);
  return lengths;
}

/** As in NumPy, the shallower side is used for each item of the deeper: a matrix plus a list adds the list to each row. */
function combine(a: Value, b: Value, operation: Operation, index = 0): Value {
  if (!isList(a) && !isList(b)) return operation(numericItem(a, index), numericItem(b, index));
  const shapes = [shapeOf(a), shapeOf(b)];
  const deeper = shapes[0].length - shapes[1].length;
  // Check the size first: the argument may repeat one row many times, and so be far smaller in memory than the result.
  checkedLength(
    shapes[deeper < 0 ? 1 : 0].reduce((size, length) => size * length),
    "the size of the result",
  );
  const left = deeper >= 0 ? itemsOf(a as List) : null;
  const right = deeper <= 0 ? itemsOf(b as List) : null;
  if (left && right) checkSameLength(left, right);
  const length = (left ?? right)?.length ?? 0;
  return listOf(length, (at) => {
    const x = left ? left[at] : a;
    const y = right ? right[at] : b;
    return typeof x === "number" && typeof y === "number" ? operation(x, y) : combine(x, y, operation, at);
  });
}

const binary = (operation: Operation) => (_: unknown, a: Operand, b: Operand) => combine(a, b, operation);
const unary = (operation: (x: Numeric) => Value) => (_: unknown, xs: Operand) => combine(xs, 0, operation);

/**
 * Adds a fast path for two JavaScript numbers to an operation. The general code uses bigints, which they seldom need.
 */
const withFastPath =
  (plain: (a: number, b: number) => number, general: Operation): Operation =>
  (a, b) => {
    if (typeof a !== "number" || typeof b !== "number") return general(a, b);
    const result = plain(a, b);
    if (!Number.isSafeInteger(a) || !Number.isSafeInteger(b)) return float(result);
    return Number.isSafeInteger(result) ? result + 0 : general(a, b);
  };

export const plus = withFastPath((a, b) => a + b, operators.addScalars);
export const minus = withFastPath((a, b) => a - b, operators.subtractScalars);
export const times = withFastPath((a, b) => a * b, operators.multiply);

export const add = binary(plus);
export const sub = binary(minus);
export const mul = binary(times);

export const div = binary((a, b) =>
  a instanceof Dec || b instanceof Dec ? operators.divide(a, b) : float(toNumber(a) / toNumber(b)),
);

const truncatedRemainder = withFastPath((a, b) => a % b, operators.remainder);

/** With the sign of the divisor, where `%` has the dividend's. */
export const mod = binary((a, b) => {
  const left = truncatedRemainder(a, b) as Numeric;
  const [over, divisor] = [nearestFloat(left), nearestFloat(b)];
  if (over === 0) return isExact(left) ? left : float(divisor < 0 ? -0 : 0);
  return over < 0 === divisor < 0 ? left : plus(left, b);
});

export const pow = binary((base, exponent) => {
  const staysExact = isInt(exponent) && (base instanceof Dec || (isInt(base) && exponent >= 0));
  return staysExact ? arithmetic.pow(base, exponent) : float(power(nearestFloat(base), nearestFloat(exponent)));
});

const overFloats = (compute: (x: number) => number) => unary((x) => float(compute(nearestFloat(x))));

export const abs = unary(arithmetic.abs);
export const sqrt = overFloats(Math.sqrt);
export const exp = overFloats(rawExp);
export const log = overFloats(ln);

function halfToEven(x: number): number {
  const rounded = Math.round(x);
  return rounded - x === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

/** Beyond this many digits either way, every float is left alone or becomes 0. */
const MAX_DIGITS = 400;

export function round(_: unknown, xs: Operand, given: Int = 0): Value {
  const digits = Math.min(Math.max(Number(given), -MAX_DIGITS), MAX_DIGITS);
  const scale = Number(`1e${Math.abs(digits)}`);
  const roundFloat = (x: number) => {
    if (digits < 0) return Number.isFinite(scale) ? halfToEven(x / scale) * scale : x * 0;
    return Number.isFinite(x * scale) ? halfToEven(x * scale) / scale : x;
  };
  return combine(xs, 0, (x) => {
    if (x instanceof Dec) return roundNumber(x, digits, "half_even");
    if (!isInt(x)) return float(roundFloat(nearestFloat(x)));
    return digits >= 0 ? x : int(roundDigits(toDec(x), digits, "half_even").coefficient);
  });
}

const isBelow = (a: Numeric, b: Numeric) =>
  typeof a === "number" && typeof b === "number" ? a < b : compare(a, b) < 0;

export function clip(_: unknown, xs: Operand, low: Numeric | null, high: Numeric | null = null): Value {
  if (Number.isNaN(low) || Number.isNaN(high)) fail("a bound must not be NaN");
  if (low !== null && high !== null && isBelow(high, low)) fail("the low bound is above the high one");
  return combine(xs, 0, (x) => {
    if (Number.isNaN(x)) return x;
    const bound = low !== null && isBelow(x, low) ? low : high !== null && isBelow(high, x) ? high : x;
    // A float that is clipped to an int stays a float.
    return isFloat(x) ? float(nearestFloat(bound)) : bound;
  });
}
