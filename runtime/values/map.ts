import { appended, concatenated, copyItems, itemAt, withItem } from "./list.ts";
import { ITEM_BYTES, needRoomFor, OBJECT_BYTES } from "./memory.ts";
import type { Fields, List, Value, ValueMap } from "./value.ts";

/** A key's text, or a safe integer that stands for its digits. */
export type Key = string | number;

/** A Table keeps a key such as "17" as the number, so that a map by ints never writes them out. */
function storedKey(key: Key): Key {
  if (typeof key === "number") return key;
  const first = key.charCodeAt(0);
  const number = first >= 45 && first <= 57 ? Number(key) : Number.NaN;
  return Number.isSafeInteger(number) && `${number}` === key ? number : key;
}

/** Which slot each key has. It only grows, and the maps made from one another share it. */
class Directory {
  readonly keys: Key[] = [];
  readonly slots = new Map<Key, number>();
  /** For a key that was removed and set again: its slot before this one. */
  earlierSlots: Map<number, number> | null = null;

  /** Takes a `storedKey`. */
  add(key: Key): void {
    this.slots.set(key, this.keys.length);
    this.keys.push(key);
  }
}

/** What a removed key leaves in its slot. */
const REMOVED = undefined as unknown as Value;

/** A map with any keys and of any size. It sees as many of the directory's slots as it has values. */
export class Table {
  constructor(
    readonly directory: Directory,
    readonly values: List,
    public size: number,
  ) {}
}

/** Past this many keys a plain object is slower than a Table. */
export const MAX_FIELDS = 64;

export const isFields = (value: unknown): value is Fields => value?.constructor === Object;

export const isMap = (value: unknown): value is ValueMap => isFields(value) || value instanceof Table;

/** False for keys that a plain object would reorder or inherit, or that JavaScript itself calls. */
export function isFieldKey(key: string): boolean {
  const first = key.charCodeAt(0);
  return !(first >= 48 && first <= 57) && !(key in Object.prototype) && key !== "then" && key !== "toJSON";
}

function slotOf({ directory, values }: Table, key: Key): number | undefined {
  let slot = directory.slots.get(storedKey(key));
  while (slot !== undefined && slot >= values.length) slot = directory.earlierSlots?.get(slot);
  return slot;
}

/** Undefined when the key is absent. */
export function entryOf(map: ValueMap, key: Key): Value | undefined {
  if (!(map instanceof Table)) return Object.hasOwn(map, key) ? map[key] : undefined;
  const slot = slotOf(map, key);
  return slot === undefined ? undefined : itemAt(map.values, slot);
}

export const sizeOf = (map: ValueMap): number => (map instanceof Table ? map.size : Object.keys(map).length);

export function keysOf(map: ValueMap): string[] {
  if (!(map instanceof Table)) return Object.keys(map);
  const keys = map.directory.keys.slice(0, map.values.length).map(String);
  return keys.length === map.size ? keys : keys.filter((_, slot) => itemAt(map.values, slot) !== REMOVED);
}

export function valuesOf(map: ValueMap): Value[] {
  if (!(map instanceof Table)) return Object.values(map);
  const values = copyItems(map.values);
  return values.length === map.size ? values : values.filter((value) => value !== REMOVED);
}

export function entriesOf(map: ValueMap): [string, Value][] {
  if (!(map instanceof Table)) return Object.entries(map);
  needRoomFor((ITEM_BYTES + OBJECT_BYTES) * map.size);
  const values = valuesOf(map);
  return keysOf(map).map((key, index) => [key, values[index]]);
}

/** A Table that shares nothing, and so may be given to `putInPlace`. */
export function unsharedTable(map: ValueMap = {}): Table {
  const directory = new Directory();
  for (const key of keysOf(map)) directory.add(storedKey(key));
  return new Table(directory, valuesOf(map), directory.keys.length);
}

/** Only for an `unsharedTable` that nothing else has seen yet. */
export function putInPlace(table: Table, given: Key, value: Value): void {
  const key = storedKey(given);
  const values = table.values as Value[];
  const slot = table.directory.slots.get(key);
  if (slot !== undefined) {
    values[slot] = value;
    return;
  }
  table.directory.add(key);
  values.push(value);
  table.size++;
}

/** The map for keys that are not known when the code is written. A repeated key keeps its first place and last value. */
export function mapFrom(entries: Iterable<readonly [string, Value]>): ValueMap {
  const fields: Record<string, Value> = {};
  let table: Table | null = null;
  let count = 0;
  for (const [key, value] of entries) {
    if (table === null && (++count > MAX_FIELDS || !isFieldKey(key))) table = unsharedTable(fields);
    if (table) putInPlace(table, key, value);
    else fields[key] = value;
  }
  return table ?? fields;
}

export function withEntry(map: ValueMap, key: Key, value: Value): ValueMap {
  if (map instanceof Table) return tableWithEntry(map, key, value);
  if (!Object.hasOwn(map, key)) return tableWithEntry(unsharedTable(map), key, value);
  const copy = { ...map };
  copy[key] = value;
  return copy;
}

/** If other maps have taken more slots than this, copying is better than skipping them. */
const MAX_SKIPPED = 32;

/**
 * Lets a table take a new key after other tables that share its directory have taken the next slots. It treats their
 * keys as removed. So a loop that tries out a key and then keeps the old map does not copy it each time.
 */
function extensible(table: Table): Table {
  const { directory, values, size } = table;
  const skipped = directory.keys.length - values.length;
  const canSkip =
    skipped <= MAX_SKIPPED &&
    directory.keys.length <= 4 * size &&
    directory.keys.slice(values.length).every((key) => entryOf(table, key) === undefined);
  if (!canSkip) return unsharedTable(table);
  return new Table(directory, concatenated(values, new Array(skipped).fill(REMOVED)), size);
}

function tableWithEntry(table: Table, key: Key, value: Value): Table {
  const { directory, values, size } = table;
  const slot = slotOf(table, key);
  if (slot !== undefined && itemAt(values, slot) !== REMOVED) {
    return new Table(directory, withItem(values, slot, value), size);
  }
  if (directory.keys.length !== values.length) return tableWithEntry(extensible(table), key, value);
  if (slot !== undefined) {
    directory.earlierSlots ??= new Map();
    directory.earlierSlots.set(values.length, slot);
  }
  directory.add(storedKey(key));
  return new Table(directory, appended(values, value), size + 1);
}

export function withoutEntry(map: ValueMap, key: Key): ValueMap {
  if (entryOf(map, key) === undefined) return map;
  if (!(map instanceof Table)) return mapFrom(Object.entries(map).filter(([other]) => other !== key));
  const smaller = new Table(map.directory, withItem(map.values, slotOf(map, key) as number, REMOVED), map.size - 1);
  return 2 * smaller.size < smaller.values.length ? unsharedTable(smaller) : smaller;
}

/** The second's values win; the first's positions stay. */
export function merged(first: ValueMap, second: ValueMap): ValueMap {
  if (!(first instanceof Table || second instanceof Table)) {
    const both = { ...first, ...second };
    return Object.keys(both).length > MAX_FIELDS ? unsharedTable(both) : both;
  }
  let result = first;
  for (const [key, value] of entriesOf(second)) result = withEntry(result, key, value);
  return result;
}
