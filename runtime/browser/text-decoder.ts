// Strict text from bytes, by the web's `TextDecoder`. Pages use it, and so does every host.

import type { CryptoHost } from "../context/host-crypto.ts";

export function decodeWhole(decoder: TextDecoder, bytes: Uint8Array): string {
  if (decoder.encoding === "utf-8") return decoder.decode(bytes);
  // Without `stream`, Node 20 decodes windows-1252 as Latin-1, and so loses the euro sign.
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}

export const decodeText: CryptoHost["decodeText"] = (bytes, charset) => {
  try {
    return decodeWhole(new TextDecoder(charset, { fatal: true }), bytes);
  } catch (thrown) {
    return { problem: thrown instanceof RangeError ? "charset" : "bytes" };
  }
};
