/** `name` is a quoted identifier, `body` a dollar-quoted string, and `mark` a placeholder. */
export type TokenKind = "word" | "name" | "string" | "body" | "mark" | "symbol";

export interface Token {
  readonly kind: TokenKind;
  /** A word in lower case; anything quoted without its quotes. */
  readonly text: string;
  /** In UTF-16 units from the start of the SQL. */
  readonly start: number;
  readonly end: number;
}

/** What the scanner must know of an engine's SQL. */
export interface Grammar {
  /** Made by `tokenPattern`. */
  readonly tokens: RegExp;
  /** Whether the last token of this `create` opens a body, in which a `;` does not end the statement until `end`. */
  opensBody(tokens: readonly Token[]): boolean;
  /** Whether a `;` between brackets is part of the statement, as in `create rule ... do (a; b)`. */
  readonly bracketsHoldStatements: boolean;
  /** Whether a function's body is written as a string. */
  readonly stringsHoldCode: boolean;
  /** Whether a 'string' is taken as a name where only a name can stand. */
  readonly stringsCanName: boolean;
  /** Writes the placeholder for the nth value, counted from 1. Null for an engine that takes a plain `?` for each. */
  readonly numberedMark: ((number: number) => string) | null;
}

export const WORD = String.raw`[\w\x80-\uffff][\w$\x80-\uffff]*`;

/** Text between two quotes, in which a quote is doubled. Left unclosed, it runs to the end. */
export const quoted = (quote: string): string => `${quote}[^${quote}]*(?:${quote}${quote}[^${quote}]*)*${quote}?`;

const KINDS: readonly TokenKind[] = ["string", "name", "mark", "word", "symbol", "body"];

/** `skipped` is white space and comments: a bare `/*` opens a comment that nests. `body` matches only the opening quote. */
export function tokenPattern(
  parts: Record<"skipped" | "string" | "name" | "mark" | "symbol", string> & { word?: string; body?: string },
) {
  const sources = { word: WORD, body: "(?!)", ...parts };
  return new RegExp([parts.skipped, ...KINDS.map((kind) => sources[kind])].map((part) => `(${part})`).join("|"), "y");
}

function endOfNestedComment(sql: string, from: number): number {
  const edges = /\/\*|\*\//g;
  edges.lastIndex = from;
  for (let depth = 1; depth > 0; ) {
    const edge = edges.exec(sql);
    if (edge === null) return sql.length;
    depth += edge[0] === "/*" ? 1 : -1;
  }
  return edges.lastIndex;
}

function unquoted(written: string): string {
  if (/^u&/i.test(written)) {
    const character = (_: string, digits: string) => String.fromCharCode(Number.parseInt(digits, 16));
    return unquoted(written.slice(2)).replace(/\\(?:\+00)?([\da-f]{4})/gi, character);
  }
  const quote = written[0];
  return written.slice(1, -1).replaceAll(quote + quote, quote);
}

/** Leaves out white space and comments. */
export function tokenize(sql: string, grammar: Grammar): Token[] {
  const tokens: Token[] = [];
  const next = grammar.tokens;
  for (let start = 0, end = 0; start < sql.length; start = end) {
    next.lastIndex = start;
    const match = next.exec(sql) as RegExpExecArray;
    let text = match[0];
    end = next.lastIndex;
    if (match[1] !== undefined) {
      if (text === "/*") end = endOfNestedComment(sql, end);
      continue;
    }
    const kind = KINDS[match.indexOf(text, 2) - 2];
    if (kind === "body") {
      const close = sql.indexOf(text, end);
      [text, end] = close < 0 ? [sql.slice(end), sql.length] : [sql.slice(end, close), close + text.length];
    } else if (kind === "word") text = text.toLowerCase();
    else if (kind === "name" || kind === "string") text = unquoted(text);
    tokens.push({ kind, text, start, end });
  }
  return tokens;
}

/** A keyword or a symbol as it stands at a place; "" for anything quoted, and past either end. */
export function keywordAt(tokens: readonly Token[], index: number): string {
  const token = tokens[index];
  return token?.kind === "word" || token?.kind === "symbol" ? token.text : "";
}

export const keywordsOf = (tokens: readonly Token[]): string[] => tokens.map((_, index) => keywordAt(tokens, index));

/** The index of the `)` that closes the `(` at `open`, or the number of tokens. */
export function closingIndex(tokens: readonly Token[], open: number): number {
  for (let index = open, depth = 0; index < tokens.length; index++) {
    const keyword = keywordAt(tokens, index);
    if (keyword === "(") depth++;
    else if (keyword === ")" && --depth === 0) return index;
  }
  return tokens.length;
}

/** Cuts at each `;` that is not inside brackets or the body of a trigger or function. No part is empty. */
export function splitStatements(all: readonly Token[], grammar: Grammar): Token[][] {
  const statements: Token[][] = [];
  let tokens: Token[] = [];
  let depth = 0;
  let inBody = false;
  for (let index = 0; index < all.length; index++) {
    const keyword = keywordAt(all, index);
    if (keyword === ";" && !inBody && (depth <= 0 || !grammar.bracketsHoldStatements)) {
      if (tokens.length > 0) statements.push(tokens);
      tokens = [];
      depth = 0;
      continue;
    }
    tokens.push(all[index]);
    if (keyword === "(") depth++;
    else if (keyword === ")") depth--;
    // The `end` of a `case` never comes straight after a `;`.
    else if (keyword === "end") inBody &&= ![";", "atomic"].includes(keywordAt(all, index - 1));
    else inBody ||= keywordAt(tokens, 0) === "create" && grammar.opensBody(tokens);
  }
  return tokens.length > 0 ? [...statements, tokens] : statements;
}
