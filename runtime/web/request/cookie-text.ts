import { parseCookie } from "cookie";
import { mapFrom } from "../../values/map.ts";
import type { ValueMap } from "../../values/value.ts";
import { percentDecode } from "./url-text.ts";

const DECODED = { decode: (value: string) => percentDecode(value.replace(/^"(.*)"$/, "$1")) };
const UNDECODED = { decode: (value: string) => value };

/** Parses a `cookie` header. If a name is repeated, its first value wins. */
export const parseCookies = (header: string): ValueMap =>
  mapFrom(Object.entries(parseCookie(header, DECODED) as Record<string, string>));

/** Each value sent under a name, undecoded. A browser sends several when their paths or domains differ. */
export const valuesNamed = (header: string, name: string): string[] =>
  header.split(";").flatMap((pair) => parseCookie(pair, UNDECODED)[name] ?? []);
