import { holeText, refuseError } from "./errors.ts";
import { escapeCss, escapeHtml } from "./escape.ts";
import { fail } from "./failure.ts";
import { writeJson } from "./json-write.ts";
import { isList, itemsOf } from "./list.ts";
import { isMap } from "./map.ts";
import { inSlices, textHasGrown } from "./memory.ts";
import { Html, type Mask, type Value } from "./value.ts";

function content(value: Value, mask: Mask, encode: (text: string) => string): string {
  if (value instanceof Html) return value.markup;
  if (value === null || typeof value === "boolean" || typeof value === "function") return "";
  if (!isList(value)) return encode(holeText(value, mask));
  let markup = "";
  for (const item of itemsOf(value)) {
    const { length } = markup;
    markup += content(item, mask, encode);
    textHasGrown(length, markup.length);
  }
  return markup;
}

/** What a hole among an element's children writes. */
export const childMarkup = (value: Value, mask: Mask): string =>
  typeof value === "string" ? escapeHtml(value) : content(value, mask, escapeHtml);

/** A hole in `<style>`, before `styleContent`. */
export const styleHole = (value: Value, mask: Mask): string => content(value, mask, (text) => text);

export const styleContent = (css: string): string => escapeCss(css, /</g);

/**
 * Escapes a hole of a `css` template. Before a property's colon, `:` and `@` are escaped too, since they could start a
 * declaration or a rule.
 */
export const cssHole = (value: Value, mask: Mask, isAfterColon: boolean): string =>
  escapeCss(holeText(value, mask), isAfterColon ? /[{};\\&]/g : /[{};\\&:@]/g);

/** A value that is joined into CSS. Only text can add declarations or rules, and `raw` vouches for it. */
export function cssValue(value: Value, mask: Mask, isAfterColon: boolean): Value {
  if (isList(value)) return itemsOf(value).map((item) => cssValue(item, mask, isAfterColon));
  return typeof value === "string" || isMap(value) ? cssHole(value, mask, isAfterColon) : value;
}

/** A hole in `<script>`, before `scriptContent`. */
export function scriptHole(value: Value, mask: Mask): string {
  if (value instanceof Html) return value.markup;
  refuseError(value);
  const json = writeJson(value, { mask });
  if (typeof json !== "string") fail("a hole in `<script>` must hold data that JSON can carry");
  return inSlices(json, (slice) => slice.replaceAll("<", "\\u003c").replaceAll("&", "\\u0026"));
}

/** Inside `svg` and `math` a script is parsed as markup, hence the CDATA section. */
export function scriptContent(code: string, foreign: boolean): string {
  const safe = code.replace(/<(?=\/|!--)/g, "<\\");
  return foreign && safe !== "" ? `<![CDATA[${safe.replaceAll("]]>", "]]]]><![CDATA[>")}]]>` : safe;
}
