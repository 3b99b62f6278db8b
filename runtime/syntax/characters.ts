const QUOTE = "retype it as a straight quote, \" or '";
const SPACE = "retype it as an ordinary space";
const DASH = "retype it as `-`";
const INVISIBLE = "it is invisible: retype the line";

/** What word processors and web pages put in pasted code, and ASCII that other languages use. */
const KNOWN: ReadonlyMap<string, [name: string, hint: string]> = new Map([
  ["\u201c", ["the curly quote \u201c", QUOTE]],
  ["\u201d", ["the curly quote \u201d", QUOTE]],
  ["\u201e", ["the curly quote \u201e", QUOTE]],
  ["\u2018", ["the curly quote \u2018", QUOTE]],
  ["\u2019", ["the curly quote \u2019", QUOTE]],
  ["\u00a0", ["a no-break space", SPACE]],
  ["\u202f", ["a narrow no-break space", SPACE]],
  ["\u2009", ["a thin space", SPACE]],
  ["\u3000", ["an ideographic space", SPACE]],
  ["\u200b", ["a zero-width space", INVISIBLE]],
  ["\ufeff", ["a byte order mark", INVISIBLE]],
  ["\u2013", ["the en dash \u2013", DASH]],
  ["\u2014", ["the em dash \u2014", DASH]],
  ["\u2212", ["the minus sign \u2212", DASH]],
  ["\u2026", ["the ellipsis \u2026", "retype it as three dots"]],
  ["\ufffd", ["a byte that is not UTF-8", "save the file as UTF-8"]],
  ["\0", ["a NUL character", "if the file was saved as UTF-16, save it as UTF-8"]],
  ["#", ["`#`", "a comment starts with `//`"]],
  ["&", ["`&`", "write `&&`, or `bit.and(a, b)` for bits"]],
  ["^", ["`^`", "write `pow(a, b)`, or `bit.xor(a, b)` for bits"]],
  ["$", ["`$`", "a name holds only letters, digits and `_`"]],
]);

export const isCurlyQuote = (character: string): boolean => KNOWN.get(character)?.[1] === QUOTE;

/** Names the character at `offset` for a message, since many cannot be told apart by eye. */
export function describeCharacter(source: string, offset: number): { name: string; hint?: string; length: number } {
  const code = source.codePointAt(offset) ?? 0;
  const character = String.fromCodePoint(code);
  const [known, hint] = KNOWN.get(character) ?? [];
  const visible = /[^\p{C}\p{Z}]/u.test(character);
  const name = known ?? (visible ? `\`${character}\`` : "an invisible character");
  const number = code > 32 && code < 127 ? "" : ` (U+${code.toString(16).toUpperCase().padStart(4, "0")})`;
  return { name: name + number, hint, length: character.length };
}
