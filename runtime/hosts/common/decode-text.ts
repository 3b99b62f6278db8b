export { decodeText, decodeWhole } from "../../browser/text-decoder.ts";

/** For the label in a message's header. One that names no encoding, such as `binary`, says nothing against UTF-8. */
export function strictDecoder(charset: string): TextDecoder {
  try {
    return new TextDecoder(charset, { fatal: true });
  } catch {
    return new TextDecoder("utf-8", { fatal: true });
  }
}
