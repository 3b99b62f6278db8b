import { fail } from "../../values/failure.ts";
import { inSlices, LARGE_BYTES, needRoomForText } from "../../values/memory.ts";
import { characterPosition, codePointLength, sliceText } from "../../values/text.ts";
import type { Int } from "../../values/value.ts";
import { percentDecode, plusAsSpace } from "../../web/request/url-text.ts";
import { briefly } from "./convert.ts";
import { repeat } from "./texts.ts";

export function chr(_: unknown, code: Int): string {
  if (code < 0 || code > 0x10ffff) fail(`a code point is from 0 to 1114111, not ${code}`);
  if (code >= 0xd800 && code <= 0xdfff) fail(`${code} is half of a UTF-16 pair, not a character`);
  return String.fromCodePoint(Number(code));
}

export const ord = (_: unknown, character: string): Int =>
  codePointLength(character) === 1
    ? (character.codePointAt(0) as number)
    : fail(`it takes one character, and ${briefly(character)} has ${codePointLength(character)}`);

function padding(text: string, width: Int, fill: string): string {
  if (fill === "") fail("the fill must not be empty");
  const missing = Number(width) - codePointLength(text);
  if (missing <= 0) return "";
  const copies = repeat(fill, Math.ceil(missing / codePointLength(fill)));
  needRoomForText(copies.length);
  return sliceText(copies, 0, missing);
}

export const padStart = (_: unknown, text: string, width: Int, fill = " "): string => padding(text, width, fill) + text;
export const padEnd = (_: unknown, text: string, width: Int, fill = " "): string => text + padding(text, width, fill);

export function cursorIndex(_: unknown, text: string, offset: Int): Int {
  const unit = Math.min(Math.max(Number(offset), 0), text.length);
  const splitsPair = (text.codePointAt(unit - 1) ?? 0) > 0xffff;
  return characterPosition(text, splitsPair ? unit - 1 : unit);
}

export function normalize(_: unknown, text: string, form = "NFC"): string {
  // One character can become eighteen. Slices may part a letter from its accent, so they only show that there is room.
  if (text.length > LARGE_BYTES) inSlices(text, (slice) => slice.normalize(form));
  return text.normalize(form);
}

export const urlDecode = (_: unknown, text: string): string => percentDecode(plusAsSpace(text));
