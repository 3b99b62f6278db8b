// The members of `vec` that make a list from a few numbers.

import { fail } from "../../values/failure.ts";
import { float, isInt, toNumber } from "../../values/numbers.ts";
import type { Int, Num, Value } from "../../values/value.ts";
import { range } from "../std/sequences.ts";
import { checkedLength, floatList, listOf } from "./arguments.ts";

export function evenlySpaced(from: number, to: number, count: number, endpoint: boolean): Float64Array {
  if (!Number.isFinite(to - from)) return evenlySpaced(from / 2, to / 2, count, endpoint).map((x) => 2 * x);
  const step = (to - from) / Math.max(endpoint ? count - 1 : count, 1);
  const floats = new Float64Array(count).map((_, index) => from + index * step);
  if (endpoint && count > 1) floats[count - 1] = to;
  return floats;
}

function finite(...given: Num[]): number[] {
  const floats = given.map(toNumber);
  return floats.every(Number.isFinite) ? floats : fail("the ends and the step must be finite");
}

export function linspace(_: unknown, start: Num, end: Num, n: Int = 50, endpoint = true): Value {
  const [from, to] = finite(start, end);
  return floatList(evenlySpaced(from, to, checkedLength(n, "`n`"), endpoint));
}

export function arange(_: unknown, first: Num, second?: Num, step: Num = 1): Value {
  const [start, end] = second === undefined ? [0, first] : [first, second];
  const [from, to, by] = finite(start, end, step);
  if (by === 0) fail("the step must not be 0");
  if (isInt(start) && isInt(end) && isInt(step)) return range(start, end, step);
  const length = checkedLength(Math.max(Math.ceil((to - from) / by), 0), "the length");
  // NumPy goes by the gap between the first two items, which rounding may have made other than the step.
  const gap = from + by - from;
  return listOf(length, (index) => float(from + index * gap));
}

export const full = (_: unknown, n: Int, value: Value): Value => new Array<Value>(checkedLength(n, "`n`")).fill(value);
export const zeros = (_: unknown, n: Int): Value => full(_, n, float(0));
export const ones = (_: unknown, n: Int): Value => full(_, n, float(1));
