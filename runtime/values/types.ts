import type { Constraint } from "./constraints.ts";
import { type Dec, decFromFloat, isExact, parseDec, toDec } from "./dec.ts";
import { isList, itemsOf } from "./list.ts";
import { entryOf, isMap } from "./map.ts";
import { isNum, toNumber } from "./numbers.ts";
import { describeKind, type Fn, type Kind, kindOf, type Value } from "./value.ts";

/** A written type, as emitted data. `T?` is a union with null. */
export type Type =
  | { readonly kind: Exclude<Kind, "list"> | "any" | "num" | "date" }
  | { readonly kind: "list"; readonly item: Type | null }
  | { readonly kind: "literal"; readonly text: string }
  | { readonly kind: "union"; readonly options: readonly Type[] }
  /** `isOpen` is for a schema that is not to rule out further fields, as a migration may add to `select *`. */
  | { readonly kind: "shape"; readonly fields: readonly Field[]; readonly isOpen?: boolean }
  | NamedType;

/** One object for each declared type, so a record that holds itself is a cycle. */
export interface NamedType {
  readonly kind: "named";
  readonly name: string;
  readonly description: string | null;
  /** Null for a name that the program does not declare. */
  definition: Type | null;
}

/** A record's field, or a function's parameter (an untyped one is `any`). */
export interface Field {
  readonly name: string;
  readonly type: Type;
  readonly description: string | null;
  readonly hasDefault: boolean;
  /** The default, when it is written as a literal. */
  readonly literalDefault?: Value;
  /** Records only: a function runs its own defaults. */
  readonly makeDefault?: Fn;
  /** Records only: each `where`, or the function that gives it if it is not written in literals. */
  readonly constraints?: readonly (Constraint | Fn)[];
  /** The limits among them that are written in literals, for a schema. */
  readonly limits?: Constraint;
}

export function typeText(type: Type): string {
  switch (type.kind) {
    case "list":
      return type.item ? `list<${typeText(type.item)}>` : "list";
    case "literal":
      return JSON.stringify(type.text);
    case "union":
      return type.options.map(typeText).join(" | ");
    case "shape":
      return `{ ${type.fields.map((field) => `${field.name}: ${typeText(field.type)}`).join(", ")} }`;
    case "named":
      return type.name;
    default:
      return type.kind;
  }
}

/** The types that a value may be of, with names and unions opened. */
export function optionsOf(type: Type, opened: readonly Type[] = []): Type[] {
  if (opened.includes(type)) return [];
  if (type.kind === "named") return type.definition ? optionsOf(type.definition, [...opened, type]) : [];
  return type.kind === "union" ? type.options.flatMap((option) => optionsOf(option, opened)) : [type];
}

/** A type's name, used as a value, is the function that builds it, and carries the type. */
export const declaredTypeOf = (builder: Fn & { readonly type?: NamedType }): NamedType | undefined => builder.type;

export const isLeapYear = (year: number): boolean => year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);

export const daysInMonth = (year: number, month: number): number =>
  month === 2 ? (isLeapYear(year) ? 29 : 28) : [4, 6, 9, 11].includes(month) ? 30 : 31;

/** `YYYY-MM-DD`, naming a real day. */
export function isDate(value: Value): value is string {
  if (typeof value !== "string" || !/^\d{4}-\d\d-\d\d$/.test(value)) return false;
  const [year, month, day] = value.split("-").map(Number);
  return year >= 1 && month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
}

/** What the `dec` pattern yields: an int, a float or numeric text converts. Null for all else. */
export function asDec(value: Value): Dec | null {
  if (isExact(value)) return toDec(value);
  if (typeof value === "string") return parseDec(value.trim());
  return isNum(value) ? decFromFloat(toNumber(value)) : null;
}

/** Whether a field of this type may be left out. */
export const isOptional = (type: Type): boolean =>
  type.kind === "null" ||
  (type.kind === "union" && type.options.some(isOptional)) ||
  (type.kind === "named" && type.definition !== null && isOptional(type.definition));

export const accepts = (type: Type, value: Value): boolean => whyNot(type, value) === null;

/** Tests all the way in, and converts nothing. Null if the value fits. */
export function whyNot(type: Type, value: Value): Mismatch | null {
  if (type.kind === "named" && type.definition) return whyNot(type.definition, value);
  if (type.kind === "list" && type.item && isList(value)) {
    for (const [index, item] of itemsOf(value).entries()) {
      const mismatch = whyNot(type.item, item);
      if (mismatch) return mismatch.under(index);
    }
    return null;
  }
  if (type.kind !== "shape" || !isMap(value)) return hasKind(type, value) ? null : wrongKind(type, value);
  for (const field of type.fields) {
    const entry = entryOf(value, field.name);
    if (entry === undefined && isOptional(field.type)) continue;
    const mismatch = entry === undefined ? new Mismatch("is missing") : whyNot(field.type, entry);
    if (mismatch) return mismatch.under(field.name);
  }
  return null;
}

function hasKind(type: Type, value: Value): boolean {
  switch (type.kind) {
    case "any":
      return true;
    case "num":
    case "float":
      return isNum(value);
    case "date":
      return isDate(value);
    case "literal":
      return value === type.text;
    case "union":
      return type.options.some((option) => accepts(option, value));
    default:
      return kindOf(value) === type.kind;
  }
}

/** Why a value could not be built. */
export class Mismatch {
  /** The fields and positions that lead to what is wrong; none for the value itself. */
  readonly steps: (string | number)[] = [];
  /** What else is wrong, if that was asked for. */
  readonly others: Mismatch[] = [];

  constructor(
    public problem: string,
    /** The program wrote the problem, as a sentence of its own. */
    public isOwnMessage = false,
  ) {}

  under(step: string | number): this {
    for (const mismatch of [this, ...this.others]) mismatch.steps.unshift(step);
    return this;
  }

  say(ownMessage: string): void {
    this.problem = ownMessage;
    this.isOwnMessage = true;
  }

  /** `size.w`, `parts[2]`. */
  get path(): string {
    return this.steps
      .map((step, at) => (typeof step === "number" ? `[${step}]` : at === 0 ? step : `.${step}`))
      .join("");
  }

  get message(): string {
    return `${this.steps.length === 0 ? "the value" : `\`${this.path}\``}${this.isOwnMessage ? ":" : ""} ${this.problem}`;
  }
}

export const wrongKind = (type: Type, value: Value): Mismatch =>
  new Mismatch(`must be ${typeText(type)}, not ${describeKind(value)}`);
