import { copyItems, isList, Vector } from "./list.ts";
import { isFields, putInPlace, Table, unsharedTable } from "./map.ts";
import type { Value } from "./value.ts";

// `xs = push(xs, x)` and `m = set(m, k, v)` edit in place while only the variable refers to the value. Emitted code
// counts the edits since the value was last shared, and takes a private copy once enough were made to repay it. So a
// value that is shared at every step is never copied.

/** One edit of a shared list costs about as much as copying this many items, and one of a shared map this many keys. */
const ITEMS_COPIED_FOR_AN_EDIT = 32;
const KEYS_COPIED_FOR_AN_EDIT = 2;

/** Copying a small record is cheap, so it gets a private copy only after this many edits. */
const EDITS_OF_A_RECORD = 8;

/** A copy that may be edited in place, or undefined while so few edits do not justify one. */
export function privateCopy(value: Value, edits: number): Value | undefined {
  if (edits < 2) return undefined;
  if (isList(value)) return edits * ITEMS_COPIED_FOR_AN_EDIT >= value.length ? copyItems(value) : undefined;
  if (value instanceof Table) return edits * KEYS_COPIED_FOR_AN_EDIT >= value.size ? unsharedTable(value) : undefined;
  return isFields(value) && edits >= EDITS_OF_A_RECORD ? { ...value } : undefined;
}

/**
 * Like `privateCopy`, for a grid's row that `set` has just returned. Its journal counts its edits, and a plain array is
 * a copy already.
 */
export function privateRow(row: Value): Value | undefined {
  // A sealed row shares the array of the row that it was made from, which may still be edited in place. So it is
  // copied.
  if (row instanceof Vector) return row.isSealed ? copyItems(row) : privateCopy(row, row.version / 2);
  return Array.isArray(row) ? row : undefined;
}

/** Sets an entry of a private copy; false if that takes the general path. */
export function setInPlace(owned: Value, key: Value, value: Value): boolean {
  if (typeof key !== "string" && !(typeof key === "number" && Number.isSafeInteger(key))) return false;
  if (owned instanceof Table) putInPlace(owned, key, value);
  else if (isFields(owned) && Object.hasOwn(owned, key)) (owned as Record<string, Value>)[key] = value;
  else return false;
  return true;
}
