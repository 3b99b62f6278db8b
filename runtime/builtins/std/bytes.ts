import { hexToBytes } from "@noble/hashes/utils.js";
import type { Context } from "../../context/context.ts";
import { decodeOrError } from "../../context/decode.ts";
import { isBase64 } from "../../context/host-crypto.ts";
import { type Bytes, fromBase64, isBytes, toBase64, toHex } from "../../values/bytes.ts";
import { fail } from "../../values/failure.ts";
import { itemsOf } from "../../values/list.ts";
import { inSlices } from "../../values/memory.ts";
import { nestedText } from "../../values/print.ts";
import { builtinError, type List, type Value } from "../../values/value.ts";

const toByte = (item: Value): number =>
  typeof item === "number" && (item & 255) === item
    ? item
    : fail(`each item must be an int from 0 to 255, not ${nestedText(item)}`);

export function toBytes(ctx: Context, source: string | Bytes | List): Bytes {
  if (typeof source === "string") return ctx.program.host.encodeUtf8(source);
  return isBytes(source) ? source : Uint8Array.from(itemsOf(source), toByte);
}

export const decode = (ctx: Context, bytes: Bytes, charset?: string | null): Value =>
  decodeOrError(
    ctx.program.host,
    bytes,
    charset ?? "utf-8",
    "the bytes are",
    'name their charset, such as "windows-1252"',
  );

export function encodeBase64(ctx: Context, data: string | Bytes, { url = false } = {}): string {
  const text = toBase64(toBytes(ctx, data));
  if (!url) return text;
  return inSlices(text, (slice) => slice.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""));
}

const withoutSpace = (text: string) => inSlices(text, (slice) => slice.replace(/\s+/g, ""));

export function decodeBase64(_: Context, written: string): Value {
  const text = withoutSpace(written);
  if (!isBase64(text)) return builtinError("the text is not base64");
  const standard = inSlices(text, (slice) => slice.replaceAll("-", "+").replaceAll("_", "/"));
  return fromBase64(standard.padEnd(Math.ceil(text.length / 4) * 4, "="));
}

export const encodeHex = (ctx: Context, data: string | Bytes): string => toHex(toBytes(ctx, data));

export function decodeHex(_: Context, written: string): Value {
  const text = withoutSpace(written);
  const isHex = text.length % 2 === 0 && !/[^\da-f]/i.test(text);
  return isHex ? hexToBytes(text) : builtinError("the text is not hex: it takes two of 0-9 and a-f for each byte");
}
