// Sums of floats with no rounding on the way, so that neither a large mean nor a value near overflow costs any digits.
// Every finite float is a whole multiple of 2^-1074, so a sum is kept as the bigint count of that unit.

import { Dec, divideRounded, powerOfTen, toDec } from "../../values/dec.ts";
import { itemsOf } from "../../values/list.ts";
import { isFloat } from "../../values/numbers.ts";
import type { Int, List } from "../../values/value.ts";
import { productError } from "../std/float-power.ts";
import { allFinite, floatsOf } from "./arguments.ts";

const UNIT_BITS = 1074;
/** 1 as a sum. A sum of products counts in the square of the unit, so there 1 is `ONE * ONE`. */
export const ONE = 1n << BigInt(UNIT_BITS);

const bits = new DataView(new ArrayBuffer(8));
const TWO_TO_32 = 2 ** 32;

/** The power of two, in units, of a float's last binary digit. It leaves the float in `bits`. */
function placeOf(x: number): number {
  bits.setFloat64(0, x);
  return Math.max((bits.getUint32(0) >>> 20) & 0x7ff, 1) - 1;
}

/** The leading 21 binary digits of the float in `bits`, without its sign. */
function highDigits(): number {
  const word = bits.getUint32(0);
  return (word & 0xfffff) + (word & 0x7ff00000 ? 0x100000 : 0);
}

/** All 53 digits of the float in `bits`, as a whole number with the sign of `x`. */
const digitsOf = (x: number) => (x < 0 ? -1 : 1) * (highDigits() * TWO_TO_32 + bits.getUint32(4));

/**
 * Extra bins below the unit. The last binary digit of 1.0 is 52 places below 1, so parts of a product can lie that far
 * down.
 */
const PLACES_BELOW = 64;
/** A bin gains less than 2^32 at a time, and stays exact up to 2^53. */
const MAX_PENDING = 1 << 20;

/** For each place, the digits that were added there since the last carry. It is all zeros between sums. */
const bins = new Float64Array(4400);

class Accumulator {
  private carried = 0n;
  private pending = 0;
  private lowest = bins.length;
  private highest = 0;

  /** Adds `x * 2^shift`. */
  add(x: number, shift: number): void {
    if (x === 0) return;
    const place = placeOf(x) + shift + PLACES_BELOW;
    const sign = x < 0 ? -1 : 1;
    bins[place] += sign * bits.getUint32(4);
    bins[place + 32] += sign * highDigits();
    if (place < this.lowest) this.lowest = place;
    if (place > this.highest) this.highest = place;
    if (++this.pending === MAX_PENDING) this.carry();
  }

  addProduct(a: number, b: number): void {
    const placeOfA = placeOf(a);
    const digitsOfA = digitsOf(a);
    const shift = placeOfA + placeOf(b) - UNIT_BITS;
    const digitsOfB = digitsOf(b);
    this.add(digitsOfA * digitsOfB, shift);
    this.add(productError(digitsOfA, digitsOfB), shift);
  }

  private carry(): void {
    for (let place = this.lowest; place <= this.highest + 32; place++) {
      if (bins[place] === 0) continue;
      this.carried += BigInt(bins[place]) << BigInt(place);
      bins[place] = 0;
    }
    this.pending = 0;
  }

  total(): bigint {
    this.carry();
    return this.carried >> BigInt(PLACES_BELOW);
  }
}

/** Arrays of floats that add up to the whole numbers exactly. The first holds the nearest float to each. */
function floatParts(wholes: bigint[]): Float64Array[] {
  const nearest = Float64Array.from(wholes, Number);
  const lost = wholes.map((whole, index) => whole - BigInt(nearest[index]));
  return lost.some((rest) => rest !== 0n) ? [nearest, ...floatParts(lost)] : [nearest];
}

/** A list of numbers, ready for exact sums. */
export class Sample {
  /** The nearest float to each item. */
  readonly floats: Float64Array;
  /**
   * Arrays that add up to the items: `floats`, and what rounding took from any int past 2^53. No float is 0.1, so decs are
   * first made whole by a power of ten.
   */
  readonly parts: Float64Array[];
  /** What stands for 1 in this sample's sums: `ONE`, times that power of ten. */
  readonly one: bigint = ONE;
  /** The exact sums are only for a sample of which this holds. */
  readonly isFinite: boolean;

  constructor(data: List | Float64Array) {
    const floats = data instanceof Float64Array ? data : floatsOf(data);
    this.floats = floats;
    this.parts = [floats];
    this.isFinite = allFinite(floats);
    const items = data instanceof Float64Array ? [] : itemsOf(data);
    if (items.some((item) => item instanceof Dec) && !items.some(isFloat)) {
      const decs = (items as readonly (Int | Dec)[]).map(toDec);
      const places = decs.reduce((most, { scale }) => Math.max(most, scale), 0);
      this.parts = floatParts(decs.map(({ coefficient, scale }) => coefficient * powerOfTen(places - scale)));
      this.one = ONE * powerOfTen(places);
    } else if (items.some((item) => typeof item === "bigint")) {
      const lost = (x: number, index: number) =>
        typeof items[index] === "bigint" ? Number(items[index] - BigInt(x)) : 0;
      this.parts.push(floats.map(lost));
    }
  }

  get length(): number {
    return this.floats.length;
  }

  /** `one` stands for 1. */
  sum(): bigint {
    const sum = new Accumulator();
    for (const part of this.parts) for (let index = 0; index < part.length; index++) sum.add(part[index], 0);
    return sum.total();
  }

  /** `one * other.one` stands for 1. */
  sumOfProducts(other: Sample): bigint {
    const sum = new Accumulator();
    for (const mine of this.parts) {
      for (const theirs of other.parts) {
        for (let index = 0; index < mine.length; index++) sum.addProduct(mine[index], theirs[index]);
      }
    }
    return sum.total();
  }

  /** What the infinities and NaNs add up to, which the finite items cannot change. */
  nonFiniteSum(): number {
    return this.floats.reduce((sum, x) => (Number.isFinite(x) ? sum : sum + x), 0);
  }
}

function bitLength(value: bigint): number {
  const hex = (value < 0n ? -value : value).toString(16);
  return 4 * (hex.length - 1) + 32 - Math.clz32(Number.parseInt(hex[0], 16));
}

/** The fraction, times `2^-exponent`, as two whole numbers. */
const scaledDown = (top: bigint, bottom: bigint, exponent: number): [bigint, bigint] =>
  exponent < 0 ? [top << BigInt(-exponent), bottom] : [top, bottom << BigInt(exponent)];

/** The float nearest to `top / bottom`, where `bottom` is above 0. It is infinite if no float is that large. */
export function nearestRatio(top: bigint, bottom: bigint): number {
  if (top <= 0n) return top === 0n ? 0 : -nearestRatio(-top, bottom);
  const guess = bitLength(top) - bitLength(bottom);
  const [high, low] = scaledDown(top, bottom, guess);
  const exponent = Math.max((high < low ? guess - 1 : guess) - 52, -UNIT_BITS);
  if (exponent > 971) return Infinity;
  const digits = divideRounded(...scaledDown(top, bottom, exponent), "half_even");
  // The leading digit carries into the exponent's field, which also holds when rounding made one digit more.
  bits.setBigUint64(0, (BigInt(exponent + UNIT_BITS) << 52n) + digits);
  return bits.getFloat64(0);
}

/** The whole part of the square root, by Newton's method. */
export function wholeRoot(value: bigint): bigint {
  if (value < 2n) return value;
  let root = 1n << BigInt((bitLength(value) + 1) >> 1);
  for (let next = (root + value / root) >> 1n; next < root; next = (root + value / root) >> 1n) root = next;
  return root;
}

/** The float nearest to the square root of `top / bottom`. */
export function nearestRoot(top: bigint, bottom: bigint): number {
  const exponent = (bitLength(top) - bitLength(bottom) - 112) >> 1;
  const [high, low] = scaledDown(top, bottom, 2 * exponent);
  const root = wholeRoot(high / low);
  // If the root is inexact, set its last bit, so that rounding does not mistake a near tie for a tie.
  return nearestRatio(...scaledDown(root * root * low === high ? root : root | 1n, 1n, -exponent));
}

/** The square root of the sum of the squares. */
export function euclideanLength(sample: Sample): number {
  if (sample.isFinite) return nearestRoot(sample.sumOfProducts(sample), sample.one * sample.one);
  return sample.floats.some((x) => Math.abs(x) === Infinity) ? Infinity : Number.NaN;
}
