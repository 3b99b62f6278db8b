// The statements that make a program's schema: its migrations, and the `create` statements of its top level.

import type { Dialect } from "../../db/dialect.ts";
import {
  DEFAULT_MIGRATIONS_FOLDER,
  migrationFiles,
  migrationsFor,
  runnableStatements,
} from "../../db/migration-files.ts";
import { type Statement, scanSql } from "../../db/sql/statement.ts";
import { normalise } from "../../syntax/source.ts";
import { runsSql, type Site } from "./sites.ts";
import { GAP, type WrittenText } from "./texts.ts";

export interface ProgramFiles {
  /** Null if there is no such file, or folder. */
  readSource(path: string): string | null;
  listFolder(path: string): string[] | null;
}

/** `listFolder`, for files that are held as texts by their paths. */
export function namesIn(folder: string, paths: Iterable<string>): string[] | null {
  const prefix = `${folder.replace(/^\.\/|\/+$/g, "")}/`;
  const names = [...paths].filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  return names.length > 0 ? names.filter((name) => !name.includes("/")) : null;
}

export interface SchemaPlan {
  readonly steps: readonly (readonly string[])[];
  /** Where each top-level `create` among the steps is written. */
  readonly written: ReadonlyMap<string, { readonly text: WrittenText; readonly statement: Statement }>;
  /** The file that each statement of a migration is in, and the `db.migrate` that runs it. */
  readonly migrations: ReadonlyMap<string, { readonly path: string; readonly site: Site }>;
  /** Whether the program has migrations. If so, they are assumed to create every table. */
  readonly isWhole: boolean;
  /** Tables that the program creates or alters while it runs. Statements that use them are not checked. */
  readonly unsettled: ReadonlySet<string>;
}

const MIGRATIONS_TABLE = "create table _quillo_migrations (name text not null, sha256 text not null)";
const GAP_WORD = "_quillo_gap";
const CHANGES_SCHEMA = /^(create|alter|drop)$/;
/** Statements that may create any table, in a way that the checker cannot see. */
const OPAQUE = /^(attach|do|call|import)$/;
const KEEPS_SCHEMA = /^(select|values|insert|replace|update|delete|merge|pragma)$/;

const foldersOf = ({ texts }: Site) => (texts.length > 0 ? texts.map(({ text }) => text) : [DEFAULT_MIGRATIONS_FOLDER]);

function filesIn(files: ProgramFiles, folder: string, dialect: Dialect): { path: string; step: string[] }[] | null {
  const found = folder.includes(GAP) ? null : migrationFiles(files, folder, [dialect]);
  const statementsIn = (path: string) =>
    runnableStatements(normalise(files.readSource(path) ?? ""), dialect).map(({ sql }) => sql);
  return found && migrationsFor(dialect, found).map(({ path }) => ({ path, step: statementsIn(path) }));
}

/** `choice` picks among the folders of a `db.migrate` that has several, as in `is_local ? "sqlite" : "postgres"`. */
function planWith(files: ProgramFiles, sites: readonly Site[], dialect: Dialect, choice: number): SchemaPlan | null {
  const steps: string[][] = [];
  const written = new Map<string, { text: WrittenText; statement: Statement }>();
  const migrations = new Map<string, { path: string; site: Site }>();
  const unsettled = new Set<string>();
  const migrated = new Set<string>();
  const opensOnce = sites.filter(({ role }) => role === "open").length <= 1;
  for (const site of sites.toSorted((a, b) => (a.order ?? -1) - (b.order ?? -1))) {
    if (site.role === "migrate" && site.isOwn) {
      const folder = foldersOf(site).at(choice) ?? foldersOf(site)[0];
      const found = migrated.has(folder) ? [] : filesIn(files, folder, dialect);
      if (found === null) return null;
      migrated.add(folder);
      for (const { path, step } of found) {
        steps.push(step);
        for (const sql of step) migrations.set(sql, { path, site });
      }
    }
    for (const text of runsSql(site) ? site.texts : []) {
      for (const statement of scanSql(text.text.replaceAll(GAP, ` ${GAP_WORD} `), dialect)) {
        const { verb, sql, tablesWritten } = statement;
        const hasGap = sql.includes(GAP_WORD);
        // SQL that is unknown until run time may change the schema, unless the call asks for rows.
        const mayShape = hasGap
          ? !KEEPS_SCHEMA.test(verb) && (site.role === "count" || CHANGES_SCHEMA.test(verb))
          : OPAQUE.test(verb);
        if (mayShape && (site.isOwn || site.call === null)) return null;
        const isAlways = site.isOwn && site.order !== null && site.texts.length === 1 && opensOnce;
        if (verb === "create" && isAlways) {
          steps.push([sql]);
          written.set(sql, { text, statement });
        } else if (CHANGES_SCHEMA.test(verb) || verb === "select")
          for (const table of tablesWritten) unsettled.add(table);
      }
    }
  }
  if (steps.length === 0) return null;
  const isWhole = steps.length > written.size;
  return { steps: isWhole ? [[MIGRATIONS_TABLE], ...steps] : steps, written, migrations, isWhole, unsettled };
}

/** Each schema that the program may have on this engine. None if that cannot be known. */
export function planSchemas(files: ProgramFiles, sites: readonly Site[], dialect: Dialect): SchemaPlan[] {
  const choices = sites.filter(({ role, isOwn }) => role === "migrate" && isOwn).map((site) => foldersOf(site).length);
  const plans = Array.from({ length: Math.max(1, ...choices) }, (_, choice) => planWith(files, sites, dialect, choice));
  return plans.includes(null) ? [] : (plans as SchemaPlan[]);
}
