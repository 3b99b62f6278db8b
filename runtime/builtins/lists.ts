import { andThen } from "../context/waiting.ts";
import { appended, copyItems, itemAt, itemsOf } from "../values/list.ts";
import { charactersOf } from "../values/text.ts";
import type { Fn, Int, List, Value } from "../values/value.ts";
import { group } from "./declare.ts";
import { sum } from "./std/arithmetic.ts";
import { countItems, decide, filterItems, findItem, groupItems, mapItems, reduceItems } from "./std/callbacks.ts";
import { joinOn, unique } from "./std/matching.ts";
import { extreme, sorted, sortedByKeys } from "./std/ordering.ts";
import { flatten, range, slice, zip } from "./std/sequences.ts";

export const LISTS = group("Lists", [
  {
    name: "map",
    signature: "(list?, fn) -> list",
    summary: "Calls a function with each item, and gives the list of its results.",
    waits: "with-callback",
    run: (ctx, list: List | null, fn: Fn) => mapItems(ctx, itemsOf(list), fn),
  },
  {
    name: "filter",
    signature: "(list?, fn) -> list",
    summary: "Keeps the items that a function says yes to.",
    waits: "with-callback",
    pure: true,
    run: filterItems,
  },
  {
    name: "find",
    signature: "(list?, fn) -> any",
    summary: "Gives the first item that a function says yes to, or null.",
    waits: "with-callback",
    pure: true,
    run: findItem,
  },
  {
    name: "any",
    signature: "(list?, fn) -> bool",
    summary: "Tells whether a function says yes to at least one item.",
    waits: "with-callback",
    pure: true,
    run: (ctx, list: List | null, fn: Fn) => decide(ctx, list, fn, true),
  },
  {
    name: "all",
    signature: "(list?, fn) -> bool",
    summary: "Tells whether a function says yes to every item.",
    waits: "with-callback",
    pure: true,
    run: (ctx, list: List | null, fn: Fn) => decide(ctx, list, fn, false),
  },
  {
    name: "count",
    signature: "(list?, fn=) -> int",
    summary: "Counts the items that a function says yes to.",
    waits: "with-callback",
    pure: true,
    run: (ctx, list: List | null, fn?: Fn) => (fn ? countItems(ctx, list, fn) : (list?.length ?? 0)),
  },
  {
    name: "reduce",
    signature: "(list?, any, fn) -> any",
    summary: "Folds a list into one value, from a start value and a function of the total and the next item.",
    waits: "with-callback",
    run: (ctx, list: List | null, initial: Value, fn: Fn) => reduceItems(ctx, itemsOf(list), initial, fn),
  },
  {
    name: "sum",
    signature: "(list?) -> any",
    summary: "Adds up a list of numbers.",
    pure: true,
    run: (_, list: List | null) => sum(itemsOf(list)),
  },
  {
    name: "min",
    signature: "(list?) -> any",
    summary: "Gives the least item of a list, or null if it has none.",
    pure: true,
    run: (_, list: List | null) => extreme(itemsOf(list), -1),
  },
  {
    name: "max",
    signature: "(list?) -> any",
    summary: "Gives the greatest item of a list, or null if it has none.",
    pure: true,
    run: (_, list: List | null) => extreme(itemsOf(list), 1),
  },
  {
    name: "sort",
    signature: "(list?) -> list",
    summary: "Puts numbers, texts or lists in ascending order.",
    pure: true,
    run: (_, list: List | null) => sorted(itemsOf(list)),
  },
  {
    name: "sort_by",
    signature: "(list?, fn) -> list",
    summary: "Puts items in ascending order of the key that a function gives for each.",
    waits: "with-callback",
    pure: true,
    run: (ctx, list: List | null, fn: Fn) => {
      const items = itemsOf(list);
      return andThen(mapItems(ctx, items, fn), (keys) => sortedByKeys(items, keys));
    },
  },
  {
    name: "reverse",
    signature: "(list | str) -> list | str",
    summary: "Gives a list's items, or a text's characters, backwards.",
    pure: true,
    run: (_, whole: List | string) =>
      typeof whole === "string" ? charactersOf(whole).reverse().join("") : copyItems(whole).reverse(),
  },
  {
    name: "first",
    signature: "(list?) -> any",
    summary: "Gives the first item of a list, or null if it has none.",
    pure: true,
    run: (_, list: List | null) => (list?.length ? itemAt(list, 0) : null),
  },
  {
    name: "last",
    signature: "(list?) -> any",
    summary: "Gives the last item of a list, or null if it has none.",
    pure: true,
    run: (_, list: List | null) => (list?.length ? itemAt(list, list.length - 1) : null),
  },
  {
    name: "push",
    signature: "(list?, any=) -> list",
    summary: "Gives a list with one more item at its end.",
    pure: true,
    run: (_, list: List | null, item: Value = null) => appended(list ?? [], item),
  },
  {
    name: "range",
    signature: "(int, int=, int=) -> list",
    summary: "Lists the ints from a start up to an end, by a step.",
    pure: true,
    run: (_, start: Int, end?: Int, step: Int = 1) =>
      end === undefined ? range(0, start, 1) : range(start, end, step),
  },
  {
    name: "enumerate",
    signature: "(list?) -> list",
    summary: "Pairs each item with its position.",
    pure: true,
    run: (_, list: List | null) => itemsOf(list).map((item, index) => [index, item]),
  },
  {
    name: "unique",
    signature: "(list?) -> list",
    summary: "Drops the items that equal an earlier one.",
    pure: true,
    run: (_, list: List | null) => unique(itemsOf(list)),
  },
  {
    name: "flatten",
    signature: "(list?) -> list",
    summary: "Splices a list's inner lists into it, one level deep.",
    pure: true,
    run: (_, list: List | null) => flatten(list),
  },
  {
    name: "zip",
    signature: "(list?, list?) -> list",
    summary: "Pairs the items of two lists by position.",
    pure: true,
    run: (_, firsts: List | null, seconds: List | null) => zip(firsts ?? [], seconds ?? []),
  },
  {
    name: "take",
    signature: "(list | str | null, int) -> list | str",
    summary: "Gives the first so many items or characters.",
    pure: true,
    run: (_, whole: List | string | null, count: Int) => slice(whole ?? [], 0, Math.max(0, Number(count))),
  },
  {
    name: "drop",
    signature: "(list | str | null, int) -> list | str",
    summary: "Gives all but the first so many items or characters.",
    pure: true,
    run: (_, whole: List | string | null, count: Int) => slice(whole ?? [], Math.max(0, Number(count)), Infinity),
  },
  {
    name: "group_by",
    signature: "(list?, fn) -> map",
    summary: "Sorts items into a map of lists, under the key that a function gives for each.",
    waits: "with-callback",
    pure: true,
    run: (ctx, list: List | null, fn: Fn) => groupItems(ctx, list, fn, ctx.mask),
  },
  {
    name: "join_on",
    signature: "(list?, list?, str, str?=, str?=) -> list",
    summary: "Gives each row the matching row of another list, as a left join does.",
    pure: true,
    run: (_, rows: List | null, others: List | null, key: string, otherKey?: string | null, field?: string | null) => {
      const target = field ?? (key.endsWith("_id") && key !== "_id" ? key.slice(0, -3) : "joined");
      return joinOn(itemsOf(rows), itemsOf(others), key, otherKey ?? key, target);
    },
  },
]);
