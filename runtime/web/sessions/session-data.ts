import { compareTexts } from "../../values/compare.ts";
import { refuseErrorsIn } from "../../values/errors.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { entriesOf, isMap } from "../../values/map.ts";
import { WholeFloat } from "../../values/numbers.ts";
import { keyText } from "../../values/print.ts";
import type { Value, ValueMap } from "../../values/value.ts";
import { parseWire, writeWire } from "../../values/wire.ts";

/** Only the server writes a session, so html in it stays html. A browser can read it, so private errors are masked. */
export function sessionDataText(data: ValueMap): string {
  refuseErrorsIn(data);
  return writeWire(data, "a session", () => {}, true);
}

export const sessionDataFrom = (text: string): ValueMap => parseWire(text) as ValueMap;

/** The same text for users that are `==`, such as 7 and 7.0, but not "7". */
export function userKey(user: Value): string {
  if (typeof user === "string") return JSON.stringify(user);
  if (user instanceof WholeFloat) return `${user.value}`;
  if (isList(user)) return `[${itemsOf(user).map(userKey)}]`;
  if (!isMap(user)) return keyText(user);
  const entries = entriesOf(user).sort(([a], [b]) => compareTexts(a, b));
  return `{${entries.map(userKey)}}`;
}
