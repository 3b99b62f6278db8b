// The body of an answer to `http.*`, for the server and for a page alike.

import { charsetOf } from "../../context/decode.ts";
import type { CryptoHost } from "../../context/host-crypto.ts";
import type { Bytes } from "../../values/bytes.ts";
import { parseJson } from "../../values/json-parse.ts";
import { JsonProblem } from "../../values/json-problem.ts";
import { builtinError, type ErrorValue, type Value } from "../../values/value.ts";

export interface BodyFields {
  readonly body: string | ErrorValue;
  readonly json: Value;
  readonly bytes: Bytes;
}

/** `body` is an error value unless the bytes are text in the charset that the content type names. */
export function bodyFields(decodeText: CryptoHost["decodeText"], bytes: Bytes, contentType?: string): BodyFields {
  let charset = charsetOf(contentType);
  let text = decodeText(bytes, charset);
  // A charset that is no encoding, such as `binary`, is read as UTF-8.
  if (typeof text !== "string" && text.problem === "charset") {
    charset = "utf-8";
    text = decodeText(bytes, charset);
  }
  if (typeof text !== "string") {
    const advice = "use its `bytes`, and `decode` them if they are text in another charset";
    return { body: builtinError(`the body is not valid ${charset.toUpperCase()} text: ${advice}`), json: null, bytes };
  }
  const json = parseJson(text);
  return { body: text, json: json instanceof JsonProblem ? null : json, bytes };
}
