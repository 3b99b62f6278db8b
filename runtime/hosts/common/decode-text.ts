import type { CryptoHost } from "../../context/host-crypto.ts";

export const decodeText: CryptoHost["decodeText"] = (bytes, charset) => {
  try {
    const decoder = new TextDecoder(charset, { fatal: true });
    // Outside a stream, Node 20 takes a short cut that reads windows-1252 as Latin-1, and so loses the euro sign.
    return decoder.decode(bytes, { stream: decoder.encoding !== "utf-8" }) + decoder.decode();
  } catch (thrown) {
    return { problem: thrown instanceof RangeError ? "charset" : "bytes" };
  }
};
