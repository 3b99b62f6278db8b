// A guard often gives what it looked up, and not a bool. This says when that stands for "no".

import { Dec } from "./dec.ts";
import { isList, itemsOf } from "./list.ts";
import { isMap, valuesOf } from "./map.ts";
import { isNum, toNumber } from "./numbers.ts";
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
