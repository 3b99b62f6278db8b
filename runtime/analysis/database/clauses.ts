// The clauses of the statements that a call runs, with the arguments that fill their placeholders. This needs no schema,
// and reads the SQL of either engine, since it only finds where each clause begins and ends.

import { getOrAdd } from "../../context/maps.ts";
import type { TableShape } from "../../context/sql-inspection.ts";
import { findPlaceholders } from "../../db/sql/placeholders.ts";
import { type TableUse, tablesIn } from "../../db/sql/tables.ts";
import { closingIndex, keywordAt, splitStatements, type Token, tokenize } from "../../db/sql/tokens.ts";
import { sqliteDialect } from "../../db/sqlite/dialect.ts";
import type { Expr, Node } from "../../syntax/ast.ts";
import { type Part, part } from "../flow/parts.ts";
import { definitionOf, entryOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import type { CallShape } from "../program/calls.ts";
import { textsOf } from "./texts.ts";

/** A stretch of a statement, such as one condition or one assigned value. */
export interface Phrase {
  /** In lower case, with no quotes round a name and no table before it. A placeholder is `?`, and any string is `''`. */
  readonly words: readonly string[];
  /** The words, with a space between each two. */
  readonly text: string;
  /** What fills its placeholders. */
  readonly values: readonly Part[];
  /** The position or the name of each of them. */
  readonly slots: readonly (number | string)[];
  /** Each word that may name a column, and each `*`. */
  readonly columns: readonly ColumnName[];
}

export interface ColumnName {
  readonly name: string;
  /** The tables that it may belong to. */
  readonly tables: readonly string[];
}

export interface Clauses {
  readonly verb: string;
  readonly whole: Phrase;
  readonly tables: readonly string[];
  /** The table that it changes. */
  readonly written: string | null;
  /** What an insert or an update stores. For an insert that lists no columns, `column` is the position. */
  readonly stores: readonly { readonly column: string | number; readonly value: Phrase }[];
  /** Each item of its `select` or `returning`, with its alias. */
  readonly results: readonly Phrase[];
  /** The alternatives that `or` joins in its own `where`, each as the conditions that `and` joins. */
  readonly where: readonly (readonly Phrase[])[];
}

const VERBS = ["select", "insert", "update", "delete"];

const OPENS_CLAUSE = new Set(
  "select from set values where group having order limit offset returning union except intersect on for".split(" "),
);

/** Cuts before each keyword that `isEdge` accepts and that is outside all brackets. */
function cutBefore(tokens: readonly Token[], isEdge: (keyword: string) => boolean): Token[][] {
  const parts: Token[][] = [[]];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    const keyword = keywordAt(tokens, index);
    if (depth === 0 && isEdge(keyword)) parts.push([]);
    depth += keyword === "(" ? 1 : keyword === ")" ? -1 : 0;
    parts[parts.length - 1].push(token);
  }
  return parts;
}

const split = (tokens: readonly Token[], separator: string): Token[][] =>
  cutBefore(tokens, (keyword) => keyword === separator).map((item, index) => item.slice(index > 0 ? 1 : 0));

/** The items between the first pair of brackets. */
function bracketedItems(tokens: readonly Token[]): Token[][] {
  const open = tokens.findIndex((_, index) => keywordAt(tokens, index) === "(");
  return open < 0 ? [] : split(tokens.slice(open + 1, closingIndex(tokens, open)), ",");
}

/** `valueAt` gives the argument for a placeholder's position or name. */
function readClauses(sql: string, tokens: readonly Token[], valueAt: (slot: number | string) => Part[]): Clauses {
  const { slots } = findPlaceholders(sql, tokens, sqliteDialect);
  const slotsByMark = new Map(tokens.filter(({ kind }) => kind === "mark").map((mark, at) => [mark, slots[at]]));
  const tables = tablesIn(tokens);
  const aliasOf = ({ last }: TableUse) => {
    const next = tokens.indexOf(last) + 1;
    return tokens[keywordAt(tokens, next) === "as" ? next + 1 : next]?.text;
  };
  // The statement's own clauses come after any `with`.
  const parts = cutBefore(tokens, (keyword) => VERBS.includes(keyword));
  const own = keywordAt(tokens, 0) === "with" ? parts.slice(1).flat() : tokens;
  const tablesCalled = (qualifier: string | null) =>
    tables
      .filter((one) => qualifier === null || qualifier === one.name || qualifier === aliasOf(one))
      .map(({ name }) => name);
  const phrase = (stretch: readonly Token[]): Phrase => {
    const columns = stretch.flatMap(({ kind, text }, index) => {
      if (keywordAt(stretch, index) === "." || keywordAt(stretch, index + 1) === ".") return [];
      const name = kind === "mark" ? "?" : kind === "string" ? "''" : text.toLowerCase();
      return { name, tables: tablesCalled(keywordAt(stretch, index - 1) === "." ? stretch[index - 2]?.text : null) };
    });
    const words = columns.map(({ name }) => name);
    const filled = stretch.flatMap((token) => slotsByMark.get(token) ?? []);
    return { words, text: words.join(" "), values: filled.flatMap(valueAt), slots: filled, columns };
  };
  const [head, ...clauses] = cutBefore(own, (keyword) => OPENS_CLAUSE.has(keyword));
  const after = (keyword: string) => clauses.find((clause) => keywordAt(clause, 0) === keyword)?.slice(1);
  const itemsAfter = (keyword: string, separator = ",") =>
    after(keyword) ? split(after(keyword) ?? [], separator) : [];

  const verb = keywordAt(own, 0);
  const columns = bracketedItems(head).map((name) => phrase(name).text);
  const rows = after("values") ? itemsAfter("values").map(bracketedItems) : [itemsAfter("select")];
  const inserted = (verb === "insert" || verb === "replace" ? rows : []).flatMap((row) =>
    row.map((value, index) => ({ column: columns[index] ?? index, value: phrase(value) })),
  );
  const assigned = itemsAfter("set").map((item) => ({ column: phrase(item).words[0], value: phrase(item.slice(2)) }));
  return {
    verb,
    whole: phrase(tokens),
    tables: tables.map(({ name }) => name),
    written: tables.find(({ written }) => written)?.name ?? null,
    stores: [...inserted, ...assigned],
    results: itemsAfter(after("returning") ? "returning" : "select").map(phrase),
    where: itemsAfter("where", "or").map((alternative) => split(alternative, "and").map(phrase)),
  };
}

function statementsRunBy(analysis: ProgramAnalysis, { node, args }: CallShape): Clauses[] {
  const [sql, ...given] = args;
  const valueAt = (slot: number | string): Part[] => {
    const isNamed = typeof slot === "string";
    const argument = given[isNamed || analysis.asCallOf(node, "db.exec_many") ? 0 : slot];
    if (!argument) return [];
    if (analysis.asCallOf(node, "db.exec_many")) return [part(argument, "item", isNamed ? `.${slot}` : `#${slot}`)];
    const entry = isNamed ? entryOf(definitionOf(analysis, argument), slot) : argument;
    return [entry ? part(entry) : part(argument, `.${slot}`)];
  };
  return (sql ? textsOf(analysis, sql) : []).flatMap(({ text }) => {
    // SQLite's scanner would take the `:int` of PostgreSQL's `n::int` for a placeholder.
    const tokens = tokenize(text, sqliteDialect).filter(
      ({ start }) => !text.slice(start - 1, start + 2).includes("::"),
    );
    return splitStatements(tokens, sqliteDialect).map((statement) => readClauses(text, statement, valueAt));
  });
}

const remembered = oncePerProgram(() => new Map<Node, Clauses[]>());

/** Every statement that a call of `db.query`, `db.one`, `db.exec` or `db.exec_many` may run; none for any other node. */
export function statementsAt(analysis: ProgramAnalysis, node: Node): readonly Clauses[] {
  const call = analysis.asCallOf(node, "db.query", "db.one", "db.exec", "db.exec_many");
  return call ? getOrAdd(remembered(analysis), node, () => statementsRunBy(analysis, call)) : [];
}

/** The statement, if the node is a call of one of these builtins that always runs the same one. */
export function statementAt(
  analysis: ProgramAnalysis,
  node: Node,
  ...names: ("db.query" | "db.one" | "db.exec")[]
): Clauses | null {
  const statements = analysis.asCallOf(node, ...names) ? statementsAt(analysis, node) : [];
  return statements.length === 1 ? statements[0] : null;
}

/** The name, in lower case, of the column that one of a statement's `stores` goes into. */
export const columnNamed = (table: TableShape | undefined, column: string | number): string | undefined =>
  typeof column === "string" ? column : table?.columns[column]?.name.toLowerCase();

export const insertsInto = (statements: readonly Clauses[], table: string | null): boolean =>
  statements.some(({ verb, written }) => verb === "insert" && written === table);

/** The expressions that fill the placeholders of these phrases. */
export const argumentsIn = (...phrases: Phrase[]): Expr[] =>
  phrases.flatMap(({ values }) => values.map(({ of }) => of));

/** The expressions that fill a placeholder in the `where` of any of the program's statements. */
export const filterArguments = oncePerProgram((analysis): readonly Expr[] =>
  analysis.graph.edges
    .flatMap(({ node }) => statementsAt(analysis, node))
    .flatMap(({ where }) => argumentsIn(...where.flat())),
);
