// A guard often gives what it looked up, and not a bool. This says when that stands for "no".

import { Dec } from "./dec.ts";
import { fail } from "./failure.ts";
import { isList, itemsOf, oneOrMany } from "./list.ts";
import { entryOf, isMap, valuesOf } from "./map.ts";
import { isNum, toNumber } from "./numbers.ts";
import { textOf } from "./print.ts";
import type { Value } from "./value.ts";

/**
 * Null, false, 0 and "", and a list or a map with nothing else in it. `select count(*)` says no with a row, `{ n: 0 }`, and a
 * loop that searched in vain gives a null for each round.
 */
export function holdsNothing(value: Value): boolean {
  if (isList(value)) return itemsOf(value).every(holdsNothing);
  if (isMap(value)) return valuesOf(value).every(holdsNothing);
  if (value instanceof Dec) return value.coefficient === 0n;
  return value === null || value === false || value === "" || (isNum(value) && toNumber(value) === 0);
}

export const VERDICT_FIELDS = ["ok", "valid", "allowed", "authorized", "success"];

/** A guard's report of its own verdict, such as `{ valid: false, reason: "expired" }`. */
export const saysNo = (value: Value): boolean =>
  isMap(value) && VERDICT_FIELDS.some((name) => entryOf(value, name) === false);

/** For the value on which a guard lets someone in. A row of nulls is left alone, since it was at least found. */
export function refuseEmptyYes(value: Value): void {
  const isNo = (one: Value) => one === 0 || one === false;
  const isEmpty = isList(value)
    ? itemsOf(value).length === 0
    : isMap(value)
      ? valuesOf(value).every(isNo)
      : value === 0;
  if (isEmpty)
    fail(
      `${textOf(value)} is true, so this guard would let the visitor in: compare a flag with 1, test a row's column, or test a list's length`,
    );
}

const spells = (text: Value, number: Value): boolean =>
  typeof text === "string" && isNum(number) && text.trim() !== "" && Number(text) === toNumber(number);

/** For a guard that refuses a match. "7" is not 7, so it would pass, and SQL would then take it for 7. */
export function refuseTextForNumber(sought: Value, among: Value): void {
  const items = oneOrMany(among);
  if (!items.includes(sought) && items.some((item) => spells(sought, item) || spells(item, sought)))
    fail(
      "a guard compared a text with the number that it spells, which is never equal: declare it `int`, or convert it with `int`",
    );
}
