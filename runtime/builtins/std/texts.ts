import { percentEncoded } from "../../values/escape.ts";
import { fail } from "../../values/failure.ts";
import { itemsOf } from "../../values/list.ts";
import { entriesOf, isMap } from "../../values/map.ts";
import {
  ITEM_BYTES,
  joinMapped,
  LARGE_BYTES,
  needRoomFor,
  needRoomForText,
  OBJECT_BYTES,
} from "../../values/memory.ts";
import { textOf } from "../../values/print.ts";
import { charactersOf, utf8Length } from "../../values/text.ts";
import { ErrorValue, type List, type Mask, type Value } from "../../values/value.ts";
import { occurrences, replaceText, splitText } from "./text-search.ts";

/** The approximate length of the items as text. Null unless JavaScript's `join` writes each of them as Quillo does. */
function nativeLength(items: readonly Value[]): number | null {
  let length = 0;
  for (const item of items) {
    if (typeof item === "string") length += item.length;
    else if (Number.isSafeInteger(item)) length += 4;
    else return null;
  }
  return length;
}

export function join(list: List | null, separator: string, mask: Mask): string {
  const items = itemsOf(list);
  const length = nativeLength(items);
  if (length === null) return joinMapped(items, (item) => textOf(item, mask), separator);
  needRoomForText(length + separator.length * items.length);
  return items.join(separator);
}

/** Counting costs a second search, so it is done only where the result could take more than this. */
const WORTH_COUNTING_BYTES = 64 * LARGE_BYTES;

export function split(text: string, separator: string): string[] {
  if (separator === "") return charactersOf(text);
  if (ITEM_BYTES * text.length > WORTH_COUNTING_BYTES) needRoomFor((OBJECT_BYTES / 2) * occurrences(text, separator));
  return splitText(text, separator);
}

export function replace(text: string, needle: string, replacement: string): string {
  if (text.length * (ITEM_BYTES + replacement.length) > WORTH_COUNTING_BYTES) {
    const count = occurrences(text, needle);
    needRoomForText(text.length + count * (replacement.length - needle.length));
    // The engine keeps a piece or two for each match.
    needRoomFor(OBJECT_BYTES * count);
  }
  if (needle === "") return ["", ...charactersOf(text), ""].join(replacement);
  return replaceText(text, needle, replacement);
}

const MAX_REPEATED_BYTES = 100_000_000;

export function repeat(text: string, count: number): string {
  if (count < 0) fail(`the count must not be negative, but is ${count}`);
  if (text.length * 3 * count > MAX_REPEATED_BYTES && utf8Length(text) * count > MAX_REPEATED_BYTES) {
    fail("the result would be over 100,000,000 bytes");
  }
  return text === "" ? "" : text.repeat(count);
}

export function urlEncode(value: Value, mask: Mask): string | ErrorValue {
  if (value instanceof ErrorValue) return value;
  if (!isMap(value)) return percentEncoded(textOf(value, mask));
  const pairs: string[] = [];
  for (const [key, item] of entriesOf(value)) {
    if (item instanceof ErrorValue) return item;
    if (item !== null) pairs.push(`${percentEncoded(key)}=${percentEncoded(textOf(item, mask))}`);
  }
  return pairs.join("&");
}
