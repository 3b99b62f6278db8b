// A form made from a JSON Schema: for a tool's arguments, and for the questions that it asks.

import type { JsonSchema } from "#clients";
import { make } from "../../dom.ts";

interface Field {
  readonly element: HTMLElement;
  /** Undefined leaves the field out. */
  read(): unknown;
}

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const typesOf = (schema: JsonSchema) =>
  (schema.anyOf ?? [schema]).flatMap(({ type }) => (type === undefined || type === "null" ? [] : type));

function labelled(name: string, schema: JsonSchema, control: Control): HTMLElement {
  const facts = [typesOf(schema).join(" or "), control.required ? "" : "optional", schema.description];
  return make(
    "label",
    { class: "field" },
    make("span", {}, schema.title ?? name, " ", make("small", {}, facts.filter(Boolean).join(" · "))),
    control,
  );
}

function choiceField(name: string, { oneOf = [], default: picked }: JsonSchema, required: boolean): Field {
  const radios = oneOf.map((choice) =>
    make("input", { type: "radio", name, required, checked: choice.const === picked }),
  );
  const labels = oneOf.map(({ title }, index) => make("label", { class: "row" }, radios[index], title));
  return { element: make("div", {}, ...labels), read: () => oneOf[radios.findIndex((radio) => radio.checked)]?.const };
}

function boxField(name: string, schema: JsonSchema): Field {
  const box = make("input", { type: "checkbox", checked: schema.default === true });
  const note = make("small", { class: "note" }, schema.description ?? "");
  return { element: make("label", { class: "row" }, box, schema.title ?? name, note), read: () => box.checked };
}

function boxesField(name: string, schema: JsonSchema, values: readonly unknown[], required: boolean): Field {
  const picked = Array.isArray(schema.default) ? schema.default : [];
  const boxes = values.map((value) => make("input", { type: "checkbox", checked: picked.includes(value) }));
  const labels = values.map((value, index) => make("label", { class: "row" }, boxes[index], String(value)));
  const title = schema.title ?? name;
  const heading = make(
    "span",
    { class: "field" },
    make("span", {}, title, " ", make("small", {}, schema.description ?? "")),
  );
  const read = () => {
    const ticked = values.filter((_, index) => boxes[index].checked);
    return ticked.length > 0 || required || picked.length > 0 ? ticked : undefined;
  };
  return { element: make("div", { role: "group", "aria-label": title }, heading, ...labels), read };
}

function listField(name: string, schema: JsonSchema, values: readonly unknown[], required: boolean): Field {
  const options = ["", ...values].map((value) => make("option", { selected: value === schema.default }, String(value)));
  const select = make("select", { class: "input", required }, ...options);
  return { element: labelled(name, schema, select), read: () => values[select.selectedIndex - 1] };
}

/** Empty if there is none. An answer that does not fit ends the whole call, so it is caught here. */
function numberProblem(type: string, value: unknown): string {
  if (value === undefined || (type !== "integer" && type !== "number")) return "";
  if (typeof value !== "number") return "Write a number.";
  if (type === "number" || Number.isSafeInteger(value)) return "";
  return Number.isInteger(value) ? "This form holds whole numbers only up to 2^53." : "Write a whole number.";
}

function typedField(name: string, schema: JsonSchema, required: boolean): Field {
  const type = typesOf(schema).join();
  const attributes = {
    class: "input",
    required,
    placeholder: schema.default === undefined ? null : JSON.stringify(schema.default),
  };
  const control = /^(string|integer|number)$/.test(type)
    ? make("input", { ...attributes, autocomplete: "off", type: schema.format === "date" && "date" })
    : make("textarea", { ...attributes, placeholder: attributes.placeholder ?? "JSON" });
  const parse = () =>
    control.value === "" ? undefined : type === "string" ? control.value : JSON.parse(control.value);
  control.addEventListener("input", () => {
    try {
      control.setCustomValidity(numberProblem(type, parse()));
    } catch {
      control.setCustomValidity(control.matches("input") ? "Write a number." : 'Write JSON, such as ["a", "b"].');
    }
  });
  return { element: labelled(name, schema, control), read: parse };
}

function fieldFor(name: string, schema: JsonSchema, required: boolean): Field {
  if (schema.oneOf) return choiceField(name, schema, required);
  if (schema.enum) return listField(name, schema, schema.enum, required);
  if (schema.items?.enum) return boxesField(name, schema, schema.items.enum, required);
  if (typesOf(schema).join() !== "boolean") return typedField(name, schema, required);
  return required || schema.default !== undefined
    ? boxField(name, schema)
    : listField(name, schema, [true, false], false);
}

/** The form's rows, and a function that reads what is filled in. */
export function schemaFields({ properties = {}, required = [] }: JsonSchema) {
  const fields = Object.entries(properties).map(([name, schema]) => ({
    name,
    ...fieldFor(name, schema, required.includes(name)),
  }));
  const entries = () => fields.map(({ name, read }) => [name, read()] as const);
  return {
    rows: fields.map((field) => field.element),
    read: () => Object.fromEntries(entries().filter(([, value]) => value !== undefined)),
  };
}
