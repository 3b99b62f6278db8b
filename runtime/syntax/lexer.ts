import { foreignOperator, foreignWord, strayCharacter, unclosed } from "./catalogue.ts";
import { describeCharacter, isCurlyQuote } from "./characters.ts";
import type { Diagnostic } from "./diagnostic.ts";
import { FOREIGN_OPERATORS, FOREIGN_WORDS } from "./habits.ts";
import { NUMBER, type NumberLiteral, readEscape, readNumber } from "./literals.ts";
import type { Source } from "./source.ts";
import { KEYWORDS, SYMBOLS, UNUSABLE_WORDS } from "./words.ts";

export interface Token {
  /** `name`, `number`, `string`, `end` or `invalid`; for a keyword or punctuation, its own text. */
  tag: string;
  /** As written, but for a string: its value. */
  text: string;
  /** Whether it is a name or a reserved word. */
  word: boolean;
  start: number;
  end: number;
  line: number;
  /** Whether a line break comes before it. */
  newline: boolean;
  /** Whether white space or a comment comes before it. */
  spaced: boolean;
  doc: string | null;
  number: NumberLiteral | null;
  /** Reported only if the parser comes to this token: what it peeks at may turn out to be markup. */
  problem: Diagnostic | null;
}

const NAME = /[\p{L}_][\p{L}\p{M}\p{Nd}_]*/uy;
/** The longest come first, so that `??` is not read as two `?`. */
const PUNCTUATION = new RegExp(
  [...SYMBOLS, ...FOREIGN_OPERATORS.keys()]
    .sort((a, b) => b.length - a.length)
    .map((symbol) => symbol.replace(/./g, "\\$&"))
    .join("|"),
  "y",
);

const SPACE = 32;
const TAB = 9;
const LINE_FEED = 10;
const FORM_FEED = 12;
const SLASH = 47;
const STAR = 42;
const DOT = 46;
const BACKSLASH = 92;

const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isAsciiLetter = (code: number): boolean =>
  (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === 95;

/** Reads the token at or after `offset`, which is on `line`. It keeps no state, so the parser may start anywhere. */
export function scan(source: Source, offset: number, line = source.lineAt(offset)): Token {
  const token: Token = {
    tag: "end",
    text: "",
    word: false,
    start: offset,
    end: offset,
    line,
    newline: false,
    spaced: false,
    doc: null,
    number: null,
    problem: null,
  };
  skipBlanks(source, token);
  token.spaced = token.start > offset;
  token.newline = token.line > line;
  token.end = token.start;

  const { text } = source;
  const code = text.charCodeAt(token.start);
  if (token.problem) invalidate(token, token.problem, text.length);
  else if (token.start >= text.length) return token;
  else if (isAsciiLetter(code) || code > 127) readWord(source, token);
  else if (isDigit(code) || (code === DOT && isDigit(text.charCodeAt(token.start + 1)))) readNumberToken(source, token);
  else if (code === 34 || code === 39) readString(source, token);
  else readPunctuation(source, token);
  return token;
}

function invalidate(token: Token, problem: Diagnostic, end: number): void {
  token.tag = "invalid";
  token.problem = problem;
  token.end = end;
}

/** Moves `token.start` past white space and comments, and gathers the `///` lines directly above it. */
function skipBlanks(source: Source, token: Token): void {
  const { text } = source;
  let at = token.start;
  let lineIsBlank = at === 0;
  for (;;) {
    const code = text.charCodeAt(at);
    if (code === SPACE || code === TAB || code === FORM_FEED) {
      at++;
    } else if (code === LINE_FEED) {
      if (lineIsBlank) token.doc = null;
      lineIsBlank = true;
      token.line++;
      at++;
    } else if (code === SLASH && text.charCodeAt(at + 1) === SLASH) {
      const end = source.lineEnd(token.line);
      if (lineIsBlank && text[at + 2] === "/" && text[at + 3] !== "/") {
        const words = text.slice(text[at + 3] === " " ? at + 4 : at + 3, end).trimEnd();
        token.doc = token.doc === null ? words : `${token.doc}\n${words}`;
      }
      lineIsBlank = false;
      at = end;
    } else if (code === SLASH && text.charCodeAt(at + 1) === STAR) {
      const close = text.indexOf("*/", at + 2);
      if (close < 0) {
        token.problem = unclosed(source.span(at, at + 2), "comment", "`*/`");
        break;
      }
      lineIsBlank = false;
      at = close + 2;
      token.line = source.lineAt(at);
    } else {
      break;
    }
  }
  token.start = at;
}

function readWord(source: Source, token: Token): void {
  const { text } = source;
  let end = token.start;
  let code = text.charCodeAt(end);
  while (isAsciiLetter(code) || isDigit(code)) code = text.charCodeAt(++end);
  const word = code > 127 ? source.match(NAME, token.start) : text.slice(token.start, end);
  if (word === "") {
    readStray(source, token);
    return;
  }
  token.end = token.start + word.length;
  // An accent typed as one character or as two looks the same, so it is the same name.
  token.text = code > 127 ? word.normalize("NFC") : word;
  token.word = true;
  token.tag = KEYWORDS.has(word) ? word : "name";
  if (UNUSABLE_WORDS.has(word)) {
    invalidate(token, foreignWord(source.span(token.start, token.end), word, FOREIGN_WORDS.get(word) ?? ""), token.end);
  }
}

function readNumberToken(source: Source, token: Token): void {
  token.tag = "number";
  token.text = source.match(NUMBER, token.start);
  token.end = token.start + token.text.length;
  const result = readNumber(token.text, { file: source.path, start: token.start, end: token.end, line: token.line });
  if ("kind" in result) token.number = result;
  else token.problem = result;
}

function readString(source: Source, token: Token): void {
  const { text } = source;
  const quote = text.charCodeAt(token.start);
  const limit = source.lineEnd(token.line);
  let from = token.start + 1;
  for (let at = from; at < limit; ) {
    const code = text.charCodeAt(at);
    if (code === quote) {
      token.tag = "string";
      token.text += text.slice(from, at);
      token.end = at + 1;
      return;
    }
    if (code === BACKSLASH) {
      const escaped = readEscape(source, at);
      token.text += text.slice(from, at) + escaped.value;
      token.problem ??= escaped.problem ?? null;
      from = at = escaped.end;
    } else {
      at++;
    }
  }
  let curly = limit - 1;
  while (curly > token.start && !isCurlyQuote(text[curly])) curly--;
  const closer = `${text[token.start]} on the same line; text of several lines goes in backticks`;
  const problem =
    curly > token.start ? stray(source, curly) : unclosed(source.span(token.start, limit), "string", closer);
  invalidate(token, problem, limit);
}

function readPunctuation(source: Source, token: Token): void {
  const text = source.match(PUNCTUATION, token.start);
  if (text === "") {
    readStray(source, token);
    return;
  }
  token.tag = token.text = text;
  token.end = token.start + text.length;
  const hint = text.length > 1 && FOREIGN_OPERATORS.get(text);
  if (hint) invalidate(token, foreignOperator(source.span(token.start, token.end), text, hint), token.end);
}

function readStray(source: Source, token: Token): void {
  const problem = stray(source, token.start);
  invalidate(token, problem, problem.at.end);
}

export function stray(source: Source, offset: number): Diagnostic {
  const { name, hint, length } = describeCharacter(source.text, offset);
  return strayCharacter(source.span(offset, offset + length), name, hint);
}
