import { ITEM_BYTES, needRoomFor } from "./memory.ts";
import type { List, Value } from "./value.ts";

/** For each edit in order, two entries: its position, and the item that it replaced. */
type Journal = Value[];

const NO_EDITS: Journal = [];

/** Copying this few items costs less than sharing them. */
const SMALL = 16;

/** From this length on, a single edit is worth making without a copy. */
const LARGE = 256;

/**
 * The most items in which a sealed list may differ from its array: enough for a swap or two. Each read searches them.
 */
const MAX_OVERRIDES = 4;

/**
 * A list that shares its array with the lists it was made from, so that growing, editing or slicing step by step takes
 * constant time a step. An edit writes the array in place and journals the old item; a list whose `version` is behind
 * the journal undoes those edits when it is read.
 *
 * A sealed list's array is seen elsewhere and must never be written. Its version is 0, and its journal, which is read in
 * the same way, holds the few items in which it differs from the array.
 */
export class Vector {
  constructor(
    public items: Value[],
    public start: number,
    readonly length: number,
    public journal: Journal,
    public version: number,
    public isSealed = false,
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
  if (!list.isSealed || list.journal.length > 0 || list.length !== list.items.length) takeOwnCopy(list, true);
  return list.items;
}

function takeOwnCopy(list: Vector, isSealed: boolean): void {
  list.items = copyItems(list);
  list.start = 0;
  list.journal = isSealed ? NO_EDITS : [];
  list.version = 0;
  list.isSealed = isSealed;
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

const vectorOf = (list: List): Vector =>
  list instanceof Vector ? list : new Vector(list as Value[], 0, list.length, NO_EDITS, 0, true);

function write({ items, journal }: Vector, position: number, item: Value): void {
  if (position < items.length) journal.push(position, items[position]);
  items[position] = item;
}

/** Makes the list the newest version of an array that may be written. */
function makeWritable(list: Vector): void {
  const { journal, version } = list;
  // Starting afresh once the journal is as long as the list bounds memory, at a constant cost for each edit.
  if (list.isSealed || journal.length - version > 2 * SMALL || journal.length >= 2 * list.length) {
    takeOwnCopy(list, false);
    return;
  }
  // Undo the newer edits instead of copying. In `for i in 0..n => score(set(xs, i, 0))`, each iteration undoes the one
  // before.
  for (let edit = journal.length - 2; edit >= version; edit -= 2)
    write(list, journal[edit] as number, journal[edit + 1]);
  list.version = journal.length;
}

/** `index` must be in range, or the length. */
export function withItem(list: List, index: number, item: Value): List {
  if (list.length < SMALL) {
    const items = copyItems(list);
    items[index] = item;
    return items;
  }
  const vector = vectorOf(list);
  const length = Math.max(list.length, index + 1);
  if (vector.isSealed && length >= LARGE && vector.journal.length < 2 * MAX_OVERRIDES) {
    return new Vector(vector.items, vector.start, length, [vector.start + index, item, ...vector.journal], 0, true);
  }
  makeWritable(vector);
  write(vector, vector.start + index, item);
  return new Vector(vector.items, vector.start, length, vector.journal, vector.journal.length);
}

/** Leaves room in front, so that `[x, ...xs]` in a fold takes constant time a step. */
function prepended(front: readonly Value[], list: List): List {
  let vector = vectorOf(list);
  if (vector.start >= front.length) makeWritable(vector);
  if (vector.start < front.length) {
    const room = list.length >>> 1;
    needRoomFor(ITEM_BYTES * (room + list.length));
    vector = new Vector(new Array<Value>(room).fill(0).concat(itemsOf(list)), room, list.length, [], 0);
  }
  const start = vector.start - front.length;
  for (let index = 0; index < front.length; index++) write(vector, start + index, front[index]);
  return new Vector(vector.items, start, front.length + list.length, vector.journal, vector.journal.length);
}

export const appended = (list: List, item: Value): List => withItem(list, list.length, item);

export function concatenated(first: List, second: List): List {
  if (second.length >= LARGE && 4 * first.length <= second.length) return prepended(itemsOf(first), second);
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
  const whole = vectorOf(list);
  const part = new Vector(whole.items, whole.start + start, length, whole.journal, whole.version, whole.isSealed);
  return length < SMALL || 4 * length < part.items.length ? copyItems(part) : part;
}

/** For an argument that may be one value or a list of them. */
export const oneOrMany = (value: Value): readonly Value[] => (isList(value) ? itemsOf(value) : [value]);
