import { copyItems, isList } from "./list.ts";
import { isFields, isMap, putInPlace, Table, unsharedTable } from "./map.ts";
import type { Value } from "./value.ts";

// `xs = push(xs, x)` and `m = set(m, k, v)` edit in place while nothing but the variable can see the value.
// Emitted code counts the edits since the variable's value was last handed out, and takes a private copy once they
// have paid for it, so a value that is handed out at every step is never copied.

const ITEMS_COPIED_FOR_AN_EDIT = 8;

/** A copy that may be edited in place, or undefined while so few edits do not justify one. */
export function privateCopy(value: Value, edits: number): Value | undefined {
  if (!isList(value) && !isMap(value)) return undefined;
  if (isFields(value)) return edits > ITEMS_COPIED_FOR_AN_EDIT ? { ...value } : undefined;
  const size = value instanceof Table ? value.size : value.length;
  if (edits < 2 || edits * ITEMS_COPIED_FOR_AN_EDIT < size) return undefined;
  return value instanceof Table ? unsharedTable(value) : copyItems(value);
}

/** Sets an entry of a private copy; false if that takes the general path. */
export function setInPlace(owned: Value, key: Value, value: Value): boolean {
  const text = Number.isSafeInteger(key) ? `${key}` : key;
  if (typeof text !== "string") return false;
  if (owned instanceof Table) putInPlace(owned, text, value);
  else if (isFields(owned) && Object.hasOwn(owned, text)) (owned as Record<string, Value>)[text] = value;
  else return false;
  return true;
}
