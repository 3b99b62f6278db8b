import { parseCookie } from "cookie";
import { mapFrom } from "../values/map.ts";
import type { ValueMap } from "../values/value.ts";
import { percentDecode } from "./url-text.ts";

const decode = (value: string) => percentDecode(value.replace(/^"(.*)"$/, "$1"));

export const parseCookies = (header: string): ValueMap =>
  mapFrom(Object.entries(parseCookie(header, { decode }) as Record<string, string>));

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
