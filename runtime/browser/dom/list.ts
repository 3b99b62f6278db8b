import { isList, itemsOf } from "../../values/list.ts";
import { textOf } from "../../values/print.ts";
import type { Value } from "../../values/value.ts";
import type { Lifetime } from "../run.ts";
import { insertText } from "./claim.ts";
import { type Block, isSameMarkup, Markup, nodesOf, type Place, placeIn, removeBlock } from "./markup.ts";
import { slotAt } from "./slot.ts";

/** A list as a child, or the `children` that a component or view is given. */
export class Items extends Markup {
  constructor(readonly values: readonly unknown[]) {
    super(Items);
  }

  build(place: Place): Block {
    return new Rows(place, this.values);
  }
}

export const items = (values: readonly unknown[]): Items => new Items(values);

/** The value of a `key` attribute, as something to look a row up by. */
export const rowKey = (key: Value): unknown => (typeof key === "object" && key ? textOf(key) : (key ?? undefined));

/** Marks what came out of one arm or view call, so that it is never taken for what came out of another. */
export function through(site: string, value: unknown, key?: unknown): unknown {
  if (key === undefined && !(value instanceof Markup || isList(value))) return value;
  const markup: Markup =
    value instanceof Markup
      ? Object.assign(Object.create(Object.getPrototypeOf(value)), value)
      : new Items(isList(value) ? itemsOf(value) : [value]);
  markup.path += ` ${site}`;
  markup.key = key ?? markup.key;
  return markup;
}

interface Row {
  value: unknown;
  readonly key: unknown;
  readonly block: Block;
}

const keyOf = (value: unknown) => (value instanceof Markup ? value.key : undefined);

const rowAt = (place: Place, value: unknown): Row => ({
  value,
  key: keyOf(value),
  block: value instanceof Markup ? value.build(place) : slotAt(place, value),
});

const canShow = (row: Row, value: unknown) =>
  value instanceof Markup ? isSameMarkup(row.value, value) : !(row.value instanceof Markup);

export class Rows implements Block {
  private rows: Row[];
  private readonly end: Text;
  private readonly component: Lifetime;

  constructor(place: Place, values: readonly unknown[]) {
    warnOfRepeatedKeys(values);
    this.component = place.component;
    this.rows = values.map((value) => rowAt(place, value));
    this.end = insertText(place, "");
  }

  first(): Node {
    return this.rows[0]?.block.first() ?? this.end;
  }

  last(): Node {
    return this.end;
  }

  dispose(): void {
    for (const row of this.rows) row.block.dispose();
  }

  show({ values }: Pick<Items, "values">): void {
    const { rows: before, end } = this;
    const parent = end.parentNode as Element;
    const sources = this.match(values);
    const kept = new Set(sources);
    kept.delete(-1);
    if (kept.size === 0 && parent.firstChild === this.first() && isLast(end)) this.clear(parent);
    else before.forEach((row, index) => void (kept.has(index) || removeBlock(row.block)));

    const staying = longestRise(sources);
    const place = placeIn(parent, before.find((_, index) => staying.has(index))?.block.first() ?? end, this.component);
    const stays = sources.filter((source) => staying.has(source));
    let passed = 0;
    this.rows = values.map((value, index) => {
      const row = before[sources[index]];
      if (!row) return rowAt(place, value);
      if (staying.has(sources[index])) place.next = before[stays[++passed]]?.block.first() ?? end;
      else move(row.block, parent, place.next);
      if (row.value !== value) row.block.show(value as never);
      row.value = value;
      return row;
    });
  }

  /** For each value, the index of the row that goes on to show it, or -1. Rows without keys match by position. */
  private match(values: readonly unknown[]): number[] {
    const { rows } = this;
    const firstWithKey = new Map<unknown, number>();
    const nextWithKey: (number | undefined)[] = new Array(rows.length);
    for (let index = rows.length; index--; ) {
      nextWithKey[index] = firstWithKey.get(rows[index].key);
      firstWithKey.set(rows[index].key, index);
    }
    warnOfRepeatedKeys(values);
    return values.map((value) => {
      const key = keyOf(value);
      const index = firstWithKey.get(key) ?? -1;
      if (index < 0) return index;
      firstWithKey.set(key, nextWithKey[index] ?? -1);
      return canShow(rows[index], value) ? index : -1;
    });
  }

  /** Emptying the parent at once is much faster than removing each row. */
  private clear(parent: Element): void {
    this.dispose();
    parent.replaceChildren(this.end, ...textsAfter(this.end));
  }
}

function textsAfter(node: Node): Node[] {
  return node.nextSibling instanceof Text ? [node.nextSibling, ...textsAfter(node.nextSibling)] : [];
}

const isLast = (node: Node) => !(textsAfter(node).at(-1) ?? node).nextSibling;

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

/** The most sources that are already in order: their rows need not move. */
function longestRise(sources: readonly number[]): Set<number> {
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
  const rise = new Set<number>();
  for (let source = ends.at(-1); source !== undefined; source = previous[source]) rise.add(source);
  return rise;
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
