/** A `decimal(p,s)`. SQLite holds it as an integer or a real, which compares rightly but must not be added. */
export interface StoredDec {
  readonly kind: "stored";
  /** Both are null if the column declares neither. */
  readonly precision: number | null;
  readonly scale: number | null;
  /** Such as "accounts.balance", for messages. */
  readonly column: string;
}

export type SqlType =
  | StoredDec
  /** A dec as its digits: a `decimal_text` column, or a placeholder's value. `fitsReal` if it has 15 digits at most. */
  | { readonly kind: "digits"; readonly column: string; readonly fitsReal: boolean }
  /** A dec that SQL has computed, as sortable text. */
  | { readonly kind: "computed" }
  /**
   * A "number" is a literal such as `0.5`, and a "string" is a quoted literal or any other placeholder. As in
   * PostgreSQL, both are decs when they stand beside one, while a "float" or "text" column converts the dec instead.
   */
  | { readonly kind: "bool" | "int" | "number" | "float" | "string" | "text" | "null" }
  | { readonly kind: "unknown"; readonly isNumber?: true };

export const BOOL: SqlType = { kind: "bool" };
export const INT: SqlType = { kind: "int" };
export const COMPUTED: SqlType = { kind: "computed" };
export const UNKNOWN: SqlType = { kind: "unknown" };
/** An int or a float, as the values decide: `qty * ?` or `avg(qty)`. */
export const ANY_NUMBER: SqlType = { kind: "unknown", isNumber: true };

/** Decs are left out, since the rewritten SQL converts whatever meets them. */
export const isPlainNumber = (type: SqlType): boolean =>
  type.kind === "unknown" ? type.isNumber === true : ["int", "float", "number"].includes(type.kind);

export const isDec = ({ kind }: SqlType): boolean => kind === "stored" || kind === "digits" || kind === "computed";

const DECIMAL = /^(?:decimal|numeric|money)(?:\s*\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\))?$/i;

/** The last three tests are SQLite's own rules for a column's affinity. */
export function declaredType(declared: string | null, column = ""): SqlType {
  const name = declared ?? "";
  const decimal = DECIMAL.exec(name);
  if (decimal) {
    const precision = decimal[1] === undefined ? null : Number(decimal[1]);
    return { kind: "stored", precision, scale: precision === null ? null : Number(decimal[2] ?? 0), column };
  }
  if (/^decimal_text$/i.test(name)) return { kind: "digits", column, fitsReal: false };
  if (/^bool(ean)?$/i.test(name)) return BOOL;
  if (/int/i.test(name)) return INT;
  if (/char|clob|text/i.test(name)) return { kind: "text" };
  return /real|floa|doub/i.test(name) ? { kind: "float" } : UNKNOWN;
}

export interface TypedColumn {
  /** In lower case. */
  readonly name: string;
  /** The name as its table or view declares it. */
  readonly spelling?: string;
  /** The type as its table declares it. */
  readonly declared?: string;
  readonly type: SqlType;
  /** A hidden column is left out of `*`. Neither it nor a generated one is filled by an insert. */
  readonly role?: "hidden" | "generated";
  /** Part of a primary key in which SQLite would store a null. */
  readonly isNullableKey?: boolean;
}

export interface Relation {
  readonly columns: readonly TypedColumn[];
  /** The `create view` statement, for a view. */
  readonly view: string | null;
}

/** Gives a relation with no columns if there is none of the name. */
export type Catalog = (name: string, schema: string | null) => Relation;

/** An expression after rewriting. */
export interface Typed {
  readonly sql: string;
  readonly type: SqlType;
  /** For a "number": the same value worked out as a computed dec, for use if it meets a dec. */
  readonly asDec?: string;
  /** The value as an integer count of its last decimal place, where SQLite can work that out by itself. */
  readonly units?: Units;
}

export interface Units {
  readonly sql: string;
  readonly scale: number;
  /** A dec column that takes part, for messages. */
  readonly column: string;
}
