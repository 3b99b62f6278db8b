export type Engine = "sqlite" | "postgres";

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

const WORD = String.raw`[\w\x80-\uffff][\w$\x80-\uffff]*`;
const quoted = (quote: string) => `${quote}[^${quote}]*(?:${quote}${quote}[^${quote}]*)*${quote}?`;

// The groups are, in order: what is skipped, then each of KINDS. Something left unclosed runs to the end of the text.
const KINDS: readonly TokenKind[] = ["string", "name", "mark", "word", "symbol", "body"];
const pattern = (...groups: string[]) => new RegExp(groups.map((group) => `(${group})`).join("|"), "y");

const PATTERNS: Record<Engine, RegExp> = {
  sqlite: pattern(
    String.raw`[ \t-\r\ufeff]+|--[^\n]*|/\*[^]*?(?:\*/|$)`,
    quoted("'"),
    String.raw`${quoted('"')}|${quoted("`")}|\[[^\]]*\]?`,
    String.raw`\?\d*|[:@$]${WORD}`,
    WORD,
    "[^]",
  ),
  postgres: pattern(
    String.raw`[ \t-\r\ufeff]+|--[^\n\r]*|/\*`,
    String.raw`${quoted("'")}|[eE]'[^'\\]*(?:(?:''|\\[^])[^'\\]*)*'?`,
    `(?:[uU]&)?${quoted('"')}`,
    // `?|` and `?&` are operators, but `?||` is a value being joined. `a[1:n]` is a slice.
    String.raw`\?(?!\|(?!\|)|&(?!&))|\$\d+|(?<![\w\]]):(?!\d)${WORD}`,
    WORD,
    String.raw`::|@\?|[^$]|\$(?![\w\x80-\uffff]*\$)`,
    String.raw`\$[\w\x80-\uffff]*\$`,
  ),
};

/** PostgreSQL's comments nest. */
function endOfComment(sql: string, from: number): number {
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
export function tokenize(sql: string, engine: Engine): Token[] {
  const tokens: Token[] = [];
  const next = PATTERNS[engine];
  for (let start = 0, end = 0; start < sql.length; start = end) {
    next.lastIndex = start;
    const match = next.exec(sql) as RegExpExecArray;
    let text = match[0];
    end = next.lastIndex;
    if (match[1] !== undefined) {
      if (text === "/*") end = endOfComment(sql, end);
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

/** The index of the `)` that closes the `(` at `open`, or the number of tokens. */
export function closingIndex(tokens: readonly Token[], open: number): number {
  for (let index = open, depth = 0; index < tokens.length; index++) {
    const keyword = keywordAt(tokens, index);
    if (keyword === "(") depth++;
    else if (keyword === ")" && --depth === 0) return index;
  }
  return tokens.length;
}

function opensBody(tokens: readonly Token[], engine: Engine): boolean {
  const last = tokens.length - 1;
  if (keywordAt(tokens, 0) !== "create") return false;
  if (engine === "postgres") return keywordAt(tokens, last) === "atomic" && keywordAt(tokens, last - 1) === "begin";
  return (
    keywordAt(tokens, last) === "trigger" && (last === 1 || (last === 2 && keywordAt(tokens, 1).startsWith("temp")))
  );
}

/** Cuts at each `;` that is not inside brackets or the body of a trigger or function. No part is empty. */
export function splitStatements(all: readonly Token[], engine: Engine): Token[][] {
  const statements: Token[][] = [];
  let tokens: Token[] = [];
  let depth = 0;
  let inBody = false;
  for (let index = 0; index < all.length; index++) {
    const keyword = keywordAt(all, index);
    if (keyword === ";" && !inBody && (depth <= 0 || engine === "sqlite")) {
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
    else inBody ||= opensBody(tokens, engine);
  }
  return tokens.length > 0 ? [...statements, tokens] : statements;
}
