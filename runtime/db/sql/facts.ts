import { ENGINES } from "../engines.ts";
import { scanSql } from "./statement.ts";

// Analysis cannot know which engine will run the SQL, so it asks each.
const underEachEngine = (sql: string) => ENGINES.flatMap(({ dialect }) => scanSql(sql, dialect));

/** True only if the SQL surely changes nothing. */
export const isReadOnlySql = (sql: string): boolean => underEachEngine(sql).every((statement) => statement.reads);

/** The tables that the SQL names, in lower case. */
export function tablesOf(sql: string): { read: string[]; written: string[] } {
  const statements = underEachEngine(sql);
  return {
    read: [...new Set(statements.flatMap((statement) => statement.tablesRead))],
    written: [...new Set(statements.flatMap((statement) => statement.tablesWritten))],
  };
}
