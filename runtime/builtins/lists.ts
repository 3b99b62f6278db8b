import { andThen } from "../context/waiting.ts";
import { fail } from "../values/failure.ts";
import { appended, copyItems, isList, itemAt, itemsOf } from "../values/list.ts";
import { charactersOf } from "../values/text.ts";
import { describeKind, type Fn, type Int, type List, type Value } from "../values/value.ts";
import { group } from "./declare.ts";
import { sum } from "./std/arithmetic.ts";
import { countItems, decide, filterItems, findItem, groupItems, mapItems, reduceItems } from "./std/callbacks.ts";
import { joinOn, unique } from "./std/matching.ts";
import { extreme, sorted, sortedByKeys } from "./std/ordering.ts";
import { enumerate, flatten, range, slice, zip } from "./std/sequences.ts";

const list = { type: "list?", about: "The items. Null counts as an empty list" };
const forEachItem = { arguments: ["item"], runs: "repeatedly" } as const;
const test = {
  type: "fn",
  about: "Gets an item. Any result but `null` and `false` is a yes",
  callback: { ...forEachItem, isTest: true },
} as const;
const key = { type: "fn", about: "Gets an item, and gives its key", callback: forEachItem } as const;
const sequence = { type: "list | str | null", about: "A list or a text. Null counts as an empty list" };

const candidates = {
  first: { type: "any", about: "Given alone, a list of the values. Null counts as an empty list" },
  others: { type: "any", about: "Further values to compare with the first", rest: true },
} as const;

function candidatesIn(given: Value[]): readonly Value[] {
  const [first] = given;
  if (given.length > 1) return given;
  return first === null || isList(first)
    ? itemsOf(first)
    : fail(`it takes a list, or several values, not just ${describeKind(first)}`);
}

export const LISTS = group({ group: "Lists", pure: true }, [
  {
    name: "map",
    parameters: {
      list,
      transform: { type: "fn", about: "Gets an item, and gives what takes its place", callback: forEachItem },
    },
    result: "list",
    summary: "Calls a function with each item, and gives the list of its results.",
    waits: "with-callback",
    exactResult: true,
    resultHolds: "callback-results",
    run: (ctx, list: List | null, fn: Fn) => mapItems(ctx, itemsOf(list), fn),
  },
  {
    name: "filter",
    parameters: { list, test },
    result: "list",
    summary: "Keeps the items that a function says yes to.",
    waits: "with-callback",
    resultHolds: "same-items",
    run: filterItems,
  },
  {
    name: "find",
    parameters: { list, test },
    result: "any",
    summary: "Gives the first item that a function says yes to, or null.",
    waits: "with-callback",
    resultHolds: "one-item",
    run: findItem,
  },
  {
    name: "any",
    parameters: { list, test },
    result: "bool",
    summary: "Tells whether a function says yes to at least one item.",
    waits: "with-callback",
    run: (ctx, list: List | null, fn: Fn) => decide(ctx, list, fn, true),
  },
  {
    name: "all",
    parameters: { list, test },
    result: "bool",
    summary: "Tells whether a function says yes to every item.",
    waits: "with-callback",
    run: (ctx, list: List | null, fn: Fn) => decide(ctx, list, fn, false),
  },
  {
    name: "count",
    parameters: { list, test: { ...test, default: "every item counts" } },
    result: "int",
    summary: "Counts the items that a function says yes to.",
    waits: "with-callback",
    run: (ctx, list: List | null, fn?: Fn) => (fn ? countItems(ctx, list, fn) : (list?.length ?? 0)),
  },
  {
    name: "reduce",
    parameters: {
      list,
      start: { type: "any", about: "The first total" },
      combine: {
        type: "fn",
        about: "Gets the total so far and an item, and gives the next total",
        callback: { arguments: ["any", "item"], runs: "repeatedly" },
      },
    },
    result: "any",
    summary: "Folds a list into one value, from a start value and a function of the total and the next item.",
    resultHolds: "total",
    waits: "with-callback",
    run: (ctx, list: List | null, initial: Value, fn: Fn) => reduceItems(ctx, itemsOf(list), initial, fn),
  },
  {
    name: "sum",
    parameters: { list },
    result: "any",
    summary: "Adds up a list of numbers, or of money.",
    run: (_, list: List | null) => sum(itemsOf(list)),
  },
  {
    name: "min",
    parameters: candidates,
    result: "any",
    summary: "Gives the least of several values, or of the items of a list.",
    resultHolds: "one-item",
    run: (_, ...given: Value[]) => extreme(candidatesIn(given), -1),
  },
  {
    name: "max",
    parameters: candidates,
    result: "any",
    summary: "Gives the greatest of several values, or of the items of a list.",
    resultHolds: "one-item",
    run: (_, ...given: Value[]) => extreme(candidatesIn(given), 1),
  },
  {
    name: "sort",
    parameters: { list },
    result: "list",
    summary: "Puts numbers, texts or lists in ascending order.",
    exactResult: true,
    resultHolds: "same-items",
    run: (_, list: List | null) => sorted(itemsOf(list)),
  },
  {
    name: "sort_by",
    parameters: { list, key },
    result: "list",
    summary: "Puts items in ascending order of the key that a function gives for each.",
    waits: "with-callback",
    resultHolds: "same-items",
    run: (ctx, list: List | null, fn: Fn) => {
      const items = itemsOf(list);
      return andThen(mapItems(ctx, items, fn), (keys) => sortedByKeys(items, keys));
    },
  },
  {
    name: "reverse",
    parameters: { sequence: { type: "list | str", about: "A list or a text" } },
    result: "list | str",
    summary: "Gives a list's items, or a text's characters, backwards.",
    resultHolds: "same-items",
    run: (_, whole: List | string) =>
      typeof whole === "string" ? charactersOf(whole).reverse().join("") : copyItems(whole).reverse(),
  },
  {
    name: "first",
    parameters: { list },
    result: "any",
    summary: "Gives the first item of a list, or null if it has none.",
    resultHolds: "one-item",
    run: (_, list: List | null) => (list?.length ? itemAt(list, 0) : null),
  },
  {
    name: "last",
    parameters: { list },
    result: "any",
    summary: "Gives the last item of a list, or null if it has none.",
    resultHolds: "one-item",
    run: (_, list: List | null) => (list?.length ? itemAt(list, list.length - 1) : null),
  },
  {
    name: "push",
    parameters: { list, item: { type: "any", about: "What to add", default: "`null`" } },
    result: "list",
    summary: "Gives a list with one more item at its end.",
    resultHolds: "added-item",
    exactResult: true,
    run: (_, list: List | null, item: Value = null) => appended(list ?? [], item),
  },
  {
    name: "range",
    parameters: {
      start: { type: "int", about: "The first int. Given alone, it is the end, and the start is 0" },
      end: { type: "int", about: "Where to stop. It is not included", optional: true },
      step: { type: "int", about: "The difference between neighbours", default: "`1`" },
    },
    result: "list<int>",
    summary: "Lists the ints from a start up to an end, by a step.",
    exactResult: true,
    run: (_, start: Int, end?: Int, step: Int = 1) =>
      end === undefined ? range(0, start, 1) : range(start, end, step),
  },
  {
    name: "enumerate",
    parameters: { list },
    result: "list",
    summary: "Pairs each item with its position.",
    resultHolds: "numbered-items",
    exactResult: true,
    run: (_, list: List | null) => enumerate(list),
  },
  {
    name: "unique",
    parameters: { list },
    result: "list",
    summary: "Drops the items that equal an earlier one.",
    exactResult: true,
    resultHolds: "same-items",
    run: (_, list: List | null) => unique(itemsOf(list)),
  },
  {
    name: "flatten",
    parameters: { list },
    result: "list",
    summary: "Splices a list's inner lists into it, one level deep.",
    exactResult: true,
    run: (_, list: List | null) => flatten(list),
  },
  {
    name: "zip",
    parameters: {
      firsts: { type: "list?", about: "The first item of each pair" },
      seconds: { type: "list?", about: "The second item of each pair" },
    },
    result: "list",
    summary: "Pairs the items of two lists by position.",
    resultHolds: "paired-items",
    exactResult: true,
    run: (_, firsts: List | null, seconds: List | null) => zip(firsts ?? [], seconds ?? []),
  },
  {
    name: "take",
    parameters: { sequence, count: { type: "int", about: "How many to keep" } },
    result: "list | str",
    summary: "Gives the first so many items or characters.",
    resultHolds: "same-items",
    run: (_, whole: List | string | null, count: Int) => slice(whole ?? [], 0, Math.max(0, Number(count))),
  },
  {
    name: "drop",
    parameters: { sequence, count: { type: "int", about: "How many to leave out" } },
    result: "list | str",
    summary: "Gives all but the first so many items or characters.",
    resultHolds: "same-items",
    run: (_, whole: List | string | null, count: Int) => slice(whole ?? [], Math.max(0, Number(count)), Infinity),
  },
  {
    name: "group_by",
    parameters: { list, key },
    result: "map",
    summary: "Sorts items into a map of lists, under the key that a function gives for each.",
    waits: "with-callback",
    run: (ctx, list: List | null, fn: Fn) => groupItems(ctx, list, fn, ctx.mask),
  },
  {
    name: "join_on",
    parameters: {
      rows: { type: "list?", about: "The rows, all of which are kept" },
      others: { type: "list?", about: "The rows to look in" },
      key: { type: "str", about: "The key in `rows`" },
      other_key: { type: "str?", about: "The key in `others`", default: "the same key" },
      field: {
        type: "str?",
        about: "The field to put the match in",
        default: 'the key without its `_id`, or else `"joined"`',
      },
    },
    result: "list",
    summary: "Gives each row the matching row of another list, as a left join does.",
    run: (_, rows: List | null, others: List | null, key: string, otherKey?: string | null, field?: string | null) => {
      const target = field ?? (key.endsWith("_id") && key !== "_id" ? key.slice(0, -3) : "joined");
      return joinOn(itemsOf(rows), itemsOf(others), key, otherKey ?? key, target);
    },
  },
]);
