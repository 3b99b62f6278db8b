// Turns a translation into text, on the server and in components.

import type { Context } from "../../context/context.ts";
import { escapeHtml } from "../../values/escape.ts";
import { entryOf } from "../../values/map.ts";
import { textOf } from "../../values/print.ts";
import { Html, type Value, type ValueMap } from "../../values/value.ts";
import type { Entry, Message } from "./catalogue.ts";

type Writer = Pick<Context, "mask" | "program">;

/** An entry, and the locale that it was found in. */
export type Found = readonly [locale: string, entry: Entry];

function formFor(ctx: Writer, [locale, entry]: Found, count: Value | undefined): Message {
  if (count === undefined) return entry.other;
  if (count === 0 && entry.zero) return entry.zero;
  const digits = textOf(count);
  if (!/^-?\d+(\.\d+)?$/.test(digits)) return entry.other;
  return entry[ctx.program.host.pluralCategory(locale, digits)] ?? entry.other;
}

/** With `asMarkup`, as under `raw(t(...))`, the entry's own markup is kept and the values are escaped. */
export function writeEntry(ctx: Writer, key: string, found: Found | null, values: ValueMap, asMarkup: boolean): string {
  const written = (value: Value) => {
    const text = textOf(value, ctx.mask);
    return asMarkup && !(value instanceof Html) ? escapeHtml(text) : text;
  };
  if (found === null) return written(key);
  const message = formFor(ctx, found, entryOf(values, "count"));
  let text = message[0];
  for (let index = 1; index < message.length; index += 2) {
    const value = entryOf(values, message[index]);
    text += (value === undefined ? `{${message[index]}}` : written(value)) + message[index + 1];
  }
  return text;
}
