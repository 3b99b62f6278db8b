import { textOf } from "../../values/print.ts";
import type { Value } from "../../values/value.ts";
import { canShow, keyOf, type Row, Rows } from "./list.ts";
import { type Block, nodesOf } from "./markup.ts";

/**
 * Turns a `key` attribute into a Map key. It also switches lists to keyed matching, so a page with no keys never loads
 * this file.
 */
export function rowKey(key: Value): unknown {
  Rows.arrange = arrangeByKey;
  return typeof key === "object" && key ? textOf(key) : (key ?? undefined);
}

function arrangeByKey(rows: readonly Row[], values: readonly unknown[], end?: Node): (Row | undefined)[] {
  warnOfRepeatedKeys(values);
  if (!end) return [];
  const sources = match(rows, values);
  const staying = longestIncreasing(sources);
  let next = end;
  for (const source of sources.toReversed()) {
    if (source < 0) continue;
    if (!staying.has(source)) move(rows[source].block, end.parentNode as Element, next);
    next = rows[source].block.first();
  }
  return sources.map((source) => (source < 0 ? undefined : rows[source]));
}

/**
 * For each value, the index of the old row to reuse, or -1. Rows with the same key, or with none, are matched in order.
 */
function match(rows: readonly Row[], values: readonly unknown[]): number[] {
  const firstWithKey = new Map<unknown, number>();
  const nextWithKey: (number | undefined)[] = new Array(rows.length);
  for (let index = rows.length; index--; ) {
    const key = keyOf(rows[index].value);
    nextWithKey[index] = firstWithKey.get(key);
    firstWithKey.set(key, index);
  }
  return values.map((value) => {
    const key = keyOf(value);
    const index = firstWithKey.get(key) ?? -1;
    if (index < 0) return index;
    firstWithKey.set(key, nextWithKey[index] ?? -1);
    return canShow(rows[index], value) ? index : -1;
  });
}

function warnOfRepeatedKeys(values: readonly unknown[]): void {
  const seen = new Set<unknown>();
  for (const value of values) {
    const key = keyOf(value);
    if (key !== undefined && seen.size === seen.add(key).size) {
      console.warn(`quillo: two rows of a list have the key ${key}`);
      return;
    }
  }
}

/** The longest increasing subsequence of the old indexes. Those rows are already in order, and need not move. */
function longestIncreasing(sources: readonly number[]): Set<number> {
  const ends: number[] = [];
  const previous: (number | undefined)[] = [];
  for (const source of sources) {
    if (source < 0) continue;
    let high = ends.length;
    let low = source > ends[high - 1] ? high : 0;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle] < source) low = middle + 1;
      else high = middle;
    }
    previous[source] = ends[low - 1];
    ends[low] = source;
  }
  const indexes = new Set<number>();
  for (let source = ends.at(-1); source !== undefined; source = previous[source]) indexes.add(source);
  return indexes;
}

function move(block: Block, parent: Element, next: Node | null): void {
  const focused = document.activeElement as HTMLElement | null;
  // `moveBefore` keeps focus, scroll and frames. Where it is missing, a field's selection still survives on the field.
  const canKeepState = parent.isConnected && "moveBefore" in parent;
  for (const node of nodesOf(block)) {
    (parent as Element & { moveBefore: Node["insertBefore"] })[canKeepState ? "moveBefore" : "insertBefore"](
      node,
      next,
    );
  }
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
}
