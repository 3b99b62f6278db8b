// The engine's own search can compare most of the needle at every place in the text, as with "aa…aba…aa" in a text of
// a's. Both may come from a visitor, so a long needle is searched for in linear time, by Knuth, Morris and Pratt's method.

/** The engine's worst case for a needle this short is a small multiple of the text's length. */
const SHORT_NEEDLE = 32;

/** Yields the place, in UTF-16 units, of each occurrence that does not overlap the one before. */
function* placesOf(text: string, needle: string): Generator<number, void> {
  if (needle.length > text.length) return;
  /** For each prefix of the needle, the length of the longest shorter prefix that it ends with. */
  const borders = new Int32Array(needle.length);
  const advance = (matched: number, unit: number) => {
    while (matched > 0 && needle.charCodeAt(matched) !== unit) matched = borders[matched - 1];
    return needle.charCodeAt(matched) === unit ? matched + 1 : 0;
  };
  for (let at = 1; at < needle.length; at++) borders[at] = advance(borders[at - 1], needle.charCodeAt(at));

  const opening = needle.slice(0, SHORT_NEEDLE);
  for (let at = 0, matched = 0; at < text.length; at++) {
    // The engine is much the quicker at skipping text where no match begins.
    if (matched === 0) at = text.indexOf(opening, at);
    if (at < 0) return;
    matched = advance(matched, text.charCodeAt(at));
    if (matched < needle.length) continue;
    yield at + 1 - matched;
    matched = 0;
  }
}

/** As `String.prototype.indexOf`. */
export const findText = (text: string, needle: string): number =>
  needle.length <= SHORT_NEEDLE ? text.indexOf(needle) : (placesOf(text, needle).next().value ?? -1);

export function occurrences(text: string, needle: string): number {
  if (needle === "") return text.length + 1;
  let count = 0;
  if (needle.length > SHORT_NEEDLE) for (const _ of placesOf(text, needle)) count++;
  else for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length)) count++;
  return count;
}

/** As `String.prototype.split`. */
export function splitText(text: string, separator: string): string[] {
  if (separator.length <= SHORT_NEEDLE) return text.split(separator);
  const parts: string[] = [];
  let from = 0;
  for (const place of placesOf(text, separator)) {
    parts.push(text.slice(from, place));
    from = place + separator.length;
  }
  parts.push(text.slice(from));
  return parts;
}

export function replaceText(text: string, needle: string, replacement: string): string {
  if (needle.length > SHORT_NEEDLE) return splitText(text, needle).join(replacement);
  // `replaceAll` would read a `$` in the replacement as a reference.
  return replacement.includes("$") ? text.replaceAll(needle, () => replacement) : text.replaceAll(needle, replacement);
}
