// What refcheck needs to know of the language. The build bundles it, since Node does not read TypeScript.

import type { Expr } from "#language";
import { BUILTINS_WITH_TESTING, CONTEXTUAL_WORDS, KEYWORDS, parse, SYMBOLS, walk } from "#language";

export const builtinNames = [...BUILTINS_WITH_TESTING.keys()];

export const syntaxTokens = [...KEYWORDS, ...CONTEXTUAL_WORDS, ...SYMBOLS];

/** Whether the code itself, not a comment or a string in it, names the builtin. */
export function mentions(code: string, builtin: string): boolean {
  const isMember = (owner: Expr, name: string) => owner.kind === "name" && `${owner.name}.${name}` === builtin;
  let found = false;
  walk(parse("main.qwe", code).file, (node) => {
    if (node.kind === "name") found ||= node.name === builtin;
    if (node.kind === "field") found ||= isMember(node.target, node.name);
    if (node.kind === "method") found ||= isMember(node.receiver, node.name.name);
  });
  return found;
}
