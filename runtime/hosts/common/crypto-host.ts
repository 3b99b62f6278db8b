import { argon2id } from "@noble/hashes/argon2.js";
import { hmac } from "@noble/hashes/hmac.js";
import { md5, sha1 } from "@noble/hashes/legacy.js";
import { sha256, sha384, sha512 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { type Argon2Settings, type ByteEncoding, type CryptoHost, isBase64 } from "../../context/host-crypto.ts";
import { decodeText } from "./decode-text.ts";

const encodeUtf8 = (text: string) => new TextEncoder().encode(text);
const decodeUtf8 = (bytes: Uint8Array) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);

const asBytes = (data: string | Uint8Array) => (typeof data === "string" ? encodeUtf8(data) : data);

const HASHES = { sha256, sha384, sha512, sha1, md5 };

const toBase64Url = (bytes: Uint8Array) =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

const fromBase64Url = (encoded: string) =>
  Uint8Array.from(atob(encoded.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));

const encode = (bytes: Uint8Array, encoding: ByteEncoding) => (encoding === "hex" ? bytesToHex : toBase64Url)(bytes);

/** Blocks its thread, which suits a sandbox: it serves no one else meanwhile. */
export function argon2idNow(password: string, { salt, memoryKib, passes, lanes, hashBytes }: Argon2Settings): string {
  const costs = { m: memoryKib, t: passes, p: lanes, dkLen: hashBytes };
  return toBase64Url(argon2id(encodeUtf8(password), fromBase64Url(salt), costs));
}

/** For the outer side of the sandbox, in Node and in browsers. */
export const createSharedCryptoHost = (randomBytes: (count: number) => Uint8Array): CryptoHost => ({
  sha256: (text, encoding) => encode(sha256(encodeUtf8(text)), encoding),
  hmacSha256: (key, message, encoding) => encode(hmac(sha256, encodeUtf8(key), encodeUtf8(message)), encoding),
  digest: (name, data, key) =>
    key === null ? HASHES[name](asBytes(data)) : hmac(HASHES[name], asBytes(key), asBytes(data)),
  secureToken: (bytes, encoding) => encode(randomBytes(bytes), encoding),
  argon2id: async (password, settings) => argon2idNow(password, settings),
  encodeUtf8,
  decodeUtf8,
  decodeText,
  toBase64Url: (data) => toBase64Url(asBytes(data)),
  base64UrlToBytes: (encoded) => (isBase64(encoded) ? fromBase64Url(encoded) : null),
  base64UrlToText: (encoded) => (isBase64(encoded) ? decodeUtf8(fromBase64Url(encoded)) : null),
});
