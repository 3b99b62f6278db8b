// The type of a statement's rows. The engine gives each column's name and kind, but not whether it can be null. So a
// column is nullable unless it is plainly a `not null` column of a table, and no join or aggregate can make it null.

import type { ResultColumn, TableColumn, TableShape } from "../../context/sql-inspection.ts";
import type { Dialect } from "../../db/dialect.ts";
import type { Statement } from "../../db/sql/statement.ts";
import { closingIndex, keywordAt, type Token, tokenize } from "../../db/sql/tokens.ts";
import type { Expr } from "../../syntax/ast.ts";
import { mention } from "../check/naming.ts";
import type { StaticType } from "../check/static-type.ts";
import { ANY, BOOL, ERROR, EXACT_KINDS, FN, HTML, INT, isOnly, MAP, NULL, RESPONSE } from "../program/kinds.ts";

const ANY_DATA = ANY & ~(FN | HTML | RESPONSE | ERROR);

const MAY_BLANK = /^(left|right|full|union|rollup|cube|grouping|with|old)$/;
const BEFORE_ITEM = /^(select|returning|distinct|,)$/;
const BEFORE_COLUMN = /^(select|returning|distinct|,|\.)$/;

/** The tokens that list a statement's result columns, with the keyword before them. */
function resultList(tokens: readonly Token[]): readonly Token[] {
  const words = tokens.map((_, index) => keywordAt(tokens, index));
  if (words.includes("returning")) return tokens.slice(words.lastIndexOf("returning"));
  let end = 0;
  while (end < words.length && words[end] !== "from") end = words[end] === "(" ? closingIndex(tokens, end) : end + 1;
  return tokens.slice(0, end);
}

class RowReading {
  private readonly tokens: readonly Token[];
  private readonly list: readonly Token[];
  private readonly tables: readonly (TableShape | undefined)[];

  constructor(statement: Statement, dialect: Dialect, tables: readonly TableShape[]) {
    this.tokens = tokenize(statement.sql, dialect);
    this.list = resultList(this.tokens);
    const named = [...statement.tablesRead, ...statement.tablesWritten];
    this.tables = named.flatMap((name) => {
      const found = tables.filter((table) => table.name.toLowerCase() === name);
      return found.length > 0 ? found : [undefined];
    });
  }

  /** The indexes of the tokens in the result list that spell this name. */
  private mentions(name: string): number[] {
    return [...this.list.keys()].filter((index) => this.list[index].text.toLowerCase() === name.toLowerCase());
  }

  /** The column in `id as post` or `p.id as post`, given the alias; null if anything else is renamed. */
  private renamedAt(alias: number): string | null {
    const { list } = this;
    const start = keywordAt(list, alias - 3) === "." ? alias - 4 : alias - 2;
    const isPlain = keywordAt(list, alias - 1) === "as" && BEFORE_ITEM.test(keywordAt(list, start - 1));
    return isPlain && /^(word|name)$/.test(list[alias - 2].kind) ? list[alias - 2].text : null;
  }

  /** The columns of tables that a result column may be; none if it is computed. */
  sourcesOf(name: string): TableColumn[] {
    const aliases = this.mentions(name).filter((index) => !BEFORE_COLUMN.test(keywordAt(this.list, index - 1)));
    const source = aliases.length === 0 ? name : aliases.length === 1 ? this.renamedAt(aliases[0]) : null;
    return this.tables.flatMap((table) => table?.columns.filter((column) => column.name === source) ?? []);
  }

  /** `count(...) as name`, where the `as` may be left out. */
  isCount(name: string): boolean {
    const { list } = this;
    return list.some((_, index) => {
      if (keywordAt(list, index) !== "count" || !/^(select|,)$/.test(keywordAt(list, index - 1))) return false;
      const close = closingIndex(list, index + 1);
      const alias = close + (keywordAt(list, close + 1) === "as" ? 2 : 1);
      return list[alias]?.text === name;
    });
  }

  get keepsNotNull(): boolean {
    const words = this.tokens.map((_, index) => keywordAt(this.tokens, index));
    // With no `group by`, SQLite's `select name, count(*)` gives a row of nulls for an empty table.
    const mayAggregate = !words.includes("group") && this.list.some(({ text }) => text === "(");
    const hasSubquery = words.some((word, index) => /^(from|join|,)$/.test(word) && words[index + 1] === "(");
    const isOfTables = this.tables.every((table) => table && !table.isView);
    return isOfTables && !mayAggregate && !hasSubquery && !words.some((word) => MAY_BLANK.test(word));
  }
}

export function rowType(
  statement: Statement,
  dialect: Dialect,
  tables: readonly TableShape[],
  columns: readonly ResultColumn[],
): StaticType {
  const reading = new RowReading(statement, dialect, tables);
  const { keepsNotNull } = reading;
  const isCompound = /\bunion\b/i.test(statement.sql);
  const fieldOf = ({ name, kind }: ResultColumn): StaticType => {
    if (!isCompound && reading.isCount(name)) return { kinds: INT, stored: "column" };
    const sources = reading.sourcesOf(name);
    const isNotNull = keepsNotNull && sources.length > 0 && sources.every((source) => source.isNotNull);
    const isKey = sources.length > 0 && sources.every((source) => source.isKey);
    return { kinds: kind ? EXACT_KINDS[kind] | (isNotNull ? 0 : NULL) : ANY_DATA, stored: isKey ? "key" : "column" };
  };
  const fields = columns.map((column) => [column.name, fieldOf(column)] as const);
  return { kinds: MAP, stored: "row", fields: new Map(fields.map(([name, type]) => [name, () => type])) };
}

/** For a message: `user.admin` is called `admin`. */
export const columnName = (node: Expr): string => (node.kind === "field" ? `\`${node.name}\`` : mention(node));

/**
 * Whether this is an integer column, which is true even when it is 0. A nullable key is left out: `if post.parent_id`
 * rightly tests for null.
 */
export const isIntegerColumn = ({ kinds, stored }: StaticType): boolean =>
  (stored === "column" || (stored === "key" && !(kinds & NULL))) &&
  (kinds & INT) !== 0 &&
  isOnly(kinds, INT | BOOL | NULL | ERROR);
