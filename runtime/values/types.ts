import { Dec, decFromFloat, parseDec, toDec } from "./dec.ts";
import { isList, itemsOf } from "./list.ts";
import { entryOf, isMap, keysOf, mapFrom } from "./map.ts";
import { isInt, isNum, toNumber } from "./numbers.ts";
import {
  type Caller,
  describeKind,
  type Eventually,
  type Fn,
  type Kind,
  kindOf,
  type Value,
  type ValueMap,
} from "./value.ts";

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
  if (value instanceof Dec || isInt(value)) return toDec(value);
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
      if (mismatch) return mismatch.under(`[${index}]`);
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
  /** `size.w`, `parts[2]`; empty for the value itself. */
  path = "";

  constructor(readonly problem: string) {}

  under(step: string): this {
    this.path = this.path === "" || this.path.startsWith("[") ? step + this.path : `${step}.${this.path}`;
    return this;
  }

  get message(): string {
    return `${this.path === "" ? "the value" : `\`${this.path}\``} ${this.problem}`;
  }
}

/**
 * Builds a value as `Box(v)` does, all the way in: defaults filled, undeclared fields dropped, decs converted.
 * With `closed`, an undeclared field is a mismatch instead, and so is a number too long to be sure of as a dec.
 */
export function build(ctx: Caller, type: Type, value: Value, closed = false): Eventually<Value | Mismatch> {
  return new Builder(ctx, closed).run(type, value);
}

const TOO_MANY_DIGITS = "has more digits than a JSON number keeps: send it as text";

/** A float keeps any 15 digits as they were written. */
function mayBeRounded(value: Value): boolean {
  return isNum(value) && !isInt(value) && Number(toNumber(value).toPrecision(15)) !== toNumber(value);
}

/** A default that waits interrupts the walk, which starts over with the defaults made so far. */
class Builder {
  private readonly defaults: Value[] = [];
  private used = 0;

  constructor(
    private readonly ctx: Caller,
    private readonly closed: boolean,
  ) {}

  run(type: Type, value: Value): Eventually<Value | Mismatch> {
    this.used = 0;
    try {
      return this.build(type, value);
    } catch (thrown) {
      if (!(thrown instanceof Promise)) throw thrown;
      return thrown.then((made) => {
        this.defaults.push(made);
        return this.run(type, value);
      });
    }
  }

  private defaultFrom(make: Fn): Value {
    if (this.used === this.defaults.length) {
      const made = make(this.ctx);
      if (made instanceof Promise) throw made;
      this.defaults.push(made);
    }
    return this.defaults[this.used++];
  }

  private build(type: Type, value: Value): Value | Mismatch {
    if (type.kind === "named" && type.definition) return this.build(type.definition, value);
    if (type.kind === "shape" && isMap(value)) return this.record(type.fields, value);
    if (type.kind === "list" && type.item && isList(value)) return this.list(type.item, itemsOf(value));
    if (type.kind === "union") return this.union(type, value);
    if (type.kind === "dec" && this.closed && mayBeRounded(value)) return new Mismatch(TOO_MANY_DIGITS);
    if (type.kind === "dec") return asDec(value) ?? wrongKind(type, value);
    return accepts(type, value) ? value : wrongKind(type, value);
  }

  private union(type: Type & { kind: "union" }, value: Value): Value | Mismatch {
    // `dec | int` leaves an int an int: converting is the last resort.
    if (!isMap(value) && !isList(value) && accepts(type, value)) return value;
    let inner: Mismatch | null = null;
    for (const option of type.options) {
      const built = this.build(option, value);
      if (!(built instanceof Mismatch)) return built;
      if (built.path !== "" || built.problem === TOO_MANY_DIGITS) inner ??= built;
    }
    return inner ?? wrongKind(type, value);
  }

  private list(itemType: Type, items: readonly Value[]): Value | Mismatch {
    const built: Value[] = [];
    for (const item of items) {
      const one = this.build(itemType, item);
      if (one instanceof Mismatch) return one.under(`[${built.length}]`);
      built.push(one);
    }
    return built;
  }

  private record(fields: readonly Field[], map: ValueMap): Value | Mismatch {
    const entries: [string, Value][] = [];
    for (const { name, type, makeDefault } of fields) {
      const given = entryOf(map, name) ?? (makeDefault ? this.defaultFrom(makeDefault) : null);
      if (given === null && !makeDefault) {
        if (isOptional(type)) continue;
        return new Mismatch("is missing").under(name);
      }
      const built = this.build(type, given);
      if (built instanceof Mismatch) return built.under(name);
      entries.push([name, built]);
    }
    const extra = this.closed ? keysOf(map).find((key) => !fields.some(({ name }) => name === key)) : undefined;
    return extra === undefined ? mapFrom(entries) : new Mismatch("is not a known field").under(extra);
  }
}

const wrongKind = (type: Type, value: Value) => new Mismatch(`must be ${typeText(type)}, not ${describeKind(value)}`);
