import { percentEncoded } from "../../values/escape.ts";
import { fail } from "../../values/failure.ts";
import { itemsOf } from "../../values/list.ts";
import { entriesOf, isMap } from "../../values/map.ts";
import { textOf } from "../../values/print.ts";
import { charactersOf, utf8Length } from "../../values/text.ts";
import { ErrorValue, type List, type Mask, type Value } from "../../values/value.ts";

function joinsNatively(items: readonly Value[]): boolean {
  for (const item of items) if (typeof item !== "string" && !Number.isSafeInteger(item)) return false;
  return true;
}

export function join(list: List | null, separator: string, mask: Mask): string {
  const items = itemsOf(list);
  return (joinsNatively(items) ? items : items.map((item) => textOf(item, mask))).join(separator);
}

export function replace(text: string, needle: string, replacement: string): string {
  if (needle === "") return ["", ...charactersOf(text), ""].join(replacement);
  return replacement.includes("$") ? text.replaceAll(needle, () => replacement) : text.replaceAll(needle, replacement);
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
