import { isBytes } from "./bytes.ts";
import { isError } from "./errors.ts";
import { fail } from "./failure.ts";
import { concatenated, isList, itemAt, itemsOf, Vector } from "./list.ts";
import { entriesOf, entryOf, isMap, merged, sizeOf } from "./map.ts";
import { ITEM_BYTES, needRoomFor } from "./memory.ts";
import { isInt } from "./numbers.ts";
import { MAX_RANGE } from "./operators.ts";
import { keyOf, nestedText } from "./print.ts";
import { characterAt, charactersOf, codePointLength, utf8Length } from "./text.ts";
import { describeKind, ErrorValue, Html, type List, Response, type Value, type ValueMap } from "./value.ts";

/** An error value in the wrong place is shown, since its payload is usually the real cause. */
export const describeOperand = (value: Value): string =>
  value instanceof ErrorValue ? `the error value ${nestedText(value)}` : describeKind(value);

export function lengthOf(value: Value): number {
  if (typeof value === "string") return codePointLength(value);
  if (isList(value) || isBytes(value)) return value.length;
  if (isMap(value)) return sizeOf(value);
  if (value instanceof Html) return utf8Length(value.markup);
  return value === null ? 0 : fail(`\`len\` cannot measure ${describeOperand(value)}`);
}

/** `target[at]` */
export function index(target: Value, at: Value): Value {
  if (target instanceof Vector && typeof at === "number" && at >>> 0 === at && at < target.length)
    return itemAt(target, at);
  if (typeof target === "string" || isList(target) || isBytes(target)) {
    if (!isInt(at)) fail(`the index of ${describeKind(target)} must be an int, not ${describeOperand(at)}`);
    if (typeof at === "bigint") return null;
    if (typeof target === "string") return characterAt(target, at);
    const position = at < 0 ? at + target.length : at;
    if (position < 0 || position >= target.length) return null;
    return isBytes(target) ? target[position] : itemAt(target, position);
  }
  if (isMap(target)) return entryOf(target, keyOf(at)) ?? null;
  return target === null ? null : fail(`cannot index ${describeOperand(target)}`);
}

/** `target.name` */
export function field(target: Value, name: string): Value {
  if (target === null) return null;
  const map = isMap(target);
  const entry = map ? entryOf(target, name) : undefined;
  if (entry !== undefined) return entry;
  if (name === "len") return lengthOf(target);
  // On a database error that is still unchecked, `db.one(...).message` was meant to read a column, so it fails.
  const standsForRow = name === "message" && target instanceof ErrorValue && target.isFromDatabase && !target.isSeen;
  if ((name === "error" || name === "message") && !standsForRow) return isError(target) ? target.payload : null;
  if (target instanceof Response && (name === "status" || name === "headers" || name === "body")) return target[name];
  return map ? null : fail(`cannot read the field \`${name}\` of ${describeOperand(target)}`);
}

/** The items that a `for` goes through. */
export function roundsOf(source: Value): readonly Value[] {
  if (source === null || isList(source)) return itemsOf(source);
  if (typeof source === "string") return charactersOf(source);
  if (isBytes(source)) {
    needRoomFor(ITEM_BYTES * source.length);
    return Array.from(source);
  }
  return isMap(source) ? entriesOf(source) : fail(`\`for\` cannot walk ${describeOperand(source)}`);
}

/** An array to fill with this many items. Growing a long one step by step costs more than filling it. */
export function roomFor(count: number): Value[] {
  if (!(count > 64 && count <= MAX_RANGE)) return [];
  needRoomFor(ITEM_BYTES * count);
  return new Array(count);
}

export function spreadIntoList(list: List, spread: Value): List {
  if (spread === null) return list;
  if (!isList(spread)) fail(`\`...\` in a list takes a list or null, not ${describeOperand(spread)}`);
  return list.length === 0 ? spread : concatenated(list, spread);
}

export const spreadMap = (spread: Value): ValueMap =>
  spread === null
    ? {}
    : isMap(spread)
      ? spread
      : fail(`\`...\` takes a map or null here, not ${describeOperand(spread)}`);

export const spreadIntoMap = (map: ValueMap, spread: Value): ValueMap => merged(map, spreadMap(spread));
