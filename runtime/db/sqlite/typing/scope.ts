import type { ColumnName, Select, Span } from "../syntax/tree.ts";
import type { DecSql } from "./dec-sql.ts";
import type { Comparison } from "./text-uses.ts";
import type { Catalog, SqlType, TypedColumn } from "./types.ts";

/** A table, view or subquery, under the name that its statement knows it by. */
export interface Table {
  readonly name: string | null;
  readonly columns: readonly TypedColumn[];
}

export interface TypedSelect {
  readonly sql: string;
  readonly columns: readonly TypedColumn[];
}

/** What is known at one place in a statement. */
export interface Scope {
  /** The text that the tree's spans count in. */
  readonly source: string;
  readonly catalog: Catalog;
  readonly decs: DecSql;
  readonly placeholders: readonly SqlType[];
  /** The texts that the statement has in quotes. */
  readonly literals: readonly string[];
  /** Grows as the statement is rewritten. */
  readonly comparisons: Comparison[];
  /** The innermost first, as are the common tables. */
  readonly tables: readonly Table[];
  readonly commonTables: readonly { readonly name: string; columns(): readonly TypedColumn[] }[];
  /** Selects and expressions contain each other. Passing this function in the scope avoids an import cycle. */
  rewriteSelect(select: Select, scope: Scope): TypedSelect;
}

export const within = (scope: Scope, tables: readonly Table[]): Scope => ({
  ...scope,
  tables: [...tables, ...scope.tables],
});

export function typeOfColumn({ tables }: Scope, { table, name }: ColumnName): SqlType | undefined {
  for (const candidate of tables) {
    if (table !== null && table !== candidate.name) continue;
    const column = candidate.columns.find((each) => each.name === name);
    if (column) return column.type;
  }
  return undefined;
}

export const textOf = ({ source }: Scope, { start, end }: Span): string => source.slice(start, end);

export type Edit = readonly [place: Span, sql: string];

/** The text of a span, with parts of it replaced. */
export function edited({ source }: Scope, whole: Span, edits: readonly Edit[]): string {
  let sql = "";
  let copied = whole.start;
  for (const [{ start, end }, replacement] of [...edits].sort(([a], [b]) => a.start - b.start)) {
    if (replacement === source.slice(start, end)) continue;
    // The spaces keep a replacement apart from its neighbours, as in `select(a)+1`.
    sql += `${source.slice(copied, start)} ${replacement} `;
    copied = end;
  }
  return sql + source.slice(copied, whole.end);
}
