// JavaScript's `**` is often a last digit off (`10 ** -5` is 0.000009999999999999999 in V8), and engines differ. A whole
// power is therefore worked out with twice a float's precision, and rounded once.

/** Multiplying by this splits a float into two halves whose products are exact. */
const SPLITTER = 2 ** 27 + 1;
/** Within this size and its inverse, no partial product overflows or loses digits. */
const SAFE_SIZE = 1e290;

function upperHalf(value: number): number {
  const spread = SPLITTER * value;
  return spread - (spread - value);
}

/** What rounding takes from `a * b`, by Dekker's method. */
export function productError(a: number, b: number): number {
  const aHigh = upperHalf(a);
  const bHigh = upperHalf(b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

/** A number as its nearest float and what that leaves over. */
type Precise = readonly [nearest: number, rest: number];

function times(a: Precise, b: Precise): Precise {
  const product = a[0] * b[0];
  const rest = productError(a[0], b[0]) + (a[0] * b[1] + a[1] * b[0]);
  const nearest = product + rest;
  return [nearest, rest - (nearest - product)];
}

function inverse([nearest, rest]: Precise): number {
  const guess = 1 / nearest;
  return guess + guess * (1 - guess * nearest - productError(guess, nearest) - guess * rest);
}

/** `approximate` is used as it is for a power that is not whole, or whose result is near the limits of a float. */
export function floatPower(base: number, exponent: number, approximate = Math.pow): number {
  if (exponent === 2) return base * base;
  // IEEE 754 gives 1 for these, where JavaScript gives NaN.
  if (base === 1 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  const rough = approximate(base, exponent);
  const isOrdinary = Math.abs(rough) < SAFE_SIZE && Math.abs(rough) > 1 / SAFE_SIZE;
  if (!isOrdinary || !Number.isSafeInteger(exponent)) return rough;
  let power: Precise = [1, 0];
  let square: Precise = [base, 0];
  for (let left = Math.abs(exponent); left > 0; left = Math.floor(left / 2)) {
    if (left % 2 === 1) power = times(power, square);
    if (left > 1) square = times(square, square);
  }
  return exponent < 0 ? inverse(power) : power[0];
}
