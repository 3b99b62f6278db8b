import { Dec, decText, trimZeros } from "../../values/dec.ts";
import { fail } from "../../values/failure.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { entryOf, isMap, keysOf, mapFrom, merged } from "../../values/map.ts";
import { isNum, plainDigits, toNumber, WholeFloat } from "../../values/numbers.ts";
import { describeKind, ErrorValue, Html, kindOf, Response, type Value } from "../../values/value.ts";

/** Gives values that are `==` the same key for a Set or Map, and no others. */
class Identities {
  private readonly tokens = new Map<string, object>();
  private readonly serials = new Map<unknown, number>();

  keyOf(value: Value): unknown {
    if (typeof value === "string" || Number.isSafeInteger(value)) return value;
    if (typeof value === "number")
      return Number.isNaN(value) ? {} : Math.abs(value) < 2 ** 53 ? value : this.token(value);
    if (value instanceof WholeFloat) return value.value;
    if (value instanceof Dec) {
      const nearest = Number(decText(value));
      if (Math.abs(nearest) < 2 ** 53 && plainDigits(nearest) === this.spell(value)) return nearest;
    }
    return value === null || typeof value === "boolean" ? value : this.token(value);
  }

  /** An object, because the spelling itself could be taken for a str. */
  private token(value: Value): object {
    const spelling = this.spell(value);
    let token = this.tokens.get(spelling);
    if (!token) {
      token = {};
      this.tokens.set(spelling, token);
    }
    return token;
  }

  private spell(value: Value): string {
    if (typeof value === "string") return `"${value.length}:${value}`;
    if (typeof value === "bigint" || typeof value === "boolean" || value === null) return `${value}`;
    if (isNum(value)) {
      const number = toNumber(value);
      if (Number.isNaN(number)) return this.serial({});
      // A float meets an int by its exact value, and a dec by its text.
      return Math.abs(number) >= 2 ** 53 && Math.abs(number) <= 2 ** 63 ? `${BigInt(number)}` : plainDigits(number);
    }
    if (isList(value)) return `[${itemsOf(value).map((item) => this.spell(item))}]`;
    if (isMap(value)) {
      const keys = keysOf(value).sort();
      return `{${keys.map((key) => `${this.spell(key)}=${this.spell(entryOf(value, key) as Value)}`)}}`;
    }
    if (value instanceof Dec) return decText(trimZeros(value));
    if (value instanceof Html) return `html${this.spell(value.markup)}`;
    if (value instanceof ErrorValue) return `error${this.spell(value.payload)}`;
    if (value instanceof Response && value.constructor === Response) {
      return `response${this.spell([value.status, value.headers, value.body])}`;
    }
    return this.serial(value);
  }

  /** For what equals only itself. */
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

export function joinOn(
  rows: readonly Value[],
  others: readonly Value[],
  key: string,
  otherKey: string,
  field: string,
): Value[] {
  const identities = new Identities();
  const byKind: Record<string, Map<unknown, Value>> = {};
  for (const other of others) {
    if (!isMap(other)) continue;
    const value = entryOf(other, otherKey) ?? null;
    const identity = identities.keyOf(value);
    byKind[kindOf(value)] ??= new Map();
    if (!byKind[kindOf(value)].has(identity)) byKind[kindOf(value)].set(identity, other);
  }
  return rows.map((row, index) => {
    if (!isMap(row)) return fail(`row ${index} is ${describeKind(row)}, not a map`);
    const value = entryOf(row, key) ?? null;
    return merged(row, mapFrom([[field, byKind[kindOf(value)]?.get(identities.keyOf(value)) ?? null]]));
  });
}
