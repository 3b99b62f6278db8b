import { type Dialect, upsertOnConflict } from "../dialect.ts";
import { quotedName } from "../sql/names.ts";
import { keywordAt, quoted, tokenPattern, WORD } from "../sql/tokens.ts";
import { sqlStateOf } from "./errors.ts";

const UNDEFINED_TABLE = "42P01";
/** A duplicate table, and a duplicate column. */
const ALREADY_THERE = ["42P07", "42701"];
/** A serialization failure, and a deadlock. */
const LOST_RACE = ["40001", "40P01"];

const OWN_SCHEMAS = "select oid from pg_namespace where nspname = any(current_schemas(false))";

export const postgresDialect: Dialect = {
  name: "PostgreSQL",
  migrationsFolder: "postgres",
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
  // What a trigger or a function touches cannot be told from the catalogue.
  dependenciesSql: `with own as (select oid, lower(relname) as name from pg_class
      where relkind in ('r', 'p', 'v', 'f') and relnamespace in (${OWN_SCHEMAS})),
    edges (source, target) as (
      select confrelid, conrelid from pg_constraint
        where contype = 'f' and (confdeltype not in ('a', 'r') or confupdtype not in ('a', 'r'))
      union select inhrelid, inhparent from pg_inherits
      union select inhparent, inhrelid from pg_inherits
      union select tgrelid, 0 from pg_trigger where not tgisinternal
      union select case when refclassid = 'pg_proc'::regclass then 0 else refobjid end, ev_class
        from pg_rewrite r join pg_depend on classid = 'pg_rewrite'::regclass and objid = r.oid
        where ev_class in (select oid from own) and refobjid <> ev_class
          and refclassid in ('pg_class'::regclass, 'pg_proc'::regclass))
    select coalesce(s.name, '*') as source, coalesce(t.name, '*') as target, null as definition
      from edges left join own s on s.oid = source left join own t on t.oid = target
      where coalesce(s.name, t.name) is not null
    union all select '*', lower(proname), null from pg_proc where proretset and pronamespace in (${OWN_SCHEMAS})`,
  writeMarksSql: `select lower(relname) as name, concat_ws(' ', relfilenode, pg_stat_get_tuples_inserted(oid),
      pg_stat_get_tuples_updated(oid), pg_stat_get_tuples_deleted(oid)) as mark
    from pg_class where relkind in ('r', 'm') and relname !~ '^_quillo_' and relnamespace in (${OWN_SCHEMAS})`,
  skipLocked: "for update skip locked",
  isMissingTable: (error) => sqlStateOf(error) === UNDEFINED_TABLE,
  isAlreadyThere: (error) => ALREADY_THERE.includes(sqlStateOf(error)),
};
