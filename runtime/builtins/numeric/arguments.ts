// Reads the numbers that `math`, `stats` and `vec` are given, and checks what they work out.

import { Dec, decText } from "../../values/dec.ts";
import { fail } from "../../values/failure.ts";
import { itemsOf } from "../../values/list.ts";
import { needRoomFor, OBJECT_BYTES } from "../../values/memory.ts";
import { float, isNum, toNumber } from "../../values/numbers.ts";
import { MAX_RANGE } from "../../values/operators.ts";
import { nestedText } from "../../values/print.ts";
import { describeKind, type Float, type Int, type List, type Num, type Value } from "../../values/value.ts";

export type Numeric = Num | Dec;

export const nearestFloat = (value: Numeric): number =>
  value instanceof Dec ? Number(decText(value)) : toNumber(value);

export const numericItem = (item: Value, index: number): Numeric =>
  isNum(item) || item instanceof Dec ? item : fail(`item ${index} is ${describeKind(item)}, not a number`);

export function numericItems(list: List): readonly Numeric[] {
  const items = itemsOf(list);
  for (let index = 0; index < items.length; index++) numericItem(items[index], index);
  return items as readonly Numeric[];
}

export function floatsOf(list: List): Float64Array {
  const items = itemsOf(list);
  const floats = new Float64Array(items.length);
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    floats[index] = typeof item === "number" ? item : nearestFloat(numericItem(item, index));
  }
  return floats;
}

export function allFinite(floats: Float64Array): boolean {
  for (let index = 0; index < floats.length; index++) if (!Number.isFinite(floats[index])) return false;
  return true;
}

export function listOf<T extends Value>(length: number, itemAt: (index: number) => T): T[] {
  const items = new Array<T>(length);
  for (let index = 0; index < length; index++) items[index] = itemAt(index);
  return items;
}

/** A short call such as `vec.zeros(n)` can ask for any length, so that is bounded as the length of a range is. */
export function checkedLength(length: Int, what: string, least = 0): number {
  if (!(length >= least && length <= MAX_RANGE)) fail(`${what} must be from ${least} to 10,000,000, not ${length}`);
  needRoomFor((OBJECT_BYTES / 2) * Number(length));
  return Number(length);
}

export const floatList = (floats: Float64Array): Float[] => listOf(floats.length, (index) => float(floats[index]));

export function checkSameLength(first: { length: number }, second: { length: number }): void {
  if (first.length !== second.length) fail(`the lists differ in length: ${first.length} and ${second.length}`);
}

export const TOO_LARGE = "the result is too large for a float";

/** Fails on an infinity that finite arguments led to. */
export const unlessOverflowed = (result: number, ...args: number[]): Float =>
  Math.abs(result) === Infinity && args.every(Number.isFinite) ? fail(TOO_LARGE) : float(result);

/** Where a function is defined. NaN is always let through, and gives NaN. */
export interface Domain {
  readonly holds: (x: number) => boolean;
  readonly inWords: string;
}

export const FINITE: Domain = { holds: Number.isFinite, inWords: "finite" };
export const ABOVE_ZERO: Domain = { holds: (x) => x > 0, inWords: "above 0" };

export function within({ holds, inWords }: Domain, given: Num, what = "the argument"): number {
  const x = toNumber(given);
  return holds(x) || Number.isNaN(x) ? x : fail(`${what} must be ${inWords}, not ${nestedText(given)}`);
}

/** The builtin for a function of one float. It fails outside the domain, and on an overflow. */
export const floatFunction =
  (compute: (x: number) => number, domain?: Domain) =>
  (_: unknown, given: Num): Float => {
    const x = domain ? within(domain, given) : toNumber(given);
    const result = compute(x);
    return Math.abs(result) === Infinity && Number.isFinite(x) ? fail(TOO_LARGE) : float(result);
  };
