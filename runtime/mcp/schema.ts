import type { Constraint } from "../values/constraints.ts";
import { mapFrom } from "../values/map.ts";
import { textOf } from "../values/print.ts";
import { type Field, isOptional, type NamedType, type Type } from "../values/types.ts";
import type { Fields, Value } from "../values/value.ts";

// Types as JSON Schema 2020-12. Several clients reject `$ref`, so it is the last resort. Gemini rejects a list as
// `type`, so a union is an `anyOf`, and never at the root, where other models reject that.

type Schema = Fields;
type Direction = "input" | "output";

const PLAIN: Partial<Record<Type["kind"], Schema>> = {
  null: { type: "null" },
  bool: { type: "boolean" },
  int: { type: "integer" },
  float: { type: "number" },
  num: { type: "number" },
  str: { type: "string" },
  html: { type: "string" },
  date: { type: "string", format: "date" },
  dec: { type: "string", pattern: "^-?[0-9]+(\\.[0-9]+)?$" },
  bytes: { type: "string", contentEncoding: "base64" },
  map: { type: "object" },
};

export const inputSchema = (parameters: readonly Field[]): Schema =>
  new SchemaWriter("input").root({ kind: "shape", fields: parameters });

export const outputSchema = (result: Type): Schema =>
  new SchemaWriter("output").root(isObjectType(result) ? result : wrapped(result));

/** Whether a result of this type stands as it is. Any other is sent as `{ "result": ... }`. */
export function isObjectType(type: Type): boolean {
  const [only, ...others] = alternatives(type);
  const kind = only && others.length === 0 ? resolved(only).kind : null;
  return kind === "shape" || kind === "map";
}

export const plainField = (name: string, type: Type): Field => ({ name, type, description: null, hasDefault: false });

const wrapped = (type: Type): Type => ({ kind: "shape", fields: [plainField("result", type)] });

/** Whether whoever sends a record or calls a function must give this field. */
export const isRequired = ({ type, hasDefault }: Field): boolean => !hasDefault && !isOptional(type);

/** None for a type that is no record. */
export function fieldsOf(type: Type | undefined): readonly Field[] {
  const record = type && resolved(type);
  return record?.kind === "shape" ? record.fields : [];
}

export const resolved = (type: Type): Type =>
  type.kind === "named" && type.definition ? resolved(type.definition) : type;

/** The options of a union, through the names of other unions. */
export function alternatives(type: Type, seen = new Set<Type>()): Type[] {
  if (seen.has(type)) return [];
  seen.add(type);
  if (type.kind === "union") return type.options.flatMap((option) => alternatives(option, seen));
  if (type.kind !== "named" || type.definition === null) return [type];
  const { kind } = type.definition;
  return kind === "shape" || kind === "list" ? [type] : alternatives(type.definition, seen);
}

/** The texts of a union such as `"small" | "large"`. */
export const literalsOf = (type: Type): string[] => [
  ...new Set(alternatives(type).flatMap((option) => (option.kind === "literal" ? [option.text] : []))),
];

function innerTypes(type: Type): readonly Type[] {
  if (type.kind === "union") return type.options;
  if (type.kind === "shape") return type.fields.map((field) => field.type);
  const inner = type.kind === "list" ? type.item : type.kind === "named" ? type.definition : null;
  return inner ? [inner] : [];
}

function holdsItself(type: NamedType): boolean {
  const reached = new Set(innerTypes(type));
  for (const inner of reached) for (const next of innerTypes(inner)) reached.add(next);
  return reached.has(type);
}

const described = (schema: Schema, description: string | null): Schema =>
  description === null ? schema : { ...schema, description };

/** JSON Schema has no keyword for the bounds of a dec or a date, which are texts to it, so those go in the description. */
function withLimits(schema: Schema, { not_blank, min_length, max_length, min, max }: Constraint): Schema {
  const [least, most] = schema.type === "array" ? ["minItems", "maxItems"] : ["minLength", "maxLength"];
  const keywords: [string, Value | undefined][] = [
    [least, min_length ?? (not_blank ? 1 : undefined)],
    [most, max_length],
  ];
  if (schema.type === "integer" || schema.type === "number") {
    const asNumber = (bound?: Value) => (bound === undefined ? bound : Number(textOf(bound)));
    keywords.push(["minimum", asNumber(min)], ["maximum", asNumber(max)]);
  } else if (min !== undefined || max !== undefined) {
    const bounds = [min !== undefined && `At least ${textOf(min)}.`, max !== undefined && `At most ${textOf(max)}.`];
    keywords.push(["description", [schema.description, ...bounds].filter(Boolean).join(" ")]);
  }
  return { ...schema, ...Object.fromEntries(keywords.filter(([, value]) => value !== undefined)) } as Schema;
}

export class SchemaWriter {
  /** The types that hold themselves, and so cannot be written in place. */
  readonly definitions = new Map<string, Schema>();

  constructor(
    private readonly direction: Direction,
    private readonly addressOf = (name: string) => `#/$defs/${encodeURIComponent(name)}`,
  ) {}

  root(type: Type): Schema {
    const schema = this.inPlace(resolved(alternatives(type)[0]));
    return this.definitions.size === 0 ? schema : { ...schema, $defs: mapFrom(this.definitions) };
  }

  of(type: Type): Schema {
    if (type.kind !== "named") return this.inPlace(type);
    if (type.definition === null) return { not: {} };
    if (!holdsItself(type)) return described(this.of(type.definition), type.description);
    if (!this.definitions.has(type.name)) {
      this.definitions.set(type.name, {});
      this.definitions.set(type.name, described(this.of(type.definition), type.description));
    }
    return { $ref: this.addressOf(type.name) };
  }

  private inPlace(type: Type): Schema {
    switch (type.kind) {
      case "literal":
        return { type: "string", enum: [type.text] };
      case "list":
        // Some model APIs refuse an array with no `items`.
        return { type: "array", items: type.item ? this.of(type.item) : {} };
      case "shape":
        return this.record(type.fields, type.isOpen);
      case "union":
        return this.union(alternatives(type));
      default:
        return PLAIN[type.kind] ?? {};
    }
  }

  private record(fields: readonly Field[], isOpen = false): Schema {
    const required = fields.filter((field) => this.isRequired(field)).map((field) => field.name);
    return {
      type: "object",
      properties: mapFrom(fields.map((field) => [field.name, this.property(field)])),
      ...(required.length > 0 && { required }),
      ...(!isOpen && { additionalProperties: false }),
    };
  }

  /** A result's defaults have been filled in. */
  isRequired(field: Field): boolean {
    return this.direction === "input" ? isRequired(field) : !isOptional(field.type);
  }

  property({ type, description, literalDefault = null, limits }: Field): Schema {
    if (this.direction === "output") return described(this.of(type), description);
    // A client says "none" by leaving the field out, which spares the schema a union.
    const given = alternatives(type).filter(({ kind }) => kind !== "null");
    const schema = described(isOptional(type) && given.length > 0 ? this.union(given) : this.of(type), description);
    const limited = limits ? withLimits(schema, limits) : schema;
    return literalDefault === null ? limited : { ...limited, default: literalDefault };
  }

  private union(options: readonly Type[]): Schema {
    // An error is never sent as a value, and JSON carries no functions.
    const sent = options.filter(({ kind }) => kind !== "error" && kind !== "fn" && kind !== "response");
    if (sent.length === 0 || sent.some(({ kind }) => kind === "any")) return {};
    const texts = literalsOf({ kind: "union", options: sent });
    const schemas = sent.filter(({ kind }) => kind !== "literal").map((option) => this.of(option));
    if (texts.length > 0) schemas.unshift({ type: "string", enum: texts });
    return schemas.length === 1 ? schemas[0] : { anyOf: schemas };
  }
}
