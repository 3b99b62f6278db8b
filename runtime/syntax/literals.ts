import type { DecLiteral, FloatLiteral, IntLiteral, Span } from "./ast.ts";
import { badEscape, badNumber } from "./catalogue.ts";
import type { Diagnostic } from "./diagnostic.ts";
import type { Source } from "./source.ts";

export type NumberLiteral = IntLiteral | FloatLiteral | DecLiteral;

/** One more than the largest int. The lexer lets it through, because the least int is written with it. */
export const INT_LIMIT = 1n << 63n;
const DEC_LIMIT = 1n << 96n;
const MAX_SCALE = 28;
/** More digits than any int or dec has. Testing this first keeps `BigInt` away from huge inputs. */
const MAX_DIGITS = 64;

export const intTooLarge = (at: Span, text: string): Diagnostic =>
  badNumber(at, text, "does not fit in a 64-bit int", "write it as a float (`1e19`) or a dec (with a final `m`)");

/** Reads all that looks like a number, so that `3px` and `1__0` are one mistake each. */
export const NUMBER = /0[xX]\w*|\.?\d[\d_]*(?:\.\d[\d_]*)?(?:[eE][+-]?\d)?\w*(?:\.(?![.\p{L}_]))?/uy;

export function readNumber(text: string, at: Span): NumberLiteral | Diagnostic {
  if (/^(?:0|[1-9]\d{0,17})$/.test(text)) return { kind: "int", at, value: BigInt(text) };
  if (text[0] === ".") return badNumber(at, text, "needs a digit before its point", `write \`0${text}\``);
  if (text.endsWith(".")) return badNumber(at, text, "needs a digit after its point", `write \`${text}0\``);
  const hex = /^0x/.test(text);
  if ((hex ? /[^\da-f]_|_(?![\da-f])/i : /\D_|_(?!\d)/).test(text)) {
    return badNumber(at, text, "has a `_` that is not between two digits");
  }
  const plain = text.replaceAll("_", "");
  if (/^0\d/.test(plain)) return badNumber(at, text, "starts with a zero", "remove the zero, or quote it to make text");
  if (/^(?:\d+|0x[\da-fA-F]+)$/.test(plain)) {
    const value = plain.length > MAX_DIGITS ? null : BigInt(plain);
    return value === null || value > INT_LIMIT ? intTooLarge(at, text) : { kind: "int", at, value };
  }
  if (/^\d+(?:\.\d+)?(?:[eE][+-]?\d+)?$/.test(plain)) return { kind: "float", at, value: Number(plain) };
  const [, whole, fraction = ""] = /^(\d+)(?:\.(\d+))?m$/.exec(plain) ?? [];
  if (whole === undefined)
    return badNumber(at, text, "is not well formed", "numbers look like `7`, `0x1F`, `0.5`, `4e-2` or `0.40m`");
  if (fraction.length > MAX_SCALE)
    return badNumber(at, text, `has more than the ${MAX_SCALE} decimals that a dec holds`);
  const digits = whole.length > MAX_DIGITS ? DEC_LIMIT : BigInt(whole + fraction);
  if (digits >= DEC_LIMIT) return badNumber(at, text, "has more digits than a dec holds");
  return { kind: "dec", at, digits, scale: fraction.length };
}

const SIMPLE_ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", 0: "\0" };
const UNICODE_ESCAPE = /\\u(?:\{[\da-f]{1,8}\}|d[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|[\da-f]{4})/iy;

export interface Escape {
  value: string;
  end: number;
  problem?: Diagnostic;
}

/** Reads the escape whose backslash is at `start`. */
export function readEscape(source: Source, start: number): Escape {
  const letter = source.text.charAt(start + 1);
  const simple = SIMPLE_ESCAPES[letter] ?? (letter !== "" && "\\\"'`${}".includes(letter) ? letter : null);
  if (simple !== null) return { value: simple, end: start + 2 };

  const unicode = letter === "u" ? source.match(UNICODE_ESCAPE, start) : "";
  const codes = (unicode.slice(2).match(/[\da-f]+/gi) ?? []).map((digits) => Number.parseInt(digits, 16));
  const isCharacter = codes.length === 2 || (codes[0] <= 0x10ffff && (codes[0] < 0xd800 || codes[0] > 0xdfff));
  if (isCharacter) return { value: String.fromCodePoint(...codes), end: start + unicode.length };

  const text = unicode || source.match(/\\.?/uy, start);
  const hint =
    letter === "u"
      ? "write a character's number as `\\u00e9` or `\\u{1F41D}`; half of a surrogate pair is no character"
      : "for a backslash, write `\\\\`";
  const end = start + text.length;
  return { value: "", end, problem: badEscape(source.span(start, end), text, hint) };
}
