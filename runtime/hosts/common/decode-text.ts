export { decodeText, decodeWhole } from "../../browser/text-decoder.ts";

/** A decoder for the charset that a header names. A label that is no encoding, such as `binary`, is read as UTF-8. */
export function strictDecoder(charset: string): TextDecoder {
  try {
    return new TextDecoder(charset, { fatal: true });
  } catch {
    return new TextDecoder("utf-8", { fatal: true });
  }
}
