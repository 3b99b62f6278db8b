import { scanSql } from "./statement.ts";

// Analysis cannot know which engine will run the SQL, so it asks both.
const underBothEngines = (sql: string) => [...scanSql(sql, "sqlite"), ...scanSql(sql, "postgres")];

/** True only if the SQL surely changes nothing. */
export const isReadOnlySql = (sql: string): boolean => underBothEngines(sql).every((statement) => statement.reads);

/** The tables that the SQL names, in lower case. */
export function tablesOf(sql: string): { read: string[]; written: string[] } {
  const statements = underBothEngines(sql);
  return {
    read: [...new Set(statements.flatMap((statement) => statement.tablesRead))],
    written: [...new Set(statements.flatMap((statement) => statement.tablesWritten))],
  };
}
