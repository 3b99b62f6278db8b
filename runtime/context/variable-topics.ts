import { entryOf, isMap } from "../values/map.ts";
import { nestedText } from "../values/print.ts";
import type { Value } from "../values/value.ts";
import type { Context } from "./context.ts";

/**
 * Tells `live` loaders that a variable was assigned. `fields` are those that the program reads one by one, each of
 * which is its own topic.
 */
export function announceVariable(
  ctx: Context,
  name: string,
  fields: readonly string[],
  before: Value,
  after: Value,
): void {
  const { announce } = ctx.program;
  if (announce === null) return;
  announce(ctx, `var:${name}`);
  for (const field of fields) {
    const isSame = isMap(before) && isMap(after) && isSameValue(entryOf(before, field), entryOf(after, field));
    if (!isSame) announce(ctx, `var:${name}.${field}`);
  }
}

/** By text, since a page shows the difference between 1 and 1.0, which `==` does not see. */
const isSameValue = (a: Value = null, b: Value = null) => a === b || nestedText(a) === nestedText(b);
