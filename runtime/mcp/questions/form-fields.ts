// The record type of `ask_for` as a form. MCP's forms are flat: each field is one text, number, box or set of choices.

import { mapFrom } from "../../values/map.ts";
import { isNum, toNumber } from "../../values/numbers.ts";
import { accepts, asDec, type Field, type Type, typeText } from "../../values/types.ts";
import type { Value, ValueMap } from "../../values/value.ts";
import { coerced } from "../coercion.ts";
import { jsonOf, member } from "../json-rpc.ts";
import { inWords } from "../primitives/primitive.ts";
import { alternatives, fieldsOf, isRequired, literalsOf, resolved } from "../schema.ts";

const INPUTS: Partial<Record<Type["kind"], object>> = {
  str: { type: "string" },
  date: { type: "string", format: "date" },
  dec: { type: "string" },
  int: { type: "integer" },
  float: { type: "number" },
  num: { type: "number" },
  bool: { type: "boolean" },
};

const SECRET_NAME =
  /(^|_)(password|passwd|passphrase|passcode|secret|token|pin|cvv|cvc|(api|private|secret|access)_?key|(credit_)?card_?number|credit_card)(_(again|repeat|confirm(ation)?))?$/;

/** MCP forbids asking for these in a form, since the client and its model see the answer. */
const namesSecret = (name: string): boolean =>
  SECRET_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase());

/** Whether the record cannot be made from its defaults alone. */
export const needsAnswer = (type: Type): boolean => fieldsOf(type).some(isRequired);

const withoutNull = (type: Type) =>
  alternatives(type)
    .map(resolved)
    .filter(({ kind }) => kind !== "null");

function choiceInput(type: Type): object | null {
  const options = withoutNull(type);
  const isChoice = options.length > 0 && options.every(({ kind }) => kind === "literal");
  return isChoice ? { type: "string", enum: literalsOf(type) } : null;
}

/** Null for a type that no input can hold. */
function inputFor(type: Type): object | null {
  const [only, ...others] = withoutNull(type);
  if (only === undefined || only.kind === "literal" || others.length > 0) return choiceInput(type);
  if (only.kind !== "list") return INPUTS[only.kind] ?? null;
  const items = only.item && choiceInput(only.item);
  return items && { type: "array", items };
}

/** Why the type cannot be a form; null if it can. */
export function formProblem(type: Type): string | null {
  if (fieldsOf(type).length === 0) return `\`${typeText(type)}\` is not a record with fields`;
  for (const { name, type: fieldType } of fieldsOf(type)) {
    if (namesSecret(name)) return `a form may not ask for a secret such as \`${name}\``;
    if (inputFor(fieldType) === null) return `a form has no input for \`${name}: ${typeText(fieldType)}\``;
  }
  return null;
}

function property({ name, type, description, literalDefault = null }: Field, isRich: boolean): object {
  const input = inputFor(type) as { type: string; items?: { enum: string[] } };
  const title = inWords(name);
  // Revision 2025-06-18 has no input for several choices, so the person types them.
  if (input.items && !isRich)
    return { type: "string", title, description: `Any of ${input.items.enum.join(", ")}, with commas between` };
  const showsDefault = literalDefault !== null && (isRich || input.type === "boolean");
  const isDecText = input.type === "string" && isNum(literalDefault);
  const shown = isDecText ? `${toNumber(literalDefault)}` : JSON.parse(jsonOf(literalDefault));
  return { ...input, title, description: description ?? undefined, default: showsDefault ? shown : undefined };
}

export function formSchema(type: Type, isRich: boolean): object {
  const fields = fieldsOf(type);
  return {
    type: "object",
    properties: Object.fromEntries(fields.map((field) => [field.name, property(field, isRich)])),
    required: fields.filter(isRequired).map(({ name }) => name),
  };
}

function fieldValue(type: Type, sent: Value): Value {
  const kinds = withoutNull(type).map(({ kind }) => kind);
  if (kinds.includes("dec")) return asDec(sent) ?? sent;
  const value = coerced(type, sent);
  return kinds.includes("list") && typeof value === "string" ? value.split(",").map((item) => item.trim()) : value;
}

/** The fields that the person filled in, or what is wrong with them. Fields that were not asked for are dropped. */
export function readForm(type: Type, content: Value): ValueMap | string {
  const entries: [string, Value][] = [];
  for (const field of fieldsOf(type)) {
    const sent = member(content, field.name);
    if ((sent === null || sent === "") && !isRequired(field)) continue;
    if (sent === null) return `\`${field.name}\` is missing`;
    const value = fieldValue(field.type, sent);
    if (!accepts(field.type, value)) return `\`${field.name}\` must be ${typeText(field.type)}`;
    entries.push([field.name, value]);
  }
  return mapFrom(entries);
}
