// How the checker asks an engine about a program's SQL. All of it is plain JSON, so a host can cache it.

/** Build this schema in a throwaway database, and prepare these statements there without running them. */
export interface InspectionJob {
  /** The name of the engine's dialect. */
  readonly engine: string;
  /** The statements of each migration file, or of each top-level `create`, in order. */
  readonly schema: readonly (readonly string[])[];
  readonly statements: readonly string[];
}

export type ColumnKind = "bool" | "int" | "float" | "dec" | "str" | "bytes" | "list";

export interface TableColumn {
  readonly name: string;
  /** As the engine writes it. */
  readonly type: string;
  readonly isNotNull: boolean;
  /** Part of a primary key or a foreign key. */
  readonly isKey: boolean;
  /** The SQL of its default, if the engine tells it. */
  readonly fallback?: string;
}

export interface TableShape {
  readonly name: string;
  readonly isView: boolean;
  readonly columns: readonly TableColumn[];
  /** Its `create` statement, and the columns of each of its unique keys, in lower case. Only SQLite tells these. */
  readonly definition?: string;
  readonly uniqueKeys?: readonly (readonly string[])[];
}

export interface ResultColumn {
  readonly name: string;
  /** Null if it can be of several kinds. */
  readonly kind: ColumnKind | null;
}

/** Why an engine would not prepare a statement. */
export interface SqlProblem {
  /** "unsure": the real database might accept it, as with a function that an extension adds. */
  readonly kind: "table" | "column" | "invalid" | "unsure";
  readonly message: string;
  /** In UTF-16 units from the start of the statement; null if the engine does not say. */
  readonly offset: number | null;
}

export type StatementReport = { readonly columns: readonly ResultColumn[] } | { readonly problem: SqlProblem };

export interface Inspection {
  readonly tables: readonly TableShape[];
  /** Set if the schema could not be built. */
  readonly refusal: { readonly sql: string; readonly problem: SqlProblem } | null;
  /** By the statement's text. A host that will not wait for its engine leaves out what it has not yet learnt. */
  readonly statements: Readonly<Record<string, StatementReport>>;
}

/** Null if the engine is not at hand. */
export type InspectSql = (job: InspectionJob) => Inspection | null;
