import { quotedName } from "../../sql/names.ts";
import { parseSql } from "../syntax/parser.ts";
import type { NamedSelect, Source } from "../syntax/tree.ts";
import { exactSql } from "./dec-sql.ts";
import { type Edit, edited, type Scope, type Table, textOf } from "./scope.ts";
import { isDec, type TypedColumn } from "./types.ts";

export interface JoinedTable extends Table {
  /** The columns that it shares with an earlier table by `using` or `natural`, and that `*` gives only once. */
  readonly shared: readonly string[];
}

export const renamed = (columns: readonly TypedColumn[], names: readonly string[] | null): readonly TypedColumn[] =>
  names === null ? columns : columns.map(({ type }, index) => ({ name: names[index], type }));

/** A view is stored as it was written. One that computes with decs is replaced by its rewritten select. */
function rewriteView(scope: Scope, source: Source, definition: string, edits: Edit[]): readonly TypedColumn[] {
  const { select, columns: names } = parseSql(definition) as NamedSelect;
  const inner = { ...scope, source: definition, tables: [], commonTables: [] };
  const { sql, columns } = scope.rewriteSelect(select, inner);
  if (sql !== textOf(inner, select) && scope.decs === exactSql) {
    const ownNames = scope.catalog(source.table as string, source.schema).columns.map(({ spelling }) => spelling);
    const list = ownNames.map((name) => quotedName(name as string));
    const alias = source.alias === null ? ` as ${quotedName(source.table as string)}` : "";
    edits.push([source, `(with _quillo_view(${list}) as (${sql}) select * from _quillo_view)${alias}`]);
  }
  return renamed(columns, names);
}

function columnsOf(scope: Scope, source: Source, edits: Edit[]): readonly TypedColumn[] {
  const { table, schema } = source;
  if (typeof table !== "string") {
    const { sql, columns } = scope.rewriteSelect(table, scope);
    edits.push([source, edited(scope, source, [[table, sql]])]);
    return columns;
  }
  const common = schema === null ? scope.commonTables.find(({ name }) => name === table) : undefined;
  if (common) return common.columns();
  const { columns, view } = scope.catalog(table, schema);
  return view === null ? columns : rewriteView(scope, source, view, edits);
}

/** `using` compares two columns as SQLite holds them, and leaves no place to write a conversion. */
function refuseUnlikeDecs({ name, type }: TypedColumn, other: TypedColumn): void {
  const kinds = [type.kind, other.type.kind];
  if (!isDec(type) && !isDec(other.type)) return;
  if (!kinds.includes("digits") && (!kinds.includes("computed") || kinds[0] === kinds[1])) return;
  throw new Error(`SQLite cannot join on the dec column ${name} by its name alone: write on a.${name} = b.${name}`);
}

/** The tables of a `from`. What must change in their SQL is added to `edits`. */
export function rewriteSources(scope: Scope, sources: readonly Source[], edits: Edit[]): JoinedTable[] {
  const tables: JoinedTable[] = [];
  for (const source of sources) {
    const { table, alias, using } = source;
    const columns = columnsOf(scope, source, edits);
    const shared: string[] = [];
    for (const column of columns) {
      if (using !== "natural" && !using.includes(column.name)) continue;
      const earlier = tables.flatMap((each) => each.columns).find(({ name }) => name === column.name);
      if (earlier === undefined) continue;
      refuseUnlikeDecs(column, earlier);
      shared.push(column.name);
    }
    tables.push({ name: alias ?? (typeof table === "string" ? table : null), columns, shared });
  }
  return tables;
}
