import { charsetOf } from "../../context/decode.ts";
import type { CryptoHost } from "../../context/host-crypto.ts";
import type { HttpRequest } from "../messages.ts";

export const notTextIn = (charset: string): string =>
  `the body is not ${charset.toUpperCase()} text: name its charset in content-type`;

/** The body of a request that comes whole, from a test or the playground, and not through a socket. */
export function sentBody(
  decodeText: CryptoHost["decodeText"],
  content: string | Uint8Array,
  contentType: string | undefined,
): Pick<HttpRequest, "body" | "bytes" | "textProblem"> {
  if (typeof content === "string") return { body: content };
  const charset = charsetOf(contentType);
  const text = decodeText(content, charset);
  return typeof text === "string"
    ? { body: text, bytes: content }
    : { body: "", bytes: content, textProblem: notTextIn(charset) };
}
