// Programs often clear a token by storing "". `where reset_token = ?` would then find that row for any visitor who
// leaves the token blank, so while serving, a blank that is compared with a secret is sent as null, and matches nothing.

import type { Value } from "../../values/value.ts";
import { keywordAt, type Token } from "./tokens.ts";

const SECRET =
  /password|passwd|secret|hash|digest|token|(?:^|_)(?:pass|pwd?|salt|t?otp|pin)(?:_|$)|(?:api|private|access)_?key/i;
const CREDENTIAL =
  /(?:reset|invit\w+|verif\w+|confirm\w*|access|login|share|session|auth)_?(?:code|key)|signature|authorization/i;

export const namesSecret = (name: string): boolean => SECRET.test(name);

/** Whether showing a value of this name gets someone in. Unlike a secret, it may be meant for its owner to see. */
export const namesCredential = (name: string): boolean => SECRET.test(name) || CREDENTIAL.test(name);

const OPENS_CONDITION = ["where", "and", "or", "on", "("];

/** Whether the placeholder at this place ends a condition such as `where users.token = ?`. */
export function isComparedWithSecret(tokens: readonly Token[], mark: number): boolean {
  if (keywordAt(tokens, mark - 1) !== "=" || !namesCredential(tokens[mark - 2]?.text ?? "")) return false;
  return OPENS_CONDITION.includes(keywordAt(tokens, keywordAt(tokens, mark - 3) === "." ? mark - 5 : mark - 3));
}

export const withoutBlankSecrets = (values: readonly Value[], secrets: readonly number[]): readonly Value[] =>
  values.map((value, index) => (value === "" && secrets.includes(index) ? null : value));
