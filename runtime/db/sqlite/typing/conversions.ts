import type { DecSql } from "./dec-sql.ts";
import { ANY_NUMBER, BOOL, INT, isDec, isPlainNumber, type SqlType, type Typed, UNKNOWN } from "./types.ts";

// Converts values of different types that are compared or combined. It follows PostgreSQL's rules, and leaves SQL with
// no dec as it is.

/** The value as an ordinary SQLite number, for SQL that does not know decs, such as `sqrt` or a `limit`. */
export const plain = (decs: DecSql, value: Typed): string =>
  value.type.kind === "computed" ? `cast(${decs.text(value)} as numeric)` : value.sql;

export const asText = (decs: DecSql, value: Typed): string => (isDec(value.type) ? decs.text(value) : value.sql);

export const asFloat = (decs: DecSql, value: Typed): string =>
  isDec(value.type) ? `cast(${plain(decs, value)} as real)` : value.sql;

/** The value as a key for sorting, grouping or `distinct`. As plain text, the digits "10" would sort before "9". */
export const asKey = (decs: DecSql, value: Typed): Typed =>
  value.type.kind === "digits" ? decs.comparable(value) : value;

const has = (values: readonly Typed[], kind: SqlType["kind"]) => values.some(({ type }) => type.kind === kind);

/** Converts values of which one at least is a dec to a single type. */
function converted(decs: DecSql, values: readonly Typed[]): Typed[] {
  if (has(values, "float")) return values.map((value) => ({ sql: asFloat(decs, value), type: { kind: "float" } }));
  if (has(values, "text")) return values.map((value) => ({ sql: asText(decs, value), type: { kind: "text" } }));
  return values.map((value) => decs.comparable(value));
}

/** The SQL of values that are compared with each other. */
export function compared(decs: DecSql, values: readonly Typed[]): string[] {
  const present = values.filter(({ type }) => type.kind !== "null");
  if (present.length < 2 || !present.some(({ type }) => isDec(type))) return values.map(({ sql }) => sql);
  // Numbers of up to 15 digits compare rightly as they are, which lets `price > ?` use an index.
  const comparesAsItIs = ({ type, asDec, units }: Typed) =>
    type.kind === "stored" ||
    type.kind === "int" ||
    (type.kind === "digits" && type.fitsReal) ||
    type.kind === "string" ||
    (type.kind === "number" && (asDec === undefined || units !== undefined));
  if (!present.every(comparesAsItIs)) return converted(decs, values).map(({ sql }) => sql);
  return values.map((value) => {
    if (value.type.kind === "digits") return `cast(${value.sql} as numeric)`;
    // A cast alone would make 0 of a text that is no number.
    return value.type.kind === "string" ? plain(decs, decs.comparable(value)) : value.sql;
  });
}

/** Gives one type to values of which any may be the result, such as the arms of a `case` or of a `union`. */
export function merged(decs: DecSql, values: readonly Typed[]): { type: SqlType; values: readonly Typed[] } {
  const types = values.map(({ type }) => type).filter(({ kind }) => kind !== "null");
  const [first = { kind: "null" }] = types;
  if (!types.some(isDec)) {
    const all = (...kinds: string[]) => types.every(({ kind }) => kinds.includes(kind));
    const mixed = types.every(isPlainNumber) ? ANY_NUMBER : UNKNOWN;
    if (all(first.kind)) return { type: first.kind === "number" || first.kind === "unknown" ? mixed : first, values };
    // `coalesce(paid, 0)` is how SQLite's users have long written `coalesce(paid, false)`.
    const isFlag = ({ type, sql }: Typed) => type.kind !== "int" || sql === "0" || sql === "1";
    if (all("bool", "int")) return { type: values.every(isFlag) ? BOOL : INT, values };
    return { type: has(values, "float") && all("float", "int", "number") ? { kind: "float" } : mixed, values };
  }
  const isAlike = (type: SqlType) =>
    type.kind === "stored" &&
    first.kind === "stored" &&
    type.scale === first.scale &&
    type.precision === first.precision;
  if (types.every(isAlike)) return { type: first, values };
  // SQLite lets a label stand in for a number, as in `coalesce(price, 'free')`.
  const isLabel = ({ type, sql }: Typed) => type.kind === "string" && /^'(?![-+]?\.?\d[\d.]*'$)/.test(sql);
  if (values.some(isLabel)) {
    return { type: UNKNOWN, values: values.map((value) => ({ sql: asText(decs, value), type: UNKNOWN })) };
  }
  const results = converted(decs, values);
  const [{ type }] = results;
  return { type: type.kind === "stored" ? { ...type, precision: null, scale: null } : type, values: results };
}

/** A value's SQL, for keeping in a column of a type. */
export function assigned(decs: DecSql, value: Typed, column: SqlType): string {
  if (column.kind === "stored") return value.type.kind === "null" ? value.sql : decs.store(value, column);
  if (column.kind === "digits" || column.kind === "text") return asText(decs, value);
  const isRounded = column.kind === "int" && isDec(value.type);
  return plain(decs, isRounded ? decs.rounded("round", value, "0") : value);
}
