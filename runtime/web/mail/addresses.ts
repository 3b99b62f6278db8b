import type { Mailbox } from "../../context/host-mail.ts";
import { refuseError } from "../../values/errors.ts";
import { oneOrMany } from "../../values/list.ts";
import { isMap } from "../../values/map.ts";
import { readOptions } from "../../values/options.ts";
import { nestedText } from "../../values/print.ts";
import type { Value } from "../../values/value.ts";

/** SMTP's limit on an address, with room for a name. */
const MAX_LENGTH = 512;

/** It has none of the characters that could end an address, or begin another. */
const ADDRESS = /^[^\s\p{C}"(),:;<>@[\\\]]+@[^\s\p{C}"(),:;<>@[\\\]]+$/u;

/** `Ana Silva <ana@example.com>`. A name that is not in quotes holds no address of its own. */
const NAMED = /^(?:"([^"\p{Cc}]*)" *|([^"<>@\p{Cc}]*))<([^<>]*)>$/u;

const MAILBOX_FIELDS = { name: { type: "str" }, address: { type: "str" } };

/** What is wrong with a message, where a visitor's text may be the cause. */
export class BadMessage {
  constructor(readonly reason: string) {}
}

export const onOneLine = (text: string): string => text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ").trim();

function partsOf(given: Value): Partial<Mailbox> {
  refuseError(given);
  if (isMap(given)) return readOptions<Partial<Mailbox>>(given, MAILBOX_FIELDS) ?? {};
  if (typeof given !== "string" || given.length > MAX_LENGTH) return {};
  const named = NAMED.exec(given.trim());
  return named ? { name: named[1] ?? named[2], address: named[3] } : { address: given };
}

/** A text is exactly one address, so that a visitor who types two cannot have a message sent to both. */
export function mailboxOf(field: string, given: Value): Mailbox {
  const { name = "", address = "" } = partsOf(given);
  if (address.length <= MAX_LENGTH && ADDRESS.test(address.trim()))
    return { name: onOneLine(name), address: address.trim() };
  throw new BadMessage(`in ${field}, ${nestedText(given).slice(0, MAX_LENGTH)} is not one email address`);
}

export const mailboxesOf = (field: string, given: Value = []): Mailbox[] =>
  oneOrMany(given).map((one) => mailboxOf(`\`${field}\``, one));
