// Programs often clear a token by storing "". `where reset_token = ?` would then find that row for any visitor who
// leaves the token blank, so while serving, a blank that is compared with a secret is sent as null, and matches nothing.

import type { Value } from "../../values/value.ts";
import { keywordAt, type Token } from "./tokens.ts";

const CREDENTIAL =
  /(?:^|_)(?:pass(?:word|wd|code)?|pwd?|secrets?|tokens?|t?otp|pin|signature|authorization|share|(?:api|access|reset|invite|login|share|verification|confirmation)_?(?:keys?|codes?))(?:_hash|_digest)?$/i;

/** Whether showing a value of this name gets someone in. Only its last words count, so `token_type` is no such name. */
export const namesCredential = (name: string): boolean => CREDENTIAL.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, "_"));

const OPENS_CONDITION = ["where", "and", "or", "on", "("];

/** Whether the placeholder at this place ends a condition such as `where users.token = ?`. */
export function isComparedWithSecret(tokens: readonly Token[], mark: number): boolean {
  if (keywordAt(tokens, mark - 1) !== "=" || !namesCredential(tokens[mark - 2]?.text ?? "")) return false;
  return OPENS_CONDITION.includes(keywordAt(tokens, keywordAt(tokens, mark - 3) === "." ? mark - 5 : mark - 3));
}

export const withoutBlankSecrets = (values: readonly Value[], secrets: readonly number[]): readonly Value[] =>
  values.map((value, index) => (value === "" && secrets.includes(index) ? null : value));
