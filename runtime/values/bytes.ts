// Bytes are a Uint8Array that nothing changes once a program can see it, so slices and copies may share its storage.

import { fromByteArray, toByteArray } from "base64-js";
import { fail } from "./failure.ts";
import { needRoomForText, SLICE_LENGTH } from "./memory.ts";

export type Bytes = Uint8Array;

export const MAX_BYTES_LENGTH = 256 * 1024 * 1024;

/** The content type of bytes that nothing more is known about. */
export const BINARY = "application/octet-stream";

export const isBytes = (value: unknown): value is Bytes => value instanceof Uint8Array;

export const bytesEqual = (a: Bytes, b: Bytes): boolean =>
  a.length === b.length && a.every((byte, index) => byte === b[index]);

/**
 * How many bytes are in use in each buffer that `joinBytes` made. Only a value that ends there may grow into the rest.
 */
const takenLengths = new WeakMap<ArrayBufferLike, number>();

/** Leaves spare room after the result, so that `all = all + part` in a loop takes linear time. */
export function joinBytes(first: Bytes, second: Bytes): Bytes {
  const length = first.length + second.length;
  if (length > MAX_BYTES_LENGTH) fail("bytes hold at most 256 MB");
  const isGrowing = takenLengths.get(first.buffer) === first.byteOffset + first.length;
  const fits = isGrowing && first.byteOffset + length <= first.buffer.byteLength;
  const joined = fits
    ? new Uint8Array(first.buffer, first.byteOffset, length)
    : new Uint8Array(isGrowing ? Math.min(2 * length, MAX_BYTES_LENGTH) : length).subarray(0, length);
  if (!fits) joined.set(first);
  joined.set(second, first.length);
  takenLengths.set(joined.buffer, joined.byteOffset + length);
  return joined;
}

export function toHex(bytes: Bytes): string {
  needRoomForText(2 * bytes.length);
  let hex = "";
  for (let start = 0; start < bytes.length; start += SLICE_LENGTH) {
    const slice = bytes.subarray(start, start + SLICE_LENGTH);
    hex += Array.from(slice, (byte) => byte.toString(16).padStart(2, "0")).join("");
  }
  return hex;
}

/** The standard alphabet, with padding: how bytes are written in JSON. */
export function toBase64(bytes: Bytes): string {
  needRoomForText((bytes.length * 4) / 3);
  return fromByteArray(bytes);
}

/** Null unless the text is what `toBase64` writes. */
export const fromBase64 = (text: string): Bytes | null =>
  text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text) ? toByteArray(text) : null;

export function concatBytes(parts: readonly Bytes[]): Bytes {
  return parts.reduce(joinBytes, new Uint8Array());
}
