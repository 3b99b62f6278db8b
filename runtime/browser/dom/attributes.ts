import {
  type AttributeText,
  attributeText,
  classText,
  enumeratedText,
  gatherAttributes,
  plainText,
  styleText,
  urlText,
} from "../../values/attributes.ts";
import type { Value } from "../../values/value.ts";
import { page } from "../transport.ts";
import type { AttributePart } from "./attribute-part.ts";

export function setAttribute(element: Element, name: string, text: AttributeText): void {
  const value = text === true ? "" : text;
  // Setting `src` again, even to the same text, would load it again.
  if (value === element.getAttribute(name)) return;
  if (value === null) element.removeAttribute(name);
  else if (name === "xlink:href") element.setAttributeNS("http://www.w3.org/1999/xlink", name, value);
  // A content security policy may block the `style` attribute, but never `cssText`.
  else if (name === "style") (element as HTMLElement).style.cssText = value;
  else element.setAttribute(name, value);
}

export const bindAttribute = ({ element, name }: AttributePart, value: Value): void =>
  setAttribute(element, name, plainText(value, null));

export const bindEnumerated = ({ element, name }: AttributePart, value: Value): void =>
  setAttribute(element, name, enumeratedText(value, null));

export const bindUrl = ({ element, name }: AttributePart, value: Value): void =>
  setAttribute(element, name, urlText(value, null, page.base));

export const classWords = (text: string): string[] => text.match(/[^\t\n\f\r ]+/g) ?? [];

/** Replaces the classes in `before`, and keeps any that a script added. Gives the next call's `before`. */
function changeClass(element: Element, before: string, value: Value): string {
  const text = (classText(value, null) ?? "") as string;
  if (text === before) return text;
  if ((element.getAttribute("class") ?? "") === before) setAttribute(element, "class", text || null);
  else {
    const names = classWords(text);
    element.classList.remove(...classWords(before).filter((name) => !names.includes(name)));
    element.classList.add(...names);
  }
  return text;
}

export function bindClass(part: AttributePart, value: Value): void {
  part.memory = changeClass(part.element, (part.memory ?? "") as string, value);
}

/** Replaces the properties in `before`, and keeps any that a script set. Gives the next call's `before`. */
function changeStyle({ style }: HTMLElement, before: string, value: Value): string {
  const written = styleText(value, null);
  const text = typeof written === "string" ? written : "";
  if (text === before) return text;
  const outgoing = document.createElement("p").style;
  outgoing.cssText = before;
  for (const property of outgoing) style.removeProperty(property);
  style.cssText += `;${text}`;
  return text;
}

export function bindStyle(part: AttributePart, value: Value): void {
  part.memory = changeStyle(part.element, (part.memory ?? "") as string, value);
}

/**
 * Sets the attributes of an element that has a spread. An entry with no value names an attribute that another part
 * sets.
 */
export function bindSpread(part: AttributePart, written: Parameters<typeof gatherAttributes>[0] | null): void {
  const { element } = part;
  const before = (part.memory ?? new Map()) as Map<string, string>;
  const now = new Map<string, string>();
  const given = new Map(gatherAttributes(written ?? []).filter(([, value]) => value !== undefined));
  for (const name of new Set([...before.keys(), ...given.keys()])) {
    const value = given.get(name) ?? null;
    const change = name === "class" ? changeClass : name === "style" ? changeStyle : undefined;
    const text = change ? change(element, before.get(name) ?? "", value) : attributeText(name, value, null, page.base);
    if (!change) setAttribute(element, name, text);
    const hasChanged = before.get(name) !== `${text}` && !part.resuming;
    if (hasChanged && name in element && name === "value") Object.assign(element, { value: text ?? "" });
    if (hasChanged && name in element && name === "checked") Object.assign(element, { checked: text !== null });
    if (text !== null) now.set(name, `${text}`);
  }
  part.memory = now;
}
