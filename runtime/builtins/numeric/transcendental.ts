// JavaScript leaves the last digit of `Math.sin`, `Math.exp` and their kin to each engine, and V8 and QuickJS disagree on
// up to one argument in seven. The stdlib packages are plain arithmetic, so they give one result everywhere.

import rawAcosh from "@stdlib/math-base-special-acosh";
import rawAsinh from "@stdlib/math-base-special-asinh";
import rawAtanh from "@stdlib/math-base-special-atanh";
import rawCos from "@stdlib/math-base-special-cos";
import rawCosh from "@stdlib/math-base-special-cosh";
import rawExp from "@stdlib/math-base-special-exp";
import rawExpm1 from "@stdlib/math-base-special-expm1";
import ln from "@stdlib/math-base-special-ln";
import rawLog1p from "@stdlib/math-base-special-log1p";
import rawLog10 from "@stdlib/math-base-special-log10";
import rawPow from "@stdlib/math-base-special-pow";
import rawSin from "@stdlib/math-base-special-sin";
import rawSinh from "@stdlib/math-base-special-sinh";
import rawTanh from "@stdlib/math-base-special-tanh";
import { fail } from "../../values/failure.ts";
import { float, toNumber } from "../../values/numbers.ts";
import { nestedText } from "../../values/print.ts";
import type { Float, Num } from "../../values/value.ts";
import { floatPower } from "../std/float-power.ts";
import { ABOVE_ZERO, FINITE, floatFunction, unlessOverflowed, within } from "./arguments.ts";

export const sin = floatFunction(rawSin, FINITE);
export const cos = floatFunction(rawCos, FINITE);

/** From here on `exp(x)` is about to overflow, though half of it does not. */
const LARGE_EXPONENT = 709;
const halfExp = (x: number) => (rawExp(x / 2) / 2) * rawExp(x / 2);

export const sinh = floatFunction((x) =>
  Math.abs(x) > LARGE_EXPONENT ? Math.sign(x) * halfExp(Math.abs(x)) : rawSinh(x),
);
export const cosh = floatFunction((x) => (Math.abs(x) > LARGE_EXPONENT ? halfExp(Math.abs(x)) : rawCosh(x)));
export const tanh = floatFunction(rawTanh);
export const asinh = floatFunction(rawAsinh);
export const acosh = floatFunction(rawAcosh, { holds: (x) => x >= 1, inWords: "1 or more" });
export const atanh = floatFunction(rawAtanh, { holds: (x) => Math.abs(x) < 1, inWords: "above -1 and below 1" });

export function exp(_: unknown, power: Num): Float {
  const result = rawExp(toNumber(power));
  if (result === Infinity && power !== Infinity) fail(`e to the power ${nestedText(power)} is too large for a float`);
  return float(result);
}

export const expm1 = floatFunction(rawExpm1);
export const log1p = floatFunction(rawLog1p, { holds: (x) => x > -1, inWords: "above -1" });

export function log(_: unknown, x: Num, base?: Num): Float {
  const natural = ln(within(ABOVE_ZERO, x));
  if (base === undefined) return float(natural);
  return toNumber(base) === 1
    ? fail("the base must not be 1")
    : float(natural / ln(within(ABOVE_ZERO, base, "the base")));
}

/** A logarithm may miss an exact power by a last digit. */
const exactOnPowers = (logarithm: (x: number) => number, powerOf: (exponent: number) => number) =>
  floatFunction((x) => {
    const result = logarithm(x);
    return powerOf(Math.round(result)) === x ? Math.round(result) : result;
  }, ABOVE_ZERO);

export const log2 = exactOnPowers(Math.log2, (exponent) => rawPow(2, exponent));
export const log10 = exactOnPowers(rawLog10, (exponent) => Number(`1e${exponent}`));

/** As IEEE 754 has it, so NaN where there is no real result. */
export function power(base: number, exponent: number): number {
  if (exponent === 0) return 1;
  const isWhole = Math.trunc(exponent) === exponent;
  if (base < 0 && Number.isFinite(base) && !isWhole) return Number.NaN;
  // The sign is settled here, since the library takes a huge exponent for odd, and gives NaN for the root of -inf.
  const size = floatPower(Math.abs(base), exponent, rawPow);
  return (base < 0 || Object.is(base, -0)) && Math.abs(exponent % 2) === 1 ? -size : size;
}

export const exp2 = floatFunction((x) => power(2, x));

export function pow(_: unknown, givenBase: Num, givenExponent: Num): Float {
  const [base, exponent] = [toNumber(givenBase), toNumber(givenExponent)];
  const areFinite = Number.isFinite(base) && Number.isFinite(exponent);
  if (areFinite && base === 0 && exponent < 0) fail("0 cannot be raised to a negative power");
  if (areFinite && base < 0 && !Number.isInteger(exponent)) fail("the power of a negative number must be whole");
  return unlessOverflowed(power(base, exponent), base, exponent);
}
