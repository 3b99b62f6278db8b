// Text counted in characters (code points), over strings that JavaScript counts in UTF-16 units.

import { followedLength, followLength } from "./growing-text.ts";
import { ITEM_BYTES, LARGE_BYTES, needRoomFor, needRoomForMatches, OBJECT_BYTES } from "./memory.ts";

export { joinTexts } from "./growing-text.ts";

const SURROGATE = /[\ud800-\udbff]/;
const PAIR = /[\ud800-\udbff][\udc00-\udfff]/g;

/** Scanning this few units costs less than remembering them. */
const SHORT = 48;
const REMEMBERED = 8;
/**
 * After this many uses a text is interned. The count is prime, so that in a loop with several calls it does not always
 * fall on the same one.
 */
const MANY_USES = 251;
const NO_PAIRS: readonly number[] = [];

/** Where a text's two-unit characters are. A slice shares the positions of the text that it was cut from. */
class Layout {
  /**
   * The cache evicts the layout with the least credit, and a longer text gets more, since it costs more to scan (the
   * GreedyDual-Size policy). With plain LRU, splitting a line into ten fields would evict the file that it came from.
   */
  credit = 0;
  uses = 0;

  constructor(
    public text: string,
    readonly length: number,
    /** Ascending character positions in the original text. */
    readonly pairs: readonly number[],
    /** Where this text starts in the original, in characters and in units. */
    readonly start: number,
    readonly startUnit: number,
  ) {}
}

/**
 * The layouts of the long texts that were last used. Without this cache, a loop over `text[i]` would take quadratic
 * time.
 */
const recent: Layout[] = [];
let spentCredit = 0;

function scan(text: string): Layout {
  if (!SURROGATE.test(text)) return new Layout(text, text.length, NO_PAIRS, 0, 0);
  // A growing array is copied, so it takes up to three times its size.
  if (text.length > LARGE_BYTES) needRoomForMatches(text, PAIR, 3 * ITEM_BYTES);
  const pairs: number[] = [];
  while (PAIR.test(text)) pairs.push(PAIR.lastIndex - 2 - pairs.length);
  return new Layout(text, text.length - pairs.length, pairs, 0, 0);
}

function remember(layout: Layout): Layout {
  let slot = recent.length;
  if (slot === REMEMBERED) {
    slot = 0;
    for (let other = 1; other < REMEMBERED; other++) if (recent[other].credit < recent[slot].credit) slot = other;
    spentCredit = recent[slot].credit;
  }
  layout.credit = spentCredit + layout.text.length;
  recent[slot] = layout;
  return layout;
}

function layoutOf(text: string): Layout {
  if (text.length < SHORT) return scan(text);
  for (let slot = 0; slot < recent.length; slot++) {
    const layout = recent[slot];
    if (layout.text !== text) continue;
    layout.credit = spentCredit + text.length;
    // Using the text as a property key interns it. Interned texts are compared by identity, and other long ones by
    // reading them.
    if (++layout.uses % MANY_USES === 0) layout.text = Object.keys({ [text]: 0 })[0];
    return layout;
  }
  const layout = remember(scan(text));
  followLength(text, layout.length);
  return layout;
}

/** How many pairs lie before `position`, which is in characters (`width` 0) or in units (`width` 1). */
function pairsBefore(pairs: readonly number[], position: number, width: 0 | 1): number {
  let low = 0;
  let high = pairs.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (pairs[middle] + width * middle < position) low = middle + 1;
    else high = middle;
  }
  return low;
}

const unitAt = ({ pairs, start, startUnit }: Layout, index: number) =>
  start + index + pairsBefore(pairs, start + index, 0) - startUnit;

const isShortAndSimple = (text: string) => text.length < SHORT && !SURROGATE.test(text);

export function codePointLength(text: string): number {
  if (isShortAndSimple(text)) return text.length;
  return followedLength(text) ?? layoutOf(text).length;
}

/** Negative counts from the end. Null out of range. */
export function characterAt(text: string, index: number): string | null {
  if (isShortAndSimple(text)) return text.at(index) ?? null;
  const layout = layoutOf(text);
  const position = index < 0 ? index + layout.length : index;
  if (position < 0 || position >= layout.length) return null;
  if (layout.length === text.length) return text[position];
  return String.fromCodePoint(text.codePointAt(unitAt(layout, position)) as number);
}

/** A position counted from the end if negative, then brought within `0..length`. */
export const clampPosition = (position: number, length: number): number =>
  position < 0 ? Math.max(0, position + length) : Math.min(position, length);

/** As `String.prototype.slice`, in characters. */
export function sliceText(text: string, start: number, end = Number.POSITIVE_INFINITY): string {
  if (isShortAndSimple(text)) return text.slice(start, end);
  const layout = layoutOf(text);
  const from = clampPosition(start, layout.length);
  const to = clampPosition(end, layout.length);
  if (to <= from) return "";
  const fromUnit = unitAt(layout, from);
  const part = text.slice(fromUnit, unitAt(layout, to));
  if (part.length >= SHORT && part.length < text.length) {
    remember(new Layout(part, to - from, layout.pairs, layout.start + from, layout.startUnit + fromUnit));
  }
  return part;
}

/** The position in characters of a position in UTF-16 units, such as `indexOf` gives. */
export function characterPosition(text: string, unit: number): number {
  if (isShortAndSimple(text)) return unit;
  const { pairs, start, startUnit } = layoutOf(text);
  return startUnit + unit - pairsBefore(pairs, startUnit + unit, 1) - start;
}

export function charactersOf(text: string): string[] {
  // The engine keeps one copy of each Latin-1 character, and makes a new text for any other.
  if (text.length > 4096) needRoomFor(text.length * (/[^\0-\xff]/.test(text) ? OBJECT_BYTES / 2 : ITEM_BYTES));
  return SURROGATE.test(text) ? Array.from(text) : text.split("");
}

export function utf8Length(text: string): number {
  let bytes = text.length;
  const first = text.search(/[^\0-\x7f]/);
  for (let index = first < 0 ? text.length : first; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (unit >= 0x80) bytes += unit < 0x800 || (unit & 0xf800) === 0xd800 ? 1 : 2;
  }
  return bytes;
}

/** Unicode's White_Space, which unlike JavaScript's holds U+0085 and lacks U+FEFF. */
const isWhiteSpace = (unit: number) =>
  unit < 0x85 ? unit === 32 || (unit >= 9 && unit <= 13) : /\p{White_Space}/u.test(String.fromCharCode(unit));

export function trimText(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && isWhiteSpace(text.charCodeAt(start))) start++;
  while (end > start && isWhiteSpace(text.charCodeAt(end - 1))) end--;
  if (end - start === text.length) return text;
  // Slice through the cached layout, so that trimming the rest of a long text again and again does not rescan it.
  if (text.length < SHORT || !recent.some((layout) => layout.text === text)) return text.slice(start, end);
  return sliceText(text, start, end < text.length ? end - text.length : undefined);
}
