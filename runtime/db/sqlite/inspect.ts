// SQLite's answers to the checker, from a database in memory.

import type { SqliteCell, SqliteConnection } from "../../context/host-database.ts";
import type {
  ColumnKind,
  Inspection,
  InspectionJob,
  InspectSql,
  SqlProblem,
  StatementReport,
  TableShape,
} from "../../context/sql-inspection.ts";
import { scanSql } from "../sql/statement.ts";
import { keywordAt, type Token, tokenize } from "../sql/tokens.ts";
import { sqliteDialect } from "./dialect.ts";
import { findRebuilds } from "./migration.ts";
import { declaredType, isDec } from "./typing/types.ts";

function kindOf(declared: string | null): ColumnKind | null {
  const type = declaredType(declared);
  if (isDec(type)) return "dec";
  if (type.kind === "bool" || type.kind === "float") return type.kind;
  if (type.kind === "text") return "str";
  // `interval` and `point` have an integer's affinity by accident, and hold text.
  if (type.kind === "int")
    return /int(eger|\d)?\b/i.test(`${declared}`) && !/point/i.test(`${declared}`) ? "int" : null;
  return /^blob$/i.test(`${declared}`) ? "bytes" : null;
}

const PROBLEMS: readonly [RegExp, SqlProblem["kind"]][] = [
  [/^no such table: (?:main\.)?(.+)/s, "table"],
  [/^no such column: "?([^"]+)/, "column"],
  [/ has no column named (.+)/s, "column"],
  [/^cannot join using column (.+) - /s, "column"],
  [/^no such (?:function|collation sequence): (.+)/s, "invalid"],
  [/^wrong number of arguments to function (.+)\(\)$/s, "invalid"],
  [/^cannot modify (.+) because it is a view$/s, "invalid"],
  [/ BY term out of range |^sub-select returns \d+ columns|^row value misused$/, "invalid"],
  [/^ambiguous column name: (.+)/s, "invalid"],
  [/^near "(.+)": syntax error$/s, "invalid"],
  [/^unrecognized token: "(.+)"$/s, "invalid"],
  [/^incomplete input$|^\d+ values for \d+ columns$| values were supplied$|^misuse of aggregate/, "invalid"],
  [/^all VALUES must have|^ON CONFLICT clause does not match|the same number of result columns$/, "invalid"],
];

const TABLES = `select t.name, t.type = 'view', t.sql from sqlite_master t
  where t.type in ('table', 'view') and t.name not glob 'sqlite_*' union all
  select t.name, t.type = 'view', t.sql from sqlite_temp_master t where t.type in ('table', 'view')`;
const COLUMNS = `select name, type, "notnull" or (pk and lower(type) = 'integer'),
  pk or name in (select "from" from pragma_foreign_key_list(?)), dflt_value from pragma_table_xinfo(?)`;

/** An `integer primary key` has no index, so the primary key is asked for by itself. */
const UNIQUE_KEYS = `select json_group_array(lower(name)) from pragma_table_info(?) where pk having count(*) > 0 union all
  select json_group_array(lower(c.name)) from pragma_index_list(?) i, pragma_index_info(i.name) c
  where i."unique" and i.origin <> 'pk' group by i.name`;

class Inspector {
  constructor(private readonly connection: SqliteConnection) {}

  private rows(sql: string, ...values: SqliteCell[]): SqliteCell[][] {
    return this.connection.prepare(sql).all(values);
  }

  private complaintAbout(sql: string): string | null {
    try {
      this.connection.prepare(sql);
      return null;
    } catch (thrown) {
      return (thrown as Error).message;
    }
  }

  /** SQLite's message quotes what it stumbled on, but gives no position. */
  private offsetOf(sql: string, message: string, quoted: string | undefined): number | null {
    const tokens = tokenize(sql, sqliteDialect);
    if (quoted === undefined) return message === "incomplete input" ? (tokens.at(-1)?.start ?? null) : null;
    if (/^(near|unrecognized)/.test(message)) {
      const isCulprit = ({ start, end }: Token) =>
        sql.startsWith(quoted, start) &&
        this.complaintAbout(sql.slice(0, Math.max(end, start + quoted.length))) === message;
      return tokens.find(isCulprit)?.start ?? null;
    }
    const [name, qualifier] = quoted.toLowerCase().split(".").reverse();
    const isCulprit = ({ kind, text }: Token, index: number) =>
      (kind === "word" || kind === "name") &&
      text.toLowerCase() === name &&
      (keywordAt(tokens, index - 1) === "." ? tokens[index - 2]?.text.toLowerCase() : undefined) === qualifier;
    return tokens.find(isCulprit)?.start ?? null;
  }

  problemWith(sql: string, { message }: Error): SqlProblem {
    const [pattern, kind] = PROBLEMS.find(([one]) => one.test(message)) ?? [];
    if (!pattern || !kind) return { kind: "unsure", message, offset: null };
    return { kind, message, offset: this.offsetOf(sql, message, pattern.exec(message)?.[1]) };
  }

  /** Renames a table as `wrapMigration` does, so that other tables' references stay with its old name. */
  private putAside(sql: string): void {
    const before = ["pragma foreign_keys = off", "pragma legacy_alter_table = on"];
    const after = ["pragma foreign_keys = on", "pragma legacy_alter_table = off"];
    for (const each of [...before, sql, ...after]) this.connection.prepare(each).run([]);
  }

  /** Runs one migration file. */
  private migrate(file: readonly string[]): Inspection["refusal"] {
    const statements = file.map((sql) => scanSql(sql, sqliteDialect)[0]);
    const { puttingAside } = findRebuilds(statements.filter(Boolean));
    for (const [index, sql] of file.entries()) {
      const verb = keywordAt(tokenize(sql, sqliteDialect), 0);
      if (verb === "attach" || /^pragma\b.*writable_schema/is.test(sql))
        return { sql, problem: { kind: "unsure", message: "part of the schema is kept elsewhere", offset: null } };
      try {
        // Run only what shapes the schema. The rest fills or tunes a database, and `vacuum into` would write a real
        // file.
        if (puttingAside.includes(statements[index])) this.putAside(sql);
        else if (["create", "alter", "drop"].includes(verb)) this.connection.prepare(sql).run([]);
      } catch (thrown) {
        return { sql, problem: this.problemWith(sql, thrown as Error) };
      }
    }
    return null;
  }

  build(schema: InspectionJob["schema"]): Inspection["refusal"] {
    for (const file of schema) {
      const refusal = this.migrate(file);
      if (refusal) return refusal;
    }
    return null;
  }

  tables(): TableShape[] {
    const columnsOf = (table: SqliteCell) => {
      // A view of a table that is gone has no columns to tell of.
      if (this.complaintAbout(`select * from ${sqliteDialect.quote(`${table}`)}`) !== null) return [];
      return this.rows(COLUMNS, table, table).map(([name, type, isNotNull, isKey, fallback]) => ({
        name: `${name}`,
        type: `${type}`.toLowerCase(),
        isNotNull: Number(isNotNull) !== 0,
        isKey: Number(isKey) !== 0,
        fallback: fallback === null ? undefined : `${fallback}`,
      }));
    };
    return this.rows(TABLES).map(([name, isView, definition]) => ({
      name: `${name}`,
      isView: Number(isView) !== 0,
      columns: columnsOf(name),
      definition: `${definition}`.toLowerCase(),
      uniqueKeys: Number(isView) ? [] : this.rows(UNIQUE_KEYS, name, name).map(([columns]) => JSON.parse(`${columns}`)),
    }));
  }

  report(sql: string): StatementReport {
    try {
      const statement = this.connection.prepare(sql);
      // A compound select reports the types of one of its parts only.
      const isCompound = /\bunion\b/i.test(sql);
      const columns = statement.columns().map(({ name, type }) => ({ name, kind: isCompound ? null : kindOf(type) }));
      return { columns };
    } catch (thrown) {
      return { problem: this.problemWith(sql, thrown as Error) };
    }
  }
}

function inspect(connection: SqliteConnection, job: InspectionJob): Inspection {
  const inspector = new Inspector(connection);
  const refusal = inspector.build(job.schema);
  if (refusal) return { tables: [], refusal, statements: {} };
  const statements = Object.fromEntries(job.statements.map((sql) => [sql, inspector.report(sql)]));
  return { tables: inspector.tables(), refusal, statements };
}

/** Takes only the jobs for SQLite. */
export const sqliteInspector =
  (openInMemory: () => SqliteConnection): InspectSql =>
  (job) => {
    if (job.engine !== sqliteDialect.name) return null;
    const connection = openInMemory();
    try {
      return inspect(connection, job);
    } finally {
      connection.close();
    }
  };
