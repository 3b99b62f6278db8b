// Recognises the attributes that hold a form control's state, such as `value` and `checked`, and when they bind both
// ways.

import type { Attribute, Element } from "../../syntax/ast.ts";

/** Inputs whose `value` is a label that the visitor cannot change. */
const FIXED_VALUE = /^(checkbox|radio|hidden|button|submit|reset|image|file)$/;

const CHANGE_EVENTS: Record<string, readonly string[]> = {
  value: ["input", "change"],
  checked: ["input", "change", "click"],
  indeterminate: ["input", "change", "click"],
  open: ["toggle", "close"],
};

const writtenAttributes = (element: Element) => element.attributes.filter((one) => one.kind === "attribute");

const attributeNamed = (element: Element, name: string) =>
  writtenAttributes(element).find((one) => one.name.toLowerCase() === name);

/** The `type` of an input, or null if it is computed. */
function inputType(element: Element): string | null {
  const type = attributeNamed(element, "type")?.value;
  return !type ? "text" : type.kind === "string" ? type.value.toLowerCase() : null;
}

/** The DOM event that the attribute handles, if it is a handler. A custom event keeps its capitals; `onClick` loses them. */
export function eventOf({ name, form }: Attribute): string | null {
  const event = form === "hole" ? /^(?:on|@)(.+)/i.exec(name)?.[1] : undefined;
  return event === undefined ? null : /^[A-Z]/.test(event) ? event.toLowerCase() : event;
}

export const boundName = ({ name }: Attribute): string | null => (name.startsWith("bind:") ? name.slice(5) : null);

export function isControlAttribute(element: Element, name: string): boolean {
  const tag = element.tag.toLowerCase();
  if (name === "open") return tag === "details" || tag === "dialog";
  if (name === "checked" || name === "indeterminate") return tag === "input";
  if (name !== "value") return false;
  return tag === "select" || tag === "textarea" || (tag === "input" && !FIXED_VALUE.test(inputType(element) ?? ""));
}

/** Whether `value={name}`, where `name` is a state, binds both ways even without `bind:`. */
export function writesBack(element: Element, name: string): boolean {
  const attributes = writtenAttributes(element);
  const type = inputType(element);
  return (
    attributes.length === element.attributes.length &&
    type !== null &&
    (name === "value" || name === "open" || type === "checkbox") &&
    !attributeNamed(element, "readonly") &&
    !(element.tag.toLowerCase() === "select" && attributeNamed(element, "multiple")) &&
    !attributes.some((one) => CHANGE_EVENTS[name].includes(eventOf(one) ?? ""))
  );
}

/** A select's or textarea's value, which HTML has no attribute for. */
export const contentValue = (element: Element): Attribute | undefined =>
  /^(select|textarea)$/i.test(element.tag)
    ? (attributeNamed(element, "value") ?? attributeNamed(element, "bind:value"))
    : undefined;
