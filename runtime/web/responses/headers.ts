import type { Context } from "../../context/context.ts";
import { fail } from "../../values/failure.ts";
import { entriesOf } from "../../values/map.ts";
import { nestedText, textOf } from "../../values/print.ts";
import type { ValueMap } from "../../values/value.ts";

/** Name, value, name, value... */
export type HeaderList = string[];

/** Where a header's value is in the list, looking at only the first `end` items; else -1. */
export function valueIndex(headers: HeaderList, name: string, end = headers.length): number {
  for (let index = 0; index < end; index += 2) if (headers[index] === name) return index + 1;
  return -1;
}

export function headerValue(headers: HeaderList, name: string): string | undefined {
  const index = valueIndex(headers, name);
  return index < 0 ? undefined : headers[index];
}

export function setHeader(headers: HeaderList, name: string, value: string): void {
  const index = valueIndex(headers, name);
  if (index < 0) headers.push(name, value);
  else headers[index] = value;
}

export function removeHeader(headers: HeaderList, name: string): void {
  const index = valueIndex(headers, name);
  if (index >= 0) headers.splice(index - 1, 2);
}

const namesIn = (list: string) => list.toLowerCase().split(/\s*,\s*/);

export function addVary(headers: HeaderList, name: string): void {
  const index = valueIndex(headers, "vary");
  if (index < 0) headers.push("vary", name);
  else if (!namesIn(headers[index]).includes(name)) headers[index] += `, ${name}`;
}

/** What HTTP allows as a method, or as the name of a header or a cookie. */
export const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** Whether an `x-forwarded-proto` header says that the visitor's own connection was HTTPS. */
export const saysHttps = (forwardedProto: string | undefined): boolean =>
  forwardedProto !== undefined && /^https\s*(?:,|$)/i.test(forwardedProto);

/** These describe the connection, which is the server's to manage. */
const IGNORED = new Set(["content-length", "transfer-encoding", "connection", "date"]);

export function checkHeaderValue(name: string, value: string): string {
  return /\p{Cc}/u.test(value) ? fail(`the header \`${name}\` may not hold a control character`) : value;
}

/** A program's map of headers, checked, with names in lower case and values as text or null. */
export function readHeaders(ctx: Context, map: ValueMap | null | undefined): [string, string | null][] {
  return entriesOf(map ?? {}).flatMap(([written, value]) => {
    if (!/^[a-z\d-]+$/i.test(written)) fail(`${nestedText(written)} is no header name: use letters, digits and -`);
    const name = written.toLowerCase();
    if (IGNORED.has(name)) return [];
    return [[name, value === null ? null : checkHeaderValue(name, textOf(value, ctx.mask))]];
  });
}
