// Hover and completion inside the SQL of a string.

import type { TableColumn, TableShape } from "../context/sql-inspection.ts";
import type { Node } from "../syntax/ast.ts";
import type { Description } from "./describe.ts";
import type { View } from "./view.ts";

export interface SqlName extends Description {
  readonly name: string;
  readonly isTable: boolean;
}

const columnText = ({ name, type, isNotNull }: TableColumn) => `${name} ${type}${isNotNull ? " not null" : ""}`.trim();

const tableName = ({ name, isView, columns }: TableShape): SqlName => ({
  name,
  isTable: true,
  heading: `${isView ? "view" : "table"} ${name}`,
  text: columns.map((column) => `- \`${columnText(column)}\``).join("\n"),
});

const columnNames = (table: TableShape): SqlName[] =>
  table.columns.map((column) => ({
    name: column.name,
    isTable: false,
    heading: columnText(column),
    text: `A column of \`${table.name}\`.`,
  }));

/** The tables and columns that can stand where `before` ends, in a literal that is part of some SQL. */
export function sqlNamesAt({ database }: View, literal: Node, before: string): SqlName[] {
  const texts = [...database.sites.values()].flatMap((site) => site.texts);
  const sql = texts.find(({ parts }) => parts.some(({ node }) => node === literal))?.text.toLowerCase();
  if (sql === undefined) return [];
  const tables = database.tables.filter(({ name }) => !name.startsWith("_quillo_"));
  if (/\b(from|join|into|update|table)\s+\w*$/i.test(before)) return tables.map(tableName);
  const words: string[] = sql.match(/[\p{L}\p{N}_]+/gu) ?? [];
  const named = tables.filter(({ name }) => words.includes(name.toLowerCase()));
  const qualifier = /(\w+)\.\w*$/.exec(before)?.[1].toLowerCase();
  if (qualifier === undefined)
    return [...(named.length > 0 ? named : tables).flatMap(columnNames), ...named.map(tableName)];
  const aliased = new RegExp(`(\\w+)"?\\s+(?:as\\s+)?${qualifier}\\b(?!\\.)`).exec(sql)?.[1];
  return named.filter(({ name }) => [qualifier, aliased].includes(name.toLowerCase())).flatMap(columnNames);
}
