import { isList, itemsOf } from "../../values/list.ts";
import type { Lifetime } from "../run.ts";
import { insertText } from "./claim.ts";
import { type Block, isSameMarkup, Markup, type Place, placeIn, removeBlock } from "./markup.ts";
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

/**
 * Tags markup with the branch or view call that gave it, so that its nodes are never reused for markup from another.
 */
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

export interface Row {
  value: unknown;
  readonly block: Block;
}

export const keyOf = (value: unknown): unknown => (value instanceof Markup ? value.key : undefined);

export const canShow = (row: Row, value: unknown): boolean =>
  value instanceof Markup ? isSameMarkup(row.value, value) : !(row.value instanceof Markup);

const rowAt = (place: Place, value: unknown): Row => ({
  value,
  block: value instanceof Markup ? value.build(place) : slotAt(place, value),
});

export class Rows implements Block {
  /**
   * For each value, the old row to reuse, if any. This matches by position; keys.ts replaces it with one that matches
   * by key.
   */
  static arrange(rows: readonly Row[], values: readonly unknown[], _end?: Node): (Row | undefined)[] {
    return values.map((value, index) => (rows[index] && canShow(rows[index], value) ? rows[index] : undefined));
  }

  private rows: Row[];
  private readonly end: Text;
  private readonly component: Lifetime;

  constructor(place: Place, values: readonly unknown[]) {
    // There are no rows to match yet. This call only warns of repeated keys.
    Rows.arrange([], values);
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
    const { rows, end } = this;
    const parent = end.parentNode as Element;
    const matched = Rows.arrange(rows, values, end);
    const kept = matched.filter((row) => row) as Row[];
    const after = end.nextSibling;
    if (kept.length === 0 && parent.firstChild === this.first() && after instanceof Text && !after.nextSibling) {
      // Emptying the parent at once is much faster than removing each row.
      this.dispose();
      parent.replaceChildren(end, after);
    } else if (kept.length < rows.length) {
      const isKept = new Set(kept);
      for (const row of rows) if (!isKept.has(row)) removeBlock(row.block);
    }
    const place = placeIn(parent, end, this.component);
    let passed = 0;
    this.rows = values.map((value, index) => {
      const row = matched[index];
      if (!row) {
        place.next = kept[passed]?.block.first() ?? end;
        return rowAt(place, value);
      }
      if (row.value !== value) row.block.show(value as never);
      row.value = value;
      passed++;
      return row;
    });
  }
}
