import { isBytes, toBase64 } from "../../values/bytes.ts";
import { Dec, decText, trimZeros } from "../../values/dec.ts";
import { fail } from "../../values/failure.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { entryOf, isFieldKey, isFields, isMap, keysOf, withEntry } from "../../values/map.ts";
import { isNum, plainDigits, toNumber, WholeFloat } from "../../values/numbers.ts";
import { describeKind, ErrorValue, Html, kindOf, Response, type Value, type ValueMap } from "../../values/value.ts";

/** Even a short sort is costly, and keys are often in order. */
function sortedKeys(map: ValueMap): string[] {
  const keys = keysOf(map);
  return keys.every((key, index) => index === 0 || keys[index - 1] < key) ? keys : keys.sort();
}

/** Gives values that are `==` the same key for a Set or Map, and no others. */
class Identities {
  private readonly serials = new Map<unknown, number>();

  /** A str or a number stands for itself where it can. Anything else is spelt out, after a NUL. */
  keyOf(value: Value): string | number {
    if (typeof value === "string" && value.charCodeAt(0) !== 0) return value;
    if (typeof value === "number" && Math.abs(value) < 2 ** 53) return value;
    if (value instanceof WholeFloat) return value.value;
    const spelling = this.spell(value);
    const nearest = value instanceof Dec ? Number(spelling) : Number.NaN;
    return Math.abs(nearest) < 2 ** 53 && plainDigits(nearest) === spelling ? nearest : `\0${spelling}`;
  }

  private spell(value: Value): string {
    if (typeof value === "string") return `"${value.length}:${value}`;
    if (typeof value === "bigint" || typeof value === "boolean" || value === null) return `${value}`;
    if (isNum(value)) {
      const number = toNumber(value);
      if (Number.isNaN(number)) return this.serial({});
      // A float must get the same key as an int of exactly its value, and as a dec with the same digits.
      return Math.abs(number) >= 2 ** 53 && Math.abs(number) <= 2 ** 63 ? `${BigInt(number)}` : plainDigits(number);
    }
    if (isList(value)) return `${itemsOf(value).reduce<string>((text, item) => `${text}${this.spell(item)},`, "[")}]`;
    if (isMap(value)) {
      let text = "{";
      for (const key of sortedKeys(value)) text += `${key.length}:${key}${this.spell(entryOf(value, key) as Value)},`;
      return `${text}}`;
    }
    if (value instanceof Dec) return decText(trimZeros(value));
    if (isBytes(value)) return `bytes${toBase64(value)}`;
    if (value instanceof Html) return `html${this.spell(value.markup)}`;
    if (value instanceof ErrorValue) return `error${this.spell(value.payload)}`;
    if (value instanceof Response && value.constructor === Response) {
      return `response${this.spell([value.status, value.headers, value.body])}`;
    }
    return this.serial(value);
  }

  /** A key for a value that equals only itself, such as a function. */
  private serial(value: unknown): string {
    if (!this.serials.has(value)) this.serials.set(value, this.serials.size);
    return `#${this.serials.get(value)}`;
  }
}

export function unique(items: readonly Value[]): Value[] {
  const identities = new Identities();
  const seen = new Set<unknown>();
  const kept: Value[] = [];
  for (const item of items) if (seen.add(identities.keyOf(item)).size > kept.length) kept.push(item);
  return kept;
}

/** The items that occur most often, in the order in which they first appear. */
export function commonest(items: readonly Value[]): Value[] {
  const identities = new Identities();
  const tallies = new Map<unknown, { item: Value; count: number }>();
  let most = 0;
  for (const item of items) {
    const key = identities.keyOf(item);
    const tally = tallies.get(key) ?? { item, count: 0 };
    if (tally.count++ === 0) tallies.set(key, tally);
    most = Math.max(most, tally.count);
  }
  return [...tallies.values()].filter(({ count }) => count === most).map(({ item }) => item);
}

export function joinOn(
  rows: readonly Value[],
  others: readonly Value[],
  key: string,
  otherKey: string,
  field: string,
): Value[] {
  const identities = new Identities();
  const byKind: Record<string, Map<unknown, Value>> = {};
  // Backwards, so that the first of equals is the one left.
  for (const other of others.toReversed()) {
    if (!isMap(other)) continue;
    const value = entryOf(other, otherKey) ?? null;
    const kind = kindOf(value);
    byKind[kind] ??= new Map();
    byKind[kind].set(identities.keyOf(value), other);
  }
  const fitsFields = isFieldKey(field);
  return rows.map((row, index) => {
    if (!isMap(row)) return fail(`row ${index} is ${describeKind(row)}, not a map`);
    const value = entryOf(row, key) ?? null;
    const match = byKind[kindOf(value)]?.get(identities.keyOf(value)) ?? null;
    return fitsFields && isFields(row) ? Object.assign({}, row, { [field]: match }) : withEntry(row, field, match);
  });
}
