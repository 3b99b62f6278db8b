import { equals } from "../values/compare.ts";
import { fail } from "../values/failure.ts";
import { isList, itemsOf, withItem } from "../values/list.ts";
import { entryOf, keysOf, merged, valuesOf, withEntry, withoutEntry } from "../values/map.ts";
import { isInt } from "../values/numbers.ts";
import { keyOf } from "../values/print.ts";
import { describeKind, ErrorValue, type List, type Value, type ValueMap } from "../values/value.ts";
import { group } from "./declare.ts";

function setItem(list: List, index: Value, item: Value): List {
  if (!isInt(index)) return fail(`a list's index must be an int, not ${describeKind(index)}`);
  const position = index < 0 ? Number(index) + list.length : Number(index);
  if (position < 0 || position >= list.length)
    fail(`index ${index} is out of range for a list of length ${list.length}`);
  return withItem(list, position, item);
}

const map = { type: "map?", about: "The map. Null counts as an empty one" };
const key = { type: "any", about: "A key that is not a str becomes its text", onlySelects: true } as const;

export const MAPS = group({ group: "Maps", pure: true }, [
  {
    name: "keys",
    parameters: { map },
    result: "list<str>",
    summary: "Lists a map's keys, in the order they were added.",
    resultHolds: "keys",
    exactResult: true,
    run: (_, map: ValueMap | null) => keysOf(map ?? {}),
  },
  {
    name: "values",
    parameters: { map },
    result: "list",
    summary: "Lists a map's values, in the order of its keys.",
    resultHolds: "values",
    exactResult: true,
    run: (_, map: ValueMap | null) => valuesOf(map ?? {}),
  },
  {
    name: "get",
    parameters: { map, key, default: { type: "any", about: "What to give if the key is absent", default: "`null`" } },
    result: "any",
    summary: "Gives a key's value, or a default if the map lacks that key.",
    resultHolds: "entry",
    run: (ctx, map: ValueMap | null, key: Value, fallback: Value = null) => {
      if (key instanceof ErrorValue) return key;
      const value = entryOf(map ?? {}, keyOf(key, ctx.mask));
      return value === undefined ? fallback : value;
    },
  },
  {
    name: "has",
    parameters: { map, key },
    result: "bool",
    summary: "Tells whether a map has a key, whatever its value.",
    tests: "membership",
    run: (ctx, map: ValueMap | null, key: Value) =>
      key instanceof ErrorValue ? key : entryOf(map ?? {}, keyOf(key, ctx.mask)) !== undefined,
  },
  {
    name: "set",
    parameters: {
      collection: { type: "map | list | null", about: "A map or a list. Null counts as an empty map" },
      key: { type: "any", about: "A map's key, or a list's index" },
      value: { type: "any", about: "What to put there", default: "`null`" },
    },
    result: "map | list",
    summary: "Gives a map with one entry set, or a list with one item replaced.",
    resultHolds: "replaced-entry",
    run: (ctx, whole: ValueMap | List | null, key: Value, value: Value = null) => {
      if (isList(whole)) return setItem(whole, key, value);
      return key instanceof ErrorValue ? key : withEntry(whole ?? {}, keyOf(key, ctx.mask), value);
    },
  },
  {
    name: "remove",
    parameters: {
      collection: { type: "list | map | null", about: "A list or a map. Null counts as an empty map" },
      unwanted: { type: "any", about: "A map's key, or a list's item", onlySelects: true },
    },
    result: "list | map",
    summary: "Gives a map without a key, or a list without the items that equal a value.",
    resultHolds: "same-parts",
    run: (ctx, whole: List | ValueMap | null, unwanted: Value) => {
      if (isList(whole)) return itemsOf(whole).filter((item) => !equals(unwanted, item));
      return unwanted instanceof ErrorValue ? unwanted : withoutEntry(whole ?? {}, keyOf(unwanted, ctx.mask));
    },
  },
  {
    name: "merge",
    parameters: {
      first: { type: "map?", about: "Its keys come first" },
      second: { type: "map?", about: "Its values win" },
    },
    result: "map",
    summary: "Gives one map with the entries of two; the second's values win.",
    resultHolds: "same-parts",
    run: (_, first: ValueMap | null, second: ValueMap | null) => merged(first ?? {}, second ?? {}),
  },
]);
