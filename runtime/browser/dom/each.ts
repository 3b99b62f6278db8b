import type { Value } from "../../values/value.ts";
import { type Run, report } from "../run.ts";
import { type Code, Effect, readCount } from "../signals.ts";
import { Rows } from "./list.ts";
import { type Block, Markup, type Place } from "./markup.ts";

/** A `for` that stands directly in markup. Its body is not run again for an item that has not changed. */
class Each extends Markup {
  constructor(
    readonly source: Code<readonly Value[]>,
    readonly body: (ctx: Run, item: Value) => unknown,
  ) {
    super(Each);
  }

  build(place: Place): Block {
    return new EachBlock(place, this);
  }
}

export const each = (source: Each["source"], body: Each["body"]): Markup => new Each(source, body);

class EachBlock extends Effect implements Block {
  private rows!: Rows;

  constructor(
    private readonly place: Place,
    loop: Each,
  ) {
    super();
    this.show(loop);
  }

  show({ source, body }: Each): void {
    let known = new Map<Value, unknown>();
    this.code = (ctx) => {
      const before = known;
      known = new Map();
      return source(ctx).map((item) => {
        const reads = readCount();
        try {
          const value = before.get(item) ?? body(ctx, item);
          // Cache the row only if its body read no state. Otherwise the same item may render differently next time.
          if (reads === readCount()) known.set(item, value);
          return value;
        } catch (thrown) {
          report(thrown);
          return null;
        }
      });
    };
    this.run();
  }

  protected override apply(result: unknown): void {
    const values = (result ?? []) as unknown[];
    if (this.rows) this.rows.show({ values });
    else this.rows = new Rows(this.place, values);
  }

  first(): Node {
    return this.rows.first();
  }

  last(): Node {
    return this.rows.last();
  }

  override dispose(): void {
    super.dispose();
    this.rows.dispose();
  }
}
