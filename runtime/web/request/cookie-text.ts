import { mapFrom } from "../../values/map.ts";
import type { ValueMap } from "../../values/value.ts";
import { percentDecode } from "./url-text.ts";

const decode = (value: string) => percentDecode(value.replace(/^"(.*)"$/, "$1"));

/** Of a repeated name, the first. */
export function parseCookies(header: string): ValueMap {
  const cookies = new Map<string, string>();
  for (const pair of header.split(";")) {
    const equals = pair.indexOf("=");
    const name = pair.slice(0, equals).trim();
    if (equals >= 0 && !cookies.has(name)) cookies.set(name, decode(pair.slice(equals + 1).trim()));
  }
  return mapFrom(cookies);
}

/** Each value sent under a name, undecoded. A browser sends several when their paths or domains differ. */
export function valuesNamed(header: string, name: string): string[] {
  const values: string[] = [];
  for (let start = 0, end = 0; start < header.length; start = end + 1) {
    end = header.indexOf(";", start);
    if (end < 0) end = header.length;
    while (header[start] === " ") start++;
    if (header.startsWith(name, start) && header[start + name.length] === "=") {
      values.push(header.slice(start + name.length + 1, end));
    }
  }
  return values;
}
