import { Dec } from "./dec.ts";
import { holeText, isTruthy } from "./errors.ts";
import { BLOCKED_URL, escapeCss, escapeHtml, schemeOf } from "./escape.ts";
import { isList, itemsOf } from "./list.ts";
import { entriesOf, isMap } from "./map.ts";
import { isNum, toNumber } from "./numbers.ts";
import type { Mask, Value, ValueMap } from "./value.ts";

/** An attribute's unescaped text; true for the bare name, null to leave it out. */
export type AttributeText = string | true | null;

export function plainText(value: Value, mask: Mask): AttributeText {
  if (typeof value === "string" || value === true) return value;
  return value === null || value === false ? null : holeText(value, mask);
}

/** For attributes whose states are the words "true" and "false". */
export const enumeratedText = (value: Value, mask: Mask): AttributeText =>
  value === null ? null : holeText(value, mask);

/** `base` goes before a root-relative address. */
export function urlText(value: Value, mask: Mask, base = ""): AttributeText {
  const url = plainText(value, mask);
  if (typeof url !== "string") return url;
  // SVG's `values` holds several addresses, with `;` between them.
  if (url.includes(":") && url.split(";").some((one) => schemeOf(one) === "javascript")) return BLOCKED_URL;
  return url[0] === "/" && url[1] !== "/" && url[1] !== "\\" ? base + url : url;
}

/** An address that was written as `/${page}`. A browser would take a second slash, even after a tab, for another site. */
export const ownPath = (url: string): string => url.replace(/^\/[\t\n\r]*[/\\][/\\\t\n\r]*/, "/");

function classNames(value: Value, mask: Mask): string {
  if (typeof value === "string") return value;
  if (value === null || typeof value === "boolean") return "";
  if (!isList(value) && !isMap(value)) return holeText(value, mask);
  const names = isList(value)
    ? itemsOf(value).map((item) => classNames(item, mask))
    : entriesOf(value).map(([name, on]) => (isTruthy(on) ? name : ""));
  return names.filter((name) => name !== "").join(" ");
}

export const classText = (value: Value, mask: Mask): AttributeText => classNames(value, mask) || null;

const UNITLESS = /^(--.*|opacity|z-index|line-height|flex(-grow|-shrink)?|font-weight|order)$/;

/** The properties of a `style` map, as CSS writes them. */
function styleProperties(style: ValueMap, mask: Mask): [name: string, text: string][] {
  return entriesOf(style)
    .filter(([, value]) => value !== null && value !== false)
    .map(([key, value]) => {
      const name = key.startsWith("--")
        ? key
        : key.replace(/_|[A-Z]/g, (mark) => `-${mark === "_" ? "" : mark.toLowerCase()}`);
      const isLength = value instanceof Dec ? value.coefficient !== 0n : isNum(value) && toNumber(value) !== 0;
      const unit = isLength && !UNITLESS.test(name) ? "px" : "";
      return [escapeCss(name, /[^\w\u0080-\uffff-]/g), escapeCss(holeText(value, mask), /[{};\\]/g) + unit];
    });
}

export function styleText(value: Value, mask: Mask): AttributeText {
  if (!isMap(value)) return plainText(value, mask);
  const properties = styleProperties(value, mask).map(([name, text]) => `${name}: ${text}`);
  return properties.join("; ") || null;
}

export type AttributeRule = "plainText" | "enumeratedText" | "urlText" | "classText" | "styleText";

export function ruleFor(name: string): AttributeRule {
  if (/^(href|src|action|formaction|poster|xlink:href|data|to|from|values)$/i.test(name)) return "urlText";
  if (/^(aria-|data-|(draggable|spellcheck|contenteditable)$)/i.test(name)) return "enumeratedText";
  return /^class$/i.test(name) ? "classText" : /^style$/i.test(name) ? "styleText" : "plainText";
}

const RULES = { plainText, enumeratedText, urlText, classText, styleText };

export const attributeText = (name: string, value: Value, mask: Mask, base = ""): AttributeText =>
  RULES[ruleFor(name)](value, mask, base);

export const attributeMarkup = (name: string, text: AttributeText): string =>
  text === null ? "" : text === true ? ` ${name}` : ` ${name}="${escapeHtml(text)}"`;

const NEVER_SPREAD = /^(on|data-q|(data-[a-z]|srcdoc|key)$)|[^\w-]|^$/i;

export type WrittenAttribute = readonly [name: string, value: Value];

/** The attributes of an element that has spreads, in order, with every class joined where the first stands. */
export function gatherAttributes(parts: readonly (WrittenAttribute | ValueMap)[]): WrittenAttribute[] {
  const isWritten = (part: WrittenAttribute | ValueMap): part is WrittenAttribute => Array.isArray(part);
  const written = new Set(parts.filter(isWritten).map(([name]) => name.toLowerCase()));
  written.delete("class");
  const gathered = new Map<string, WrittenAttribute>();
  for (const part of parts) {
    const entries = isWritten(part)
      ? [part]
      : entriesOf(part).filter(([name]) => !NEVER_SPREAD.test(name) && !written.has(name.toLowerCase()));
    for (const [name, value] of entries) {
      const key = name.toLowerCase();
      gathered.set(key, key === "class" ? [key, [gathered.get(key)?.[1] ?? null, value]] : [name, value]);
    }
  }
  return [...gathered.values()];
}

export const spreadMarkup = (parts: readonly (WrittenAttribute | ValueMap)[], mask: Mask, base: string): string =>
  gatherAttributes(parts)
    .map(([name, value]) => attributeMarkup(name, attributeText(name, value, mask, base)))
    .join("");

/** What a control shows for a `value`. */
export function controlText(value: Value, mask: Mask): string {
  const text = plainText(value, mask);
  return typeof text === "string" ? text : "";
}
