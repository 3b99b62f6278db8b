import { inSlices, needRoomForMatches, OBJECT_BYTES } from "../../values/memory.ts";

const ESCAPES = /(?:%[\da-f]{2})+/gi;

/** The escapes of one character, going by its first byte; else one escape. */
const CHARACTER = /%[cd].%[89ab].|%e.(?:%[89ab].){2}|%f.(?:%[89ab].){3}|%../gi;

function decodedOrNull(text: string): string | null {
  try {
    return decodeURIComponent(text);
  } catch {
    return null;
  }
}

/** Decodes as a browser does: a stray `%` stays, and bytes that are not UTF-8 become U+FFFD. */
export function percentDecode(text: string): string {
  if (!text.includes("%")) return text;
  const decoded = decodedOrNull(text);
  if (decoded !== null) return decoded;
  needRoomForMatches(text, /%/g, OBJECT_BYTES);
  return text.replace(ESCAPES, (run) => decodedOrNull(run) ?? run.replace(CHARACTER, repaired));
}

export const plusAsSpace = (text: string): string => inSlices(text, (slice) => slice.replaceAll("+", " "));

// One byte needs no attempt, and a long run of failed ones would be slow.
const repaired = (escapes: string) =>
  (escapes.length === 3 && escapes >= "%8" ? null : decodedOrNull(escapes)) ?? "\ufffd";

export const hasOnlyUtf8Escapes = (text: string): boolean =>
  decodedOrNull(text.replace(/%(?![\da-f]{2})/gi, "_")) !== null;

export type Pair = readonly [name: string, value: string];

/** The fields of a query string or an urlencoded form, in order. */
export function parsePairs(text: string): Pair[] {
  const pairs: Pair[] = [];
  for (const field of plusAsSpace(text).split("&")) {
    const equals = field.indexOf("=");
    if (equals >= 0) pairs.push([percentDecode(field.slice(0, equals)), percentDecode(field.slice(equals + 1))]);
    else if (field !== "") pairs.push([percentDecode(field), ""]);
  }
  return pairs;
}

/** A path's segments: cut first and decoded after, so that `%2F` never splits. */
export function pathSegments(path: string): string[] {
  const segments: string[] = [];
  for (let start = 0, end = 0; start < path.length; start = end + 1) {
    end = path.indexOf("/", start);
    if (end < 0) end = path.length;
    if (end > start) segments.push(percentDecode(path.slice(start, end)));
  }
  return segments;
}

/** Drops each `.`, and each `..` with the segment before it. A `..` that climbs above the start is kept. */
export function withoutDots(segments: readonly string[]): string[] {
  const kept: string[] = [];
  for (const segment of segments) {
    if (segment === ".." && kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (segment !== ".") kept.push(segment);
  }
  return kept;
}

/** Escapes spaces, controls and all that is not ASCII. The rest of the address stays as it was written. */
export const asciiAddress = (address: string): string =>
  address.replace(/\p{Cs}/gu, "\ufffd").replace(/[^!-~]+/g, encodeURIComponent);

export const isUnder = (segments: readonly string[], prefix: readonly string[]): boolean =>
  prefix.every((segment, index) => segments[index] === segment);
