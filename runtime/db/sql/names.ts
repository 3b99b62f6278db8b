import { fail } from "../../values/failure.ts";
import { itemsOf } from "../../values/list.ts";
import { nestedText } from "../../values/print.ts";
import { utf8Length } from "../../values/text.ts";
import type { List, Value } from "../../values/value.ts";

/** PostgreSQL silently truncates a longer name. */
export const MAX_NAME_BYTES = 63;

function checked(name: Value): string {
  const isName = typeof name === "string" && /^[\p{L}_][\p{L}\p{M}\p{Nd}_]*$/u.test(name);
  if (isName && utf8Length(name) <= MAX_NAME_BYTES) return name;
  return fail(`${nestedText(name)} is no SQL name: use 1 to 63 bytes of letters, digits and _, with no digit first`);
}

const joined = (names: string | List, write: (name: string) => string) =>
  (typeof names === "string" ? [names] : itemsOf(names)).map((name) => write(checked(name))).join(", ");

export const quotedName = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export const sqlNames = (names: string | List): string => joined(names, quotedName);

export const sqlParameters = (names: string | List): string => joined(names, (name) => `:${name}`);
