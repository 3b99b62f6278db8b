// `text += part` takes constant time, because the engine only links the two strings. But reading any character copies
// them into one, so `while len(text) < n { text += part }` would take quadratic time. This file tracks the last few
// long texts that were measured as `+` extends them, and so knows their lengths and last characters without reading
// them.

/** Copying a text shorter than this costs less than following it. */
const LONG = 256;
const MAX_FOLLOWED = 4;
/** A text that is read this often has stopped growing. The cache in text.ts then serves it more cheaply. */
const MAX_READS = 250;

interface Growing {
  /** "" once it is no longer followed. */
  text: string;
  /** In characters; null until it is asked for. */
  length: number | null;
  /** The last units of the text; "" until they are asked for. */
  end: string;
  readsLeft: number;
}

// The tracked texts, least recently joined first, and least recently read first. Comparing two different strings of one
// length copies both, so the likeliest match must come first. In a loop over several texts, that is the least recent
// one.
const byLastJoin: Growing[] = [];
const byLastRead: Growing[] = [];

function moveToBack(order: Growing[], entry: Growing): void {
  for (let index = order.indexOf(entry); index < order.length - 1; index++) order[index] = order[index + 1];
  order[order.length - 1] = entry;
}

const characterCount = (text: string) => text.length - (text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0);

export function joinTexts(first: string, second: string): string {
  const joined = first + second;
  if (joined.length < LONG) return joined;
  for (const entry of byLastJoin) {
    const units = entry.text.length;
    if (units < LONG || (units !== first.length && units !== second.length)) continue;
    const isAppended = entry.text === first;
    if (!isAppended && entry.text !== second) {
      // Another text may be growing in step with this one, and would be compared with it at every step.
      entry.text = "";
      continue;
    }
    entry.text = joined;
    if (entry.length !== null) entry.length += characterCount(isAppended ? second : first);
    if (isAppended && entry.end !== "") entry.end = (entry.end + second).slice(-entry.end.length);
    entry.readsLeft = MAX_READS;
    moveToBack(byLastJoin, entry);
    break;
  }
  return joined;
}

/** Null unless the text is the result of adding to one that was followed. */
function find(text: string): Growing | null {
  for (const entry of byLastRead) {
    if (entry.text.length !== text.length || entry.readsLeft-- <= 0 || entry.text !== text) continue;
    moveToBack(byLastRead, entry);
    return entry;
  }
  return null;
}

/** Starts to follow a text, in place of the one that was read longest ago. */
function follow(text: string): Growing {
  const entry = { text, length: null, end: "", readsLeft: 0 };
  if (byLastRead.length === MAX_FOLLOWED) byLastJoin.splice(byLastJoin.indexOf(byLastRead.shift() as Growing), 1);
  byLastRead.push(entry);
  byLastJoin.push(entry);
  return entry;
}

/** A text's length in characters, if it is followed and that is known. */
export const followedLength = (text: string): number | null =>
  text.length < LONG ? null : (find(text)?.length ?? null);

/** Call with a text that has just been scanned. */
export function followLength(text: string, length: number): void {
  if (text.length >= LONG) (find(text) ?? follow(text)).length = length;
}

export function endsWith(text: string, suffix: string): boolean {
  if (text.length < LONG || suffix.length > text.length) return text.endsWith(suffix);
  const entry = find(text) ?? follow(text);
  if (entry.end.length < suffix.length) entry.end = text.slice(-suffix.length);
  return entry.end.endsWith(suffix);
}
