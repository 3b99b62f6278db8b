// The heap is the one thing that all requests share, so its guard is kept here and not in a context.

/** Allocations up to this size are left to the checks that loops and calls make as they go. */
export const LARGE_BYTES = 256 * 1024;

/** What an item of a list takes, and what a small list, map or text of its own adds to that. */
export const ITEM_BYTES = 8;
export const OBJECT_BYTES = 64;

/** Each throws a Failure if the answer is no. */
export interface HeapGuard {
  /** May this many more bytes be allocated? */
  allocate(bytes: number): void;
  /** May a text be this long? Joining texts takes no memory, but the first look at the result takes all of it. */
  checkText(length: number): void;
}

let guard: HeapGuard | null = null;

/** For a host that serves. A script has the heap to itself. */
export function guardHeapWith(given: HeapGuard): void {
  guard = given;
}

/** Call it before making a value that may be far larger than what it is made from. */
export function needRoomFor(bytes: number): void {
  if (bytes > LARGE_BYTES) guard?.allocate(bytes);
}

export function checkTextLength(length: number): void {
  if (length > LARGE_BYTES) guard?.checkText(length);
}

export function needRoomForText(length: number): void {
  checkTextLength(length);
  needRoomFor(length);
}

/** For a text that is being built: asks for room each time that it has grown by a large step. */
export function textHasGrown(from: number, to: number): void {
  if (to > LARGE_BYTES && Math.floor(from / LARGE_BYTES) < Math.floor(to / LARGE_BYTES)) needRoomForText(to);
}

/** `items.map(textOf).join(separator)`. A short list may hold one large value many times. */
export function joinMapped<T>(items: readonly T[], textOf: (item: T) => string, separator: string): string {
  let length = 0;
  const texts = items.map((item) => {
    const text = textOf(item);
    const before = length;
    length += text.length + separator.length;
    textHasGrown(before, length);
    return text;
  });
  return texts.join(separator);
}

/** For work whose memory depends on how often the global `pattern` matches, such as a parser's. */
export function needRoomForMatches(text: string, pattern: RegExp, bytesEach: number): void {
  if (guard === null || text.length * bytesEach <= LARGE_BYTES) return;
  let count = 0;
  while (pattern.test(text)) count++;
  needRoomFor(count * bytesEach);
}

export const SLICE_LENGTH = 16_384;

/**
 * `convert(text)`, for a conversion that treats each character by itself. The engine's `replace` takes some 50 bytes
 * for each match, and cannot be stopped, so a long text is converted a slice at a time.
 */
export function inSlices(text: string, convert: (slice: string) => string): string {
  if (text.length <= SLICE_LENGTH) return convert(text);
  const slices: string[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + SLICE_LENGTH;
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end--;
    slices.push(text.slice(start, end));
  }
  // Reading a character is what makes the engine join the pieces of a text.
  const joined = (pieces: string) => pieces.charAt(0) + pieces.slice(1);
  return joinMapped(slices, (slice) => joined(convert(slice)), "");
}
