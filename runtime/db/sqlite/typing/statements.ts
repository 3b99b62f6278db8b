import { quotedName } from "../../sql/names.ts";
import { findPlaceholders } from "../../sql/placeholders.ts";
import { tablesIn } from "../../sql/tables.ts";
import { tokenize } from "../../sql/tokens.ts";
import { sqliteDialect } from "../dialect.ts";
import { UnknownSyntax } from "../syntax/expression-parser.ts";
import { parseSql } from "../syntax/parser.ts";
import type { Change, Select, SqlTree, TableDefinition, Trigger } from "../syntax/tree.ts";
import { destinationsIn, keysIn } from "../text-values.ts";
import { assigned, plain } from "./conversions.ts";
import { exactSql, portableSql } from "./dec-sql.ts";
import { clauseEdits, rewriteExpression, rewriteRow } from "./expressions.ts";
import { rowOfSelect } from "./rows.ts";
import { type Edit, edited, type Scope, type TypedSelect, within } from "./scope.ts";
import { outputEdits, outputsOf, rewriteSelect, withCommonTables } from "./selects.ts";
import { rewriteSources } from "./sources.ts";
import type { Comparison, TextUses } from "./text-uses.ts";
import { type Catalog, declaredType, isDec, type SqlType, type Typed, UNKNOWN } from "./types.ts";

function insertedEdits(scope: Scope, rows: Select, types: readonly SqlType[]): Edit[] {
  const keep = (value: Typed, place: number) => assigned(scope.decs, value, types[place] ?? UNKNOWN);
  if (rows.commonTables.length === 0 && rows.arms.every((arm) => arm.kind === "row")) {
    return rows.arms.flatMap(({ items }) =>
      items.map((item, place): Edit => [item, keep(rewriteExpression(scope, item), place)]),
    );
  }
  const { values, write } = rowOfSelect(rewriteSelect(rows, scope));
  return [[rows, write(values.map(keep))]];
}

function rewriteChange(change: Change, outer: Scope): TypedSelect {
  const edits: Edit[] = [];
  const common = withCommonTables(outer, change.commonTables, edits);
  const { table, schema, alias } = change.target;
  const { columns } = outer.catalog(table as string, schema);
  const typeOf = (name: string) => columns.find((column) => column.name === name)?.type ?? UNKNOWN;
  const target = { name: alias ?? (table as string), columns, shared: [] };
  const scope = within(common, [target, ...rewriteSources(common, change.from, edits), { name: "excluded", columns }]);

  const { inserted } = change;
  const filled = inserted?.columns?.map(typeOf) ?? columns.filter(({ role }) => !role).map(({ type }) => type);
  const insertEdits = inserted ? insertedEdits(common, inserted.rows, filled) : [];
  for (const { columns: names, value } of change.assignments) {
    const { values, write } = rewriteRow(scope, value);
    edits.push([value, write(values.map((each, place) => assigned(scope.decs, each, typeOf(names[place]))))]);
  }
  // `returning` knows the table by its own name, whatever its alias.
  const returned = { ...target, name: table as string };
  const outputs = outputsOf(within(common, [returned]), change.returning, [returned]);
  const values = outputs.map(({ value }) => value);
  edits.push(...outputEdits(scope, outputs, values), ...clauseEdits(scope, change));
  return {
    sql: edited(scope, change, [...edits, ...insertEdits]),
    columns: outputs.map(({ name, value }) => ({ name, type: value.type })),
  };
}

function triggerEdits({ table, when, body }: Trigger, outer: Scope): Edit[] {
  const { columns } = outer.catalog(table, null);
  const rows = ["new", "old"].map((name) => ({ name, columns }));
  const scope = within(outer, rows);
  const statements = body.map((statement): Edit => [statement, rewriteTree(statement, scope).sql]);
  return [...clauseEdits(scope, { others: when ? [when] : [] }), ...statements];
}

function tableEdits({ name, columns, checks }: TableDefinition, outer: Scope): Edit[] {
  const declared = columns.map((column) => ({ name: column.name, type: declaredType(column.type) }));
  const scope = within(outer, [{ name, columns: [...declared, ...outer.catalog(name, null).columns] }]);
  const generatedEdits = columns.flatMap(({ generated }, place): Edit[] =>
    generated ? [[generated, assigned(scope.decs, rewriteExpression(scope, generated), declared[place].type)]] : [],
  );
  return [...generatedEdits, ...clauseEdits(scope, { others: checks })];
}

/** `create table ... as select`. Its columns get no declared types, so a computed dec is kept as a plain number. */
function copyEdits(select: Select, scope: Scope): Edit[] {
  const typed = rewriteSelect(select, scope);
  if (!typed.columns.some(({ type }) => type.kind === "computed")) return [[select, typed.sql]];
  const { values, write } = rowOfSelect(typed);
  const named = (value: Typed, place: number) =>
    `${plain(scope.decs, value)} as ${quotedName(typed.columns[place].name)}`;
  return [[select, write(values.map(named))]];
}

function rewriteTree(tree: SqlTree, scope: Scope): TypedSelect {
  const definition = (edits: Edit[]) => ({ sql: edited(scope, tree, edits), columns: [] });
  switch (tree.kind) {
    case "select":
      return rewriteSelect(tree, scope);
    case "change":
      return rewriteChange(tree, scope);
    case "trigger":
      return definition(triggerEdits(tree, { ...scope, decs: portableSql }));
    case "table":
      return definition(tableEdits(tree, { ...scope, decs: portableSql }));
    case "copy":
      return definition(copyEdits(tree.select, scope));
    case "view":
      return definition([]);
  }
}

export interface Rewritten {
  readonly sql: string;
  /** For each `?` of `sql`, which of the statement's values fills it. Null if they are unchanged. */
  readonly slots: readonly number[] | null;
  readonly types: readonly SqlType[];
  readonly textUses?: TextUses;
}

/** Rewriting may repeat or drop a placeholder, so each is numbered beforehand. */
function numbered(sql: string): string {
  let result = "";
  let copied = 0;
  for (const [index, { end }] of tokenize(sql, sqliteDialect)
    .filter(({ kind }) => kind === "mark")
    .entries()) {
    result += `${sql.slice(copied, end)}${index + 1} `;
    copied = end;
  }
  return result + sql.slice(copied);
}

/**
 * Works out the types of a statement's result columns, and rewrites what it does with decs so that SQLite gives
 * PostgreSQL's answer. The statement is one that SQLite has accepted, with a plain `?` for each value.
 */
export function rewriteStatement(sql: string, placeholders: readonly SqlType[], catalog: Catalog): Rewritten {
  const source = numbered(sql);
  try {
    const tree = parseSql(source);
    if (tree === null) return { sql, slots: null, types: [] };
    const comparisons: Comparison[] = [];
    const literals = tokenize(sql, sqliteDialect).flatMap(({ kind, text }) => (kind === "string" ? [text] : []));
    const scope = {
      source,
      catalog,
      placeholders,
      literals,
      comparisons,
      decs: exactSql,
      tables: [],
      commonTables: [],
      rewriteSelect,
    };
    const result = rewriteTree(tree, scope);
    const types = result.columns.map(({ type }) => type);
    const textUses = { comparisons, destinations: destinationsIn(tree, scope), keys: keysIn(tree, scope) };
    if (result.sql === source.slice(tree.start, tree.end)) return { sql, slots: null, types, textUses };
    const marks = findPlaceholders(result.sql, tokenize(result.sql, sqliteDialect), sqliteDialect);
    return { sql: marks.sql, slots: marks.slots as number[], types, textUses };
  } catch (thrown) {
    if (!(thrown instanceof UnknownSyntax)) throw thrown;
    const columns = tablesIn(tokenize(sql, sqliteDialect)).flatMap(({ name }) => catalog(name, null).columns);
    const dec = columns.find(({ type }) => isDec(type))?.name ?? (placeholders.some(isDec) ? "a value" : null);
    if (dec === null) return { sql, slots: null, types: [] };
    throw new Error(`${dec} is a dec, and Quillo cannot follow the SQL near "${thrown.message}": write it another way`);
  }
}
