// Which files are migrations, and which of their statements run. The checker reads them by the same rules.

import type { Dialect } from "./dialect.ts";
import { type Statement, scanSql } from "./sql/statement.ts";

export const DEFAULT_MIGRATIONS_FOLDER = "migrations";

/** A name that opens with a dot is an editor's lock, or what macOS puts beside each file in an archive. */
export const migrationNames = (names: readonly string[]): string[] =>
  names.filter((name) => /^[^.].*\.sql$/is.test(name)).sort();

const isWrapping = ({ verb, control }: Statement) => control?.action === "begin" || verb === "commit" || verb === "end";

/** The file runs in a transaction anyway, so the `begin` and `commit` that people write round it are left out. */
export const runnableStatements = (sql: string, dialect: Dialect): Statement[] =>
  scanSql(sql, dialect).filter((statement) => !isWrapping(statement));
