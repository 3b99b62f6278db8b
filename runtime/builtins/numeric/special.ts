// The error and gamma functions, and the normal distribution that rests on them.

import rawErf from "@stdlib/math-base-special-erf";
import rawErfc from "@stdlib/math-base-special-erfc";
import erfcinv from "@stdlib/math-base-special-erfcinv";
import exp from "@stdlib/math-base-special-exp";
import rawGamma from "@stdlib/math-base-special-gamma";
import gammaln from "@stdlib/math-base-special-gammaln";
import { float, toNumber } from "../../values/numbers.ts";
import type { Float, Num } from "../../values/value.ts";
import { ABOVE_ZERO, type Domain, floatFunction, unlessOverflowed, within } from "./arguments.ts";

export const erf = floatFunction(rawErf);
export const erfc = floatFunction(rawErfc);

const isPole = (x: number) => x <= 0 && Number.isInteger(x);
const NO_POLE = "neither 0 nor a negative whole number";

/** Below this, gamma is too small for the library's formula, whose divisor overflows, though floats go smaller. */
const FAR_NEGATIVE = -170;
/** Below this, gamma is nearer to 0 than to any other float. */
const UNDERFLOWS = -200;
/** A little above this the library gives up, though gamma fits a float up to 171.624. */
const NEAR_OVERFLOW = 171;

function gammaOf(x: number): number {
  if (x < UNDERFLOWS) return Math.floor(x) % 2 === 0 ? 0 : -0;
  if (x > NEAR_OVERFLOW) return (x - 1) * rawGamma(x - 1);
  return x < FAR_NEGATIVE ? gammaOf(x + 1) / x : rawGamma(x);
}

export const gamma = floatFunction(gammaOf, { holds: (x) => !isPole(x) && x !== -Infinity, inWords: NO_POLE });
export const lgamma = floatFunction((x) => (x === -Infinity ? Infinity : gammaln(x)), {
  holds: (x) => !isPole(x),
  inWords: NO_POLE,
});

const spreadOf = (sd: Num) => within(ABOVE_ZERO, sd, "the standard deviation");
const standardized = (x: Num, mean: Num, sd: Num) => (toNumber(x) - toNumber(mean)) / spreadOf(sd);

const ROOT_OF_TAU = Math.sqrt(2 * Math.PI);

export function normalPdf(_: unknown, x: Num, mean: Num = 0, sd: Num = 1): Float {
  const z = standardized(x, mean, sd);
  return unlessOverflowed(exp(-0.5 * z * z) / ROOT_OF_TAU / toNumber(sd));
}

/** By `erfc` and not `1 + erf`, which would lose the digits of the lower tail. */
export const normalCdf = (_: unknown, x: Num, mean: Num = 0, sd: Num = 1): Float =>
  float(0.5 * rawErfc(-standardized(x, mean, sd) / Math.SQRT2));

const PROBABILITY: Domain = { holds: (p) => p > 0 && p < 1, inWords: "above 0 and below 1" };

export function normalInv(_: unknown, p: Num, mean: Num = 0, sd: Num = 1): Float {
  const z = -Math.SQRT2 * erfcinv(2 * within(PROBABILITY, p, "the probability"));
  return unlessOverflowed(toNumber(mean) + z * spreadOf(sd), toNumber(mean), toNumber(sd));
}
