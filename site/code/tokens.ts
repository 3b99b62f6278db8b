// Pages, posts and the editor colour code from the same TextMate grammar, so they never disagree.

import type { IGrammar, StateStack } from "@shikijs/vscode-textmate";

export const KIND_NAMES = [
  "comment",
  "string",
  "keyword",
  "constant",
  "call",
  "function",
  "type",
  "tag",
  "mark",
] as const;
export type Kind = (typeof KIND_NAMES)[number];

export interface Token {
  readonly text: string;
  readonly kind: Kind | null;
}

/** By the start of a scope's name; the first that fits wins. Null is plain text, also inside a string. */
const KINDS: readonly (readonly [string, Kind | null])[] = [
  ["comment", "comment"],
  ["meta.embedded", null],
  ["meta.text", null],
  ["punctuation.definition.tag", "mark"],
  ["punctuation.section.embedded", "keyword"],
  ["string.unquoted.argument", null],
  ["string", "string"],
  ["keyword.operator", "mark"],
  ["keyword", "keyword"],
  ["storage", "keyword"],
  ["constant.other.option", null],
  ["constant", "constant"],
  ["support.function", "call"],
  ["entity.name.function", "function"],
  ["entity.name.command", "function"],
  ["entity.name.tag", "tag"],
  ["entity.other.attribute-name", "type"],
  ["entity.name.type", "type"],
  ["support.type", "type"],
];

function kindOf(scopes: readonly string[]): Kind | null {
  for (const scope of scopes.toReversed()) {
    const found = KINDS.find(([start]) => scope.startsWith(start));
    if (found) return found[1];
  }
  return null;
}

/** A longer line is data, and colouring it would stall the page. */
const LONGEST_LINE = 2000;

export function tokenizeLine(grammar: IGrammar, line: string, before: StateStack | null) {
  if (line.length > LONGEST_LINE) return { tokens: [{ text: line, kind: null }], after: before };
  const result = grammar.tokenizeLine(line, before);
  const tokens: Token[] = [];
  for (const { startIndex, endIndex, scopes } of result.tokens) {
    const kind = kindOf(scopes);
    const joined = tokens.at(-1)?.kind === kind ? tokens.pop()?.text : "";
    tokens.push({ text: joined + line.slice(startIndex, endIndex), kind });
  }
  return { tokens, after: result.ruleStack };
}

export function tokenize(grammar: IGrammar, code: string): Token[][] {
  let state: StateStack | null = null;
  return code.split("\n").map((line) => {
    const { tokens, after } = tokenizeLine(grammar, line, state);
    state = after;
    return tokens;
  });
}
