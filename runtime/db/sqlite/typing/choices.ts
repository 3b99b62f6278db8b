// Expressions that give one of their parts as it is, such as `coalesce(a, b)` or a `case`.

import type { Expression } from "../syntax/tree.ts";

const everyArgument = () => true;
const firstArgument = (index: number) => index === 0;
const besidesOffset = (index: number) => index !== 1;
const besidesTests = (index: number, count: number) => index % 2 === 1 || index === count - 1;

/** The functions that give one of their arguments, and which arguments those may be. */
export const CHOOSERS = new Map<string, (index: number, count: number) => boolean>([
  ...["min", "max", "coalesce", "ifnull", "nullif"].map((name) => [name, everyArgument] as const),
  ...["first_value", "last_value", "nth_value", "likely", "unlikely"].map((name) => [name, firstArgument] as const),
  ["lag", besidesOffset],
  ["lead", besidesOffset],
  ["iif", besidesTests],
  ["if", besidesTests],
]);

/** The innermost expressions of which one is the node's value: `?` and `n + 1` for `coalesce((?), n + 1)`. */
export function choicesOf(node: Expression): Expression[] {
  if (node.kind === "brackets" && node.items.length === 1) return choicesOf(node.items[0]);
  if (node.kind === "case") return node.results.flatMap(choicesOf);
  const mayBeResult = node.kind === "call" && CHOOSERS.get(node.name);
  if (!mayBeResult) return [node];
  return node.args.filter((_, index) => mayBeResult(index, node.args.length)).flatMap(choicesOf);
}

/** The values of a row such as `(a, b)`. Anything else is a row of one. */
export const itemsOf = (node: Expression): readonly Expression[] => (node.kind === "brackets" ? node.items : [node]);
