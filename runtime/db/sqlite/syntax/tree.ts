// As much of an SQLite statement's structure as decides the types of its values. What a node does not mention, such
// as `left join` or `desc`, stays in the source text, into which rewritten parts are spliced.

/** In UTF-16 units from the start of the SQL. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Call extends Span {
  readonly kind: "call";
  readonly name: string;
  readonly nameSpan: Span;
  readonly args: readonly Expression[];
  readonly clauses: Clauses;
}

export interface Operation extends Span {
  readonly kind: "operation";
  /** In lower case, with no `not`: `a not between b and c` is "between", and `a is not b` is "is". */
  readonly operator: string;
  readonly operands: readonly Expression[];
}

export interface Case extends Span {
  readonly kind: "case";
  readonly subject: Expression | null;
  readonly tests: readonly Expression[];
  /** One for each test, and then the `else`. */
  readonly results: readonly Expression[];
}

export interface ColumnName extends Span {
  readonly kind: "column";
  readonly table: string | null;
  readonly name: string;
}

export type Expression =
  | Call
  | Operation
  | Case
  | ColumnName
  | (Span & { readonly kind: "number" | "string" | "null" | "opaque" })
  | (Span & { readonly kind: "placeholder"; readonly index: number })
  | (Span & { readonly kind: "cast"; readonly operand: Expression; readonly type: string })
  /** `(a)`, or a row such as `(a, b)`. */
  | (Span & { readonly kind: "brackets"; readonly items: readonly Expression[] })
  | (Span & { readonly kind: "subquery" | "exists"; readonly select: Select });

/** The expressions of a construct whose values do not become its result. */
export interface Clauses {
  /** Those that rows are sorted or grouped by. */
  readonly keys: Expression[];
  /** Conditions, limits and the arguments of table functions. */
  readonly others: Expression[];
}

export type ResultColumn =
  | (Span & { readonly kind: "star"; readonly table: string | null })
  | (Span & { readonly kind: "value"; readonly value: Expression; readonly alias: string | null });

/** One item of a `from`. The span leaves out the alias. */
export interface Source extends Span {
  readonly schema: string | null;
  /** A name, or a subquery. */
  readonly table: string | Select;
  readonly alias: string | null;
  /** The columns that it is joined on by name. */
  readonly using: readonly string[] | "natural";
}

export interface SelectCore extends Span, Clauses {
  readonly kind: "select";
  readonly isDistinct: boolean;
  readonly columns: readonly ResultColumn[];
  readonly from: readonly Source[];
  readonly groupBy: readonly Expression[];
}

export interface ValuesRow extends Span {
  readonly kind: "row";
  readonly items: readonly Expression[];
}

export interface CommonTable {
  readonly name: string;
  readonly columns: readonly string[] | null;
  readonly select: Select;
}

export interface Select extends Span {
  readonly kind: "select";
  readonly commonTables: readonly CommonTable[];
  /** The arms of a `union` and its like. Each row of a `values` is one. */
  readonly arms: readonly (SelectCore | ValuesRow)[];
  readonly orderBy: readonly Expression[];
  readonly limits: readonly Expression[];
}

export interface Assignment {
  readonly columns: readonly string[];
  readonly value: Expression;
}

/** An insert, update or delete. */
export interface Change extends Span, Clauses {
  readonly kind: "change";
  readonly commonTables: readonly CommonTable[];
  readonly target: Source;
  readonly inserted: { readonly columns: readonly string[] | null; readonly rows: Select } | null;
  /** Of an update, or of an upsert's `do update`. */
  readonly assignments: readonly Assignment[];
  readonly from: readonly Source[];
  readonly returning: readonly ResultColumn[];
}

export interface Trigger extends Span {
  readonly kind: "trigger";
  readonly table: string;
  readonly when: Expression | null;
  readonly body: readonly (Select | Change)[];
}

export interface TableDefinition extends Span {
  readonly kind: "table";
  readonly name: string;
  readonly columns: readonly { readonly name: string; readonly type: string; readonly generated: Expression | null }[];
  readonly checks: readonly Expression[];
}

/** `create view` or `create table`, with `as select`. */
export interface NamedSelect extends Span {
  readonly kind: "view" | "copy";
  readonly columns: readonly string[] | null;
  readonly select: Select;
}

export type SqlTree = Select | Change | Trigger | TableDefinition | NamedSelect;
