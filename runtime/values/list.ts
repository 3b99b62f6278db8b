import { ITEM_BYTES, needRoomFor } from "./memory.ts";
import type { List, Value } from "./value.ts";

/** Position, replaced item, position, replaced item... in the order of the edits. */
type Journal = Value[];

/** The journal of an array that must never be written. */
const SEALED: Journal = [];

/** Copying this few items costs less than sharing them. */
const SMALL = 16;

/**
 * A list that shares its array with the lists it was made from, so that growing, editing or slicing step by step takes
 * constant time a step. An edit writes the array in place and journals the old item; a list whose `version` is behind
 * the journal undoes those edits when it is read.
 */
export class Vector {
  constructor(
    public items: Value[],
    public start: number,
    readonly length: number,
    public journal: Journal,
    public version: number,
  ) {}
}

export const isList = (value: unknown): value is List => Array.isArray(value) || value instanceof Vector;

/** An array of the items that nothing else holds. */
export function copyItems(list: List): Value[] {
  needRoomFor(ITEM_BYTES * list.length);
  if (!(list instanceof Vector)) return list.slice();
  const { start, length, journal } = list;
  const items = list.items.slice(start, start + length);
  for (let edit = journal.length - 2; edit >= list.version; edit -= 2) {
    const index = (journal[edit] as number) - start;
    if (index >= 0 && index < length) items[index] = journal[edit + 1];
  }
  return items;
}

/** The items as an array that never changes. Linear time for a Vector: use `itemAt` and `.length` to read a few. */
export function itemsOf(list: List | null): readonly Value[] {
  if (!(list instanceof Vector)) return list ?? [];
  if (list.journal !== SEALED || list.length !== list.items.length) {
    list.items = copyItems(list);
    list.start = 0;
    list.journal = SEALED;
    list.version = 0;
  }
  return list.items;
}

/** `index` must be in range. */
export function itemAt(list: List, index: number): Value {
  if (!(list instanceof Vector)) return list[index];
  return list.version === list.journal.length ? list.items[list.start + index] : outdatedItemAt(list, index);
}

function outdatedItemAt(list: Vector, index: number): Value {
  const { journal } = list;
  if (journal.length - list.version > 2 * SMALL) return itemsOf(list)[index];
  for (let edit = list.version; edit < journal.length; edit += 2) {
    if (journal[edit] === list.start + index) return journal[edit + 1];
  }
  return list.items[list.start + index];
}

/** Starting afresh once the journal is as long as the list bounds memory, at a constant cost for each edit. */
function writable(list: List): Vector {
  const isNewest = list instanceof Vector && list.journal !== SEALED && list.version === list.journal.length;
  return isNewest && list.version < 2 * list.length ? list : new Vector(copyItems(list), 0, list.length, [], 0);
}

function written({ items, start, journal }: Vector, index: number, item: Value, length: number): Vector {
  const position = start + index;
  if (position < items.length) journal.push(position, items[position]);
  items[position] = item;
  return new Vector(items, start, length, journal, journal.length);
}

/** `index` must be in range, or the length. */
export function withItem(list: List, index: number, item: Value): List {
  if (list.length >= SMALL) return written(writable(list), index, item, Math.max(list.length, index + 1));
  const items = copyItems(list);
  items[index] = item;
  return items;
}

export const appended = (list: List, item: Value): List => withItem(list, list.length, item);

export function concatenated(first: List, second: List): List {
  if (first.length < SMALL || first.length < 4 * second.length) {
    needRoomFor(ITEM_BYTES * (first.length + second.length));
    return itemsOf(first).concat(itemsOf(second));
  }
  let joined = first;
  for (const item of itemsOf(second)) joined = appended(joined, item);
  return joined;
}

/** Needs `0 <= start <= end <= length`. A small part is copied, so that it does not keep the whole alive. */
export function sliced(list: List, start: number, end: number): List {
  const length = end - start;
  const part =
    list instanceof Vector
      ? new Vector(list.items, list.start + start, length, list.journal, list.version)
      : new Vector(list as Value[], start, length, SEALED, 0);
  return length < SMALL || 4 * length < part.items.length ? copyItems(part) : part;
}
