// Which files are migrations, and which of their statements run. The checker reads them by the same rules.

import type { Dialect } from "./dialect.ts";
import { type Statement, scanSql } from "./sql/statement.ts";

export const DEFAULT_MIGRATIONS_FOLDER = "migrations";

export interface MigrationFile {
  readonly name: string;
  readonly path: string;
  /** The engine whose folder it is in. Null if it runs on any. */
  readonly dialect: Dialect | null;
}

/** A name that opens with a dot is an editor's lock, or what macOS puts beside each file in an archive. */
const isMigration = (name: string) => /^[^.].*\.sql$/is.test(name);

/** The files directly in the folder, and those in its folder for each of these engines. Null if there is no such folder. */
export function migrationFiles(
  files: { listFolder(path: string): string[] | null },
  folder: string,
  dialects: readonly Dialect[],
): MigrationFile[] | null {
  if (files.listFolder(folder) === null) return null;
  return [null, ...dialects].flatMap((dialect) => {
    const place = folder.replace(/\/+$/, "") + (dialect ? `/${dialect.migrationsFolder}` : "");
    const names = (files.listFolder(place) ?? []).filter(isMigration);
    return names.map((name) => ({ name, path: `${place}/${name}`, dialect }));
  });
}

/** The migrations that run on one engine, in order. An engine's own file replaces a shared one of the same name. */
export function migrationsFor<File extends MigrationFile>(dialect: Dialect, files: readonly File[]): File[] {
  const ownLast = [null, dialect].flatMap((owner) => files.filter((file) => file.dialect === owner));
  const byName = new Map(ownLast.map((file) => [file.name, file]));
  return [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

const isWrapping = ({ verb, control }: Statement) => control?.action === "begin" || verb === "commit" || verb === "end";

/** The file runs in a transaction anyway, so the `begin` and `commit` that people write round it are left out. */
export const runnableStatements = (sql: string, dialect: Dialect): Statement[] =>
  scanSql(sql, dialect).filter((statement) => !isWrapping(statement));
