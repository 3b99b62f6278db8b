import { equals } from "../../values/compare.ts";
import { fail } from "../../values/failure.ts";
import { isList, itemAt, itemsOf, sliced } from "../../values/list.ts";
import { entryOf } from "../../values/map.ts";
import { ITEM_BYTES, needRoomFor, OBJECT_BYTES } from "../../values/memory.ts";
import { int } from "../../values/numbers.ts";
import { MAX_RANGE } from "../../values/operators.ts";
import { keyOf, textOf } from "../../values/print.ts";
import { characterPosition, clampPosition, sliceText } from "../../values/text.ts";
import type { Int, List, Value, ValueMap } from "../../values/value.ts";
import { findText } from "./text-search.ts";

export function slice(whole: List | string, start: number, end: number): List | string {
  if (typeof whole === "string") return sliceText(whole, start, end);
  const from = clampPosition(start, whole.length);
  return sliced(whole, from, Math.max(from, clampPosition(end, whole.length)));
}

function positionIn(list: List, wanted: Value): number {
  if (typeof wanted === "string" && Array.isArray(list)) return list.indexOf(wanted);
  for (let index = 0; index < list.length; index++) if (equals(wanted, itemAt(list, index))) return index;
  return -1;
}

export function indexOf(whole: List | string, part: Value): number | null {
  const found = typeof whole === "string" ? findText(whole, textOf(part)) : positionIn(whole, part);
  if (found < 0) return null;
  return typeof whole === "string" ? characterPosition(whole, found) : found;
}

export function contains(whole: string | List | ValueMap | null, part: Value): boolean {
  if (typeof whole === "string") return findText(whole, textOf(part)) >= 0;
  if (whole === null) return false;
  return isList(whole) ? positionIn(whole, part) >= 0 : entryOf(whole, keyOf(part)) !== undefined;
}

export function range(start: Int, end: Int, step: Int): Value[] {
  if (step === 0) fail("the step must not be 0");
  const span = BigInt(end) - BigInt(start);
  const stride = BigInt(step);
  const count = Math.max(0, Number((span + stride - (step > 0 ? 1n : -1n)) / stride));
  if (count > MAX_RANGE) fail("the result would have over 10,000,000 items");
  needRoomFor(ITEM_BYTES * count);
  const items = new Array<Value>(count);
  if (typeof start === "number" && typeof end === "number" && typeof step === "number") {
    for (let index = 0, item = start; index < count; index++, item += step) items[index] = item;
  } else {
    for (let index = 0; index < count; index++) items[index] = int(BigInt(start) + BigInt(index) * stride);
  }
  return items;
}

export function flatten(list: List | null): Value[] {
  const count = itemsOf(list).reduce((sum: number, item) => sum + (isList(item) ? item.length : 1), 0);
  // An array that grows has room for half as many again.
  needRoomFor(1.5 * ITEM_BYTES * count);
  const flat: Value[] = [];
  for (const item of itemsOf(list)) {
    if (isList(item)) for (let index = 0; index < item.length; index++) flat.push(itemAt(item, index));
    else flat.push(item);
  }
  return flat;
}

export function zip(firsts: List, seconds: List): Value[] {
  const count = Math.min(firsts.length, seconds.length);
  needRoomFor((ITEM_BYTES + OBJECT_BYTES) * count);
  const pairs = new Array<Value>(count);
  for (let index = 0; index < pairs.length; index++) pairs[index] = [itemAt(firsts, index), itemAt(seconds, index)];
  return pairs;
}

export function enumerate(list: List | null): Value[] {
  needRoomFor((ITEM_BYTES + OBJECT_BYTES) * (list?.length ?? 0));
  return itemsOf(list).map((item, index) => [index, item]);
}
