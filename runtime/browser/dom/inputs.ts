import { controlText, plainText } from "../../values/attributes.ts";
import { type ScalarKind, textToScalar } from "../../values/conversions.ts";
import { Dec } from "../../values/dec.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { isFloat, isInt } from "../../values/numbers.ts";
import { textOf } from "../../values/print.ts";
import type { Value } from "../../values/value.ts";
import { runHandler } from "../handlers.ts";
import type { Typed } from "../loader.ts";
import { Run } from "../run.ts";
import { afterUpdate, type Cell } from "../signals.ts";
import type { AttributePart } from "./attribute-part.ts";
import { setAttribute } from "./attributes.ts";
import type { Controlled } from "./events.ts";

type Control = HTMLInputElement & Controlled;

const numericKind = (value: Value): ScalarKind | undefined =>
  isInt(value) ? "num" : isFloat(value) ? "float" : value instanceof Dec ? "dec" : undefined;

const valueText = (value: Value) => controlText(value, null);

function showValue(control: Control, value: Value): void {
  const text = valueText(value);
  if (control instanceof HTMLSelectElement) {
    const texts = isList(value) ? itemsOf(value).map(valueText) : [text];
    const options = [...control.options];
    if (control.multiple) for (const option of options) option.selected = texts.includes(option.value);
    // With no match the server's page shows the first option, and so must this one.
    else control.selectedIndex = Math.max(0, options.map((option) => option.value).indexOf(text));
    return;
  }
  const typed = control.value.trim();
  // Past 15 digits, numbers that differ may be the same JavaScript number.
  const isSameNumber = numericKind(value) && typed !== "" && text.length < 16 && Number(typed) === Number(text);
  const isBlank = value === null && typed === "";
  if (control.value !== text && !isSameNumber && !isBlank && control.type !== "file") control.value = text;
}

function showFlag(control: Control, name: string, value: Value): void {
  const isOn = plainText(value, null) !== null;
  // A modal dialog stays modal unless it is closed by its method.
  if (control instanceof HTMLDialogElement && !isOn) control.close();
  else Object.assign(control, { [name]: isOn });
}

const show = (control: Control, name: string, value: Value) =>
  name === "value" ? showValue(control, value) : showFlag(control, name, value);

/**
 * Binds `value`, `checked`, `indeterminate` or `open`. A control shows the DOM property; the attribute is only its
 * default.
 */
export function bindProperty(part: AttributePart<Control>, value: Value): void {
  const { element, name } = part;
  const isFirst = part.memory === undefined;
  part.memory = value;
  if (isFirst && name !== "open" && name !== "indeterminate") {
    // Set the default too, since a form's reset goes back to it. This does not overwrite what the visitor has typed.
    if (element instanceof HTMLInputElement) setAttribute(element, name, plainText(value, null));
    if (element instanceof HTMLTextAreaElement) element.defaultValue = valueText(value);
  }
  if (isFirst && element instanceof HTMLSelectElement) {
    const options = new MutationObserver(() => showValue(element, part.memory as Value));
    options.observe(element, { childList: true, subtree: true, attributeFilter: ["value"] });
    part.cleanup = () => options.disconnect();
  }
  if (!part.resuming || name === "indeterminate") show(element, name, value);
}

/**
 * Binds a `value` or `checked` that does not write to a state. An edit is undone unless a handler makes the same
 * change.
 */
export function bindOneWay(part: AttributePart<Control>, value: Value): void {
  const { element } = part;
  const reset = () => part.flags && show(element, part.name, part.memory as Value);
  if (part.memory === undefined) {
    element.restore = (event) => {
      if (!event) return reset();
      // After any other event, such as a key, the visitor is still in the middle of an edit.
      if (!/^(input|change|click|blur|focusout)$/.test(event.type)) return;
      const group = element.type === "radio" ? document.getElementsByName(element.name) : [element];
      const resetAll = () => {
        for (const member of group) (member as Control).restore?.();
      };
      // Ticking a box is a click, an input and a change, and each of their handlers must see the tick.
      if (part.name === "checked" || element instanceof HTMLSelectElement) setTimeout(resetAll);
      else if (event.type !== "click") afterUpdate(resetAll);
    };
  }
  bindProperty(part, value);
}

/** A state, or a stand-in for a plain variable. */
type Target = Pick<Cell, "value" | "assign">;

export const boundVariable = (read: () => Value, write: (value: Value) => void): Target => ({
  get value() {
    return read();
  },
  assign: (_run, value) => write(value),
});

function typedValue(control: Control, kind: ScalarKind | undefined): Value {
  if (control instanceof HTMLSelectElement && control.multiple) {
    return [...control.selectedOptions].map((option) => option.value);
  }
  const text = control.value;
  if (control.type === "number" || control.type === "range") return textToScalar(text, kind ?? "num");
  if (!kind) return text;
  if (text.trim() === "") return null;
  const number = textToScalar(text, kind);
  return number !== null && (textOf(number) === text || textOf(number) === `${text}.0`) ? number : text;
}

export function bindWriteBack(part: AttributePart<Control>, target: Target): void {
  const { element, name } = part;
  const isFirst = part.memory === undefined;
  part.memory = target;
  if (!isFirst) return;
  // Remember whether the variable is an int, a float or a dec, even while the box is empty or holds a half-typed "4.".
  let kind = numericKind(target.value);
  let written: Value | undefined;
  const write = () => {
    const variable = part.memory as Target;
    if (variable.value !== written && variable.value !== null) kind = numericKind(variable.value);
    const value = name === "value" ? typedValue(element, kind) : (element[name as never] as boolean);
    const run = new Run(part.component);
    written = value;
    if (part.flags) runHandler(run, (() => variable.assign(run, value)) as never);
  };
  const event =
    name === "value" ? "input" : name !== "open" ? "change" : element.matches("dialog") ? "close" : "toggle";
  element.addEventListener(event, write);
  // Going back to a page, or autofill, fills a control without any event.
  if (part.resuming && !(element as Typed).hasEarlyInput && wasFilled(element, name)) afterUpdate(write);
}

function wasFilled(control: Control, name: string): boolean {
  if (name === "checked") return control.checked !== control.defaultChecked;
  if (name !== "value" || control instanceof HTMLSelectElement) return false;
  // A control may adjust its default, as a range rounds it. So compare with a fresh copy, and not with the attribute.
  const untouched = document.createElement("template");
  untouched.innerHTML = control.outerHTML;
  return control.value !== (untouched.content.firstChild as Control).value;
}
