// The members of `math` that take a float apart, compare floats or round them.

import rawFrexp from "@stdlib/math-base-special-frexp";
import { Dec, divideRounded, powerOfTen } from "../../values/dec.ts";
import { fail } from "../../values/failure.ts";
import { float, floatText, int, toNumber } from "../../values/numbers.ts";
import type { Float, Int, Num, Value } from "../../values/value.ts";
import { wholeToInt } from "../std/convert.ts";
import { type Domain, FINITE, floatFunction, type Numeric, unlessOverflowed, within } from "./arguments.ts";
import { nearestRatio } from "./exact.ts";

const NOT_NEGATIVE: Domain = { holds: (x) => x >= 0, inWords: "0 or more" };

export const sqrt = floatFunction(Math.sqrt, NOT_NEGATIVE);
export const cbrt = floatFunction(Math.cbrt);
export const fabs = floatFunction(Math.abs);
export const degrees = floatFunction((x) => x * (180 / Math.PI));
export const radians = floatFunction((x) => x * (Math.PI / 180));

const roundingToInt =
  (cut: (x: number) => number, mode: "floor" | "ceiling") =>
  (_: unknown, x: Numeric): Int => {
    if (x instanceof Dec) return int(divideRounded(x.coefficient, powerOfTen(x.scale), mode));
    if (typeof x === "bigint") return x;
    return wholeToInt(cut(toNumber(x))) ?? fail(`no int holds ${floatText(toNumber(x))}`);
  };

export const floor = roundingToInt(Math.floor, "floor");
export const ceil = roundingToInt(Math.ceil, "ceiling");

const withSignOf = (size: number, x: number) => (x < 0 || Object.is(x, -0) ? -Math.abs(size) : Math.abs(size));

export const copysign = (_: unknown, size: Num, sign: Num): Float => float(withSignOf(toNumber(size), toNumber(sign)));

const NOT_ZERO: Domain = { holds: (x) => x !== 0, inWords: "other than 0" };
const operands = (x: Num, y: Num) => [within(FINITE, x, "the dividend"), within(NOT_ZERO, y, "the divisor")];

export function fmod(_: unknown, dividend: Num, divisor: Num): Float {
  const [x, y] = operands(dividend, divisor);
  return float(x % y);
}

/** IEEE 754's: what is left after the nearest multiple is taken, or the even one of two. Each step is exact. */
export function remainder(_: unknown, dividend: Num, divisor: Num): Float {
  const [x, y] = operands(dividend, divisor);
  const [size, step] = [Math.abs(x), Math.abs(y)];
  const over = size % step;
  const under = step - over;
  const isEvenMultiple = (size - over) % (2 * step) === 0;
  return float(withSignOf(1, x) * (over < under || (over === under && isEvenMultiple) ? over : -under));
}

export function modf(_: unknown, given: Num): Value {
  const x = toNumber(given);
  return [float(Math.abs(x) === Infinity ? withSignOf(0, x) : x % 1), float(Math.trunc(x))];
}

export function frexp(_: unknown, x: Num): Value {
  const [mantissa, exponent] = rawFrexp(toNumber(x));
  return [float(mantissa), exponent];
}

/** Moved by this many places, any float overflows or becomes 0. */
const MAX_SHIFT = 2200;

export function ldexp(_: unknown, given: Num, places: Int): Float {
  const x = toNumber(given);
  if (x === 0 || !Number.isFinite(x)) return float(x);
  const [mantissa, exponent] = rawFrexp(x);
  const digits = BigInt(mantissa * (Number.MAX_SAFE_INTEGER + 1));
  const shift = BigInt(Math.min(Math.max(Number(places), -MAX_SHIFT), MAX_SHIFT) + exponent - 53);
  return unlessOverflowed(shift < 0n ? nearestRatio(digits, 1n << -shift) : nearestRatio(digits << shift, 1n));
}

export function isclose(_: unknown, first: Num, second: Num, rel: Num = 1e-9, abs: Num = 0): boolean {
  const [relative, absolute] = [rel, abs].map((tolerance) => within(NOT_NEGATIVE, tolerance, "a tolerance"));
  const [a, b] = [toNumber(first), toNumber(second)];
  if (a === b) return true;
  if (!Number.isFinite(a) || !Number.isFinite(b)) return false;
  const gap = Math.abs(a - b);
  return gap <= relative * Math.max(Math.abs(a), Math.abs(b)) || gap <= absolute;
}

export const isinf = (_: unknown, x: Num): boolean => Math.abs(toNumber(x)) === Infinity;
