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
