// PostgreSQL's answers to the checker, from PGlite: the real server, compiled to WebAssembly and run in memory.

import { type PGlite, protocol } from "@electric-sql/pglite";
import type {
  Inspection,
  InspectionJob,
  ResultColumn,
  SqlProblem,
  StatementReport,
  TableShape,
} from "../../context/sql-inspection.ts";
import { postgresDialect } from "../../db/postgres/dialect.ts";
import { kindOfType, OID } from "../../db/postgres/values.ts";
import { scanSql } from "../../db/sql/statement.ts";
import { keywordsOf, tokenize } from "../../db/sql/tokens.ts";

interface ServerError extends Error {
  readonly code?: string;
  /** In characters, from 1. */
  readonly position?: string;
}

interface Field {
  readonly name: string;
  readonly tableID: number;
  readonly dataTypeID: number;
}

const PROBLEMS: Readonly<Record<string, SqlProblem["kind"]>> = {
  "42P01": "table",
  "42703": "column",
  "42601": "invalid",
  "42702": "invalid",
  "42803": "invalid",
  "42P10": "invalid",
  // A literal that its type cannot hold, such as a misspelt value of an enum.
  "22P02": "invalid",
};
const UNDETERMINED_PARAMETER = "42P18";

/** These shape no table, and many would be refused here, where the real database's roles and rows are missing. */
const SHAPES_NOTHING = /^(insert|update|delete|merge|copy|truncate|grant|revoke|comment|analyze|vacuum)$/;
const LACKS_ROLE = /^role ".*" does not exist$/;

const TABLES = `select c.relname as name, c.relkind in ('v', 'm') as "isView", coalesce((
    select json_agg(json_build_object(
      'name', a.attname, 'type', format_type(a.atttypid, a.atttypmod), 'isNotNull', a.attnotnull,
      'isKey', exists (select from pg_constraint k where k.conrelid = c.oid and k.contype in ('p', 'f') and a.attnum = any(k.conkey))
    ) order by a.attnum) from pg_attribute a where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
  ), '[]') as columns
  from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'p', 'v', 'm', 'f') and n.nspname not in ('pg_catalog', 'information_schema')`;

function problemWith(sql: string, { code = "", message, position }: ServerError): SqlProblem {
  const offset = position ? [...sql].slice(0, Number(position) - 1).join("").length : null;
  // `auth.users` may be in a schema that the hosting made, and the catalogue differs between versions.
  const isElsewhere =
    /^relation "(?!public\.)[^"]*\./.test(message) || /\b(pg_[a-z_]+\b(?!\s*\()|information_schema)/i.test(sql);
  const kind = PROBLEMS[code] ?? "unsure";
  // A name that the `from` clause lacks is a mistake in the statement, not a missing table.
  if (kind === "table" && !message.startsWith("relation")) return { kind: "invalid", message, offset };
  return { kind: isElsewhere && kind !== "invalid" ? "unsure" : kind, message, offset };
}

async function build(database: PGlite, schema: InspectionJob["schema"]): Promise<Inspection["refusal"]> {
  for (const file of schema) {
    for (const sql of file) {
      if (SHAPES_NOTHING.test(scanSql(sql, postgresDialect)[0].verb)) continue;
      try {
        await database.exec(sql);
      } catch (thrown) {
        if (!LACKS_ROLE.test((thrown as Error).message)) return { sql, problem: problemWith(sql, thrown as Error) };
      }
    }
    await database.exec("reset all; set search_path to public");
  }
  return null;
}

async function fieldsOf(database: PGlite, sql: string, types: number[] = []): Promise<readonly Field[]> {
  const { parse, describe, sync } = protocol.serialize;
  try {
    const { messages } = await database.execProtocol(
      Buffer.concat([parse({ text: sql, types }), describe({ type: "S" }), sync()]),
    );
    return (messages.find(({ name }) => name === "rowDescription") as { fields?: Field[] })?.fields ?? [];
  } catch (thrown) {
    const { code, message } = thrown as ServerError;
    const index = code === UNDETERMINED_PARAMETER ? Number(/\$(\d+)/.exec(message)?.[1]) - 1 : -1;
    if (!(index >= 0) || types[index]) throw thrown;
    const known = Array.from({ length: Math.max(types.length, index + 1) }, (_, at) => types[at] ?? OID.inferred);
    return fieldsOf(database, sql, known.with(index, OID.text));
  }
}

/**
 * Whether the result's types may depend on the values, as in `select price * ?`. Placeholders from the last `where` on
 * cannot affect them.
 */
function mayDependOnValues(sql: string): boolean {
  const tokens = tokenize(sql, postgresDialect);
  const words = keywordsOf(tokens);
  const firstMark = tokens.findIndex(({ kind }) => kind === "mark");
  const lastList = Math.max(words.lastIndexOf("select"), words.lastIndexOf("returning"));
  return firstMark >= 0 && !(words.indexOf("where", lastList) >= 0 && words.indexOf("where", lastList) < firstMark);
}

export async function inspectWith(database: PGlite, job: InspectionJob): Promise<Inspection> {
  const refusal = await build(database, job.schema);
  if (refusal) return { tables: [], refusal, statements: {} };
  const arrays = await database.query<{ oid: number }>("select oid from pg_type where typcategory = 'A'");
  const arrayTypes = new Set(arrays.rows.map(({ oid }) => oid));
  const statements: Record<string, StatementReport> = {};
  for (const sql of job.statements) {
    const columnOf = ({ name, tableID, dataTypeID }: Field): ResultColumn => {
      if (tableID === 0 && mayDependOnValues(sql)) return { name, kind: null };
      return { name, kind: arrayTypes.has(dataTypeID) ? "list" : kindOfType(dataTypeID) };
    };
    statements[sql] = await fieldsOf(database, sql).then(
      (fields) => ({ columns: fields.map(columnOf) }),
      (thrown) => ({ problem: problemWith(sql, thrown) }),
    );
  }
  return { tables: (await database.query<TableShape>(TABLES)).rows, refusal, statements };
}
