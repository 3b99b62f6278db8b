import type { Bytes } from "../values/bytes.ts";
import { nestedText } from "../values/print.ts";
import { builtinError, type ErrorValue } from "../values/value.ts";
import type { CryptoHost } from "./host-crypto.ts";

/**
 * The text that the bytes stand for. A guess would store `Müller` wrongly for good, so bytes that do not fit the charset
 * give an error. `subject` opens its message, and `advice` ends it.
 */
export function decodeOrError(
  host: Pick<CryptoHost, "decodeText">,
  bytes: Bytes,
  charset: string,
  subject: string,
  advice: string,
): string | ErrorValue {
  const text = host.decodeText(bytes, charset);
  if (typeof text === "string") return text;
  if (text.problem === "charset") return builtinError(`${nestedText(charset)} is not a known charset`);
  return builtinError(`${subject} not valid ${charset.toUpperCase()} text: ${advice}`);
}

/** The charset that a `content-type` header names, or else UTF-8. */
export const charsetOf = (contentType = ""): string =>
  /;\s*charset\s*=\s*"?([^";\s]+)/i.exec(contentType)?.[1] ?? "utf-8";
