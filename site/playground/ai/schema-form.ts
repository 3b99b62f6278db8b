// A form made from a JSON Schema: for a tool's arguments, and for the questions that it asks.

import { make } from "../../dom.ts";

export interface Schema {
  readonly type?: string;
  readonly anyOf?: readonly Schema[];
  readonly title?: string;
  readonly description?: string;
  readonly default?: unknown;
  readonly enum?: readonly unknown[];
  readonly oneOf?: readonly { readonly const: string; readonly title: string }[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly required?: readonly string[];
}

interface Field {
  readonly element: HTMLElement;
  /** Undefined leaves the field out. */
  read(): unknown;
}

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const typesOf = (schema: Schema) =>
  (schema.anyOf ?? [schema]).flatMap(({ type }) => (type === undefined || type === "null" ? [] : type));

function labelled(name: string, schema: Schema, control: Control): HTMLElement {
  const facts = [typesOf(schema).join(" or "), control.required ? "" : "optional", schema.description];
  return make(
    "label",
    { class: "field" },
    make("span", {}, name, " ", make("small", {}, facts.filter(Boolean).join(" · "))),
    control,
  );
}

function choiceField(name: string, { oneOf = [], default: picked }: Schema, required: boolean): Field {
  const radios = oneOf.map((choice) =>
    make("input", { type: "radio", name, required, checked: choice.const === picked }),
  );
  const labels = oneOf.map(({ title }, index) => make("label", { class: "row" }, radios[index], title));
  return { element: make("div", {}, ...labels), read: () => oneOf[radios.findIndex((radio) => radio.checked)]?.const };
}

function boxField(name: string, schema: Schema): Field {
  const box = make("input", { type: "checkbox", checked: schema.default === true });
  const note = make("small", { class: "note" }, schema.description ?? "");
  return { element: make("label", { class: "row" }, box, schema.title ?? name, note), read: () => box.checked };
}

function listField(name: string, schema: Schema, values: readonly unknown[], required: boolean): Field {
  const options = ["", ...values].map((value) => make("option", {}, String(value)));
  const select = make("select", { class: "input", required }, ...options);
  return { element: labelled(name, schema, select), read: () => values[select.selectedIndex - 1] };
}

function typedField(name: string, schema: Schema, required: boolean): Field {
  const type = typesOf(schema).join();
  const attributes = {
    class: "input",
    required,
    placeholder: schema.default === undefined ? null : JSON.stringify(schema.default),
  };
  const control = /^(string|integer|number)$/.test(type)
    ? make("input", { ...attributes, autocomplete: "off" })
    : make("textarea", { ...attributes, placeholder: attributes.placeholder ?? "JSON" });
  const parse = () =>
    control.value === "" ? undefined : type === "string" ? control.value : JSON.parse(control.value);
  control.addEventListener("input", () => {
    try {
      const isRounded = type === "integer" && Math.abs(parse()) > Number.MAX_SAFE_INTEGER;
      control.setCustomValidity(isRounded ? "This form holds whole numbers only up to 2^53." : "");
      parse();
    } catch {
      control.setCustomValidity(control.matches("input") ? "Write a number." : 'Write JSON, such as ["a", "b"].');
    }
  });
  return { element: labelled(name, schema, control), read: parse };
}

function fieldFor(name: string, schema: Schema, required: boolean): Field {
  if (schema.oneOf) return choiceField(name, schema, required);
  if (schema.enum) return listField(name, schema, schema.enum, required);
  if (typesOf(schema).join() !== "boolean") return typedField(name, schema, required);
  return required || schema.default !== undefined
    ? boxField(name, schema)
    : listField(name, schema, [true, false], false);
}

/** The form's rows, and a function that reads what is filled in. */
export function schemaFields({ properties = {}, required = [] }: Schema) {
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
