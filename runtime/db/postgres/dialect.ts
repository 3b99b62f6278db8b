import { type Dialect, upsertOnConflict } from "../dialect.ts";
import { quotedName } from "../sql/names.ts";
import { keywordAt, quoted, tokenPattern, WORD } from "../sql/tokens.ts";
import { sqlStateOf } from "./errors.ts";

const UNDEFINED_TABLE = "42P01";
/** A serialization failure, and a deadlock. */
const LOST_RACE = ["40001", "40P01"];

export const postgresDialect: Dialect = {
  name: "PostgreSQL",
  tokens: tokenPattern({
    skipped: String.raw`[ \t-\r\ufeff]+|--[^\n\r]*|/\*`,
    string: String.raw`${quoted("'")}|[eE]'[^'\\]*(?:(?:''|\\[^])[^'\\]*)*'?`,
    name: `(?:[uU]&)?${quoted('"')}`,
    // `?|` and `?&` are operators, but `?||` is a value being joined. `a[1:n]` is a slice.
    mark: String.raw`\?(?!\|(?!\|)|&(?!&))|\$\d+|(?<![\w\]]):(?!\d)${WORD}`,
    symbol: String.raw`::|@\?|[^$]|\$(?![\w\x80-\uffff]*\$)`,
    body: String.raw`\$[\w\x80-\uffff]*\$`,
  }),
  opensBody: (tokens) =>
    keywordAt(tokens, tokens.length - 1) === "atomic" && keywordAt(tokens, tokens.length - 2) === "begin",
  bracketsHoldStatements: true,
  stringsHoldCode: true,
  stringsCanName: false,
  numberedMark: (number) => `$${number}`,
  quote: quotedName,
  upsert: upsertOnConflict,
  definitionSql: `select (select string_agg(conname, ' ') from pg_constraint where conrelid = c.oid) as definition
    from pg_class c join pg_namespace n on n.oid = c.relnamespace
    where c.relname = ? and n.nspname = any(current_schemas(false))`,
  tableNamesSql: "select tablename as name from pg_tables where schemaname = current_schema()",
  isLostRace: (error) => LOST_RACE.includes(sqlStateOf(error)),
  isMissingTable: (error) => sqlStateOf(error) === UNDEFINED_TABLE,
};
