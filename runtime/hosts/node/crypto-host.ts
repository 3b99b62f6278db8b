import { createHmac, hash, randomFillSync } from "node:crypto";
import { type ByteEncoding, type CryptoHost, isBase64 } from "../../context/host-crypto.ts";
import { decodeText } from "../common/decode-text.ts";

/** One call for random bytes costs as much as a few thousand bytes do, so they are fetched in bulk and used once. */
function tokenSource(): CryptoHost["secureToken"] {
  const pool = Buffer.alloc(4096);
  let used = pool.length;
  return (bytes: number, encoding: ByteEncoding) => {
    if (used + bytes > pool.length) {
      randomFillSync(pool);
      used = 0;
    }
    used += bytes;
    return pool.toString(encoding, used - bytes, used);
  };
}

const asBuffer = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
const fromBase64 = (encoded: string) => (isBase64(encoded) ? Buffer.from(encoded, "base64url") : null);

export const createCryptoHost = (): CryptoHost => ({
  sha256: (text, encoding) => hash("sha256", text, encoding),
  hmacSha256: (key, message, encoding) => createHmac("sha256", key).update(message).digest(encoding),
  digest: (name, data, key) =>
    key === null ? hash(name, data, "buffer") : createHmac(name, key).update(data).digest(),
  secureToken: tokenSource(),
  argon2id: async (password, settings) => (await import("./argon2.ts")).argon2id(password, settings),
  encodeUtf8: (text) => Buffer.from(text),
  decodeUtf8: (bytes) => asBuffer(bytes).toString(),
  decodeText,
  toBase64Url: (data) => (typeof data === "string" ? Buffer.from(data) : asBuffer(data)).toString("base64url"),
  base64UrlToBytes: fromBase64,
  base64UrlToText: (encoded) => fromBase64(encoded)?.toString() ?? null,
});
