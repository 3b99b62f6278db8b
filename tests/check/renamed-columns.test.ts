// Renames each column of each app in tests/apps in turn, with a last migration, and expects the checker to find every
// statement that names it. An app needs no setting up here: its engines are those on which its migrations build.

import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { PGlite } from "@electric-sql/pglite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { checkProgram } from "../../runtime/analysis/check/check.ts";
import { namesIn } from "../../runtime/analysis/database/schema.ts";
import { GAP } from "../../runtime/analysis/database/texts.ts";
import { BUILTINS } from "../../runtime/builtins/index.ts";
import type { Inspection, InspectionJob, InspectSql } from "../../runtime/context/sql-inspection.ts";
import { scanSql } from "../../runtime/db/sql/statement.ts";
import { inspectWith } from "../../runtime/hosts/node/pglite-inspect.ts";
import { createSqlInspector } from "../../runtime/hosts/node/sql-inspector.ts";
import { View } from "../../runtime/language-service/view.ts";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));

type Files = ReadonlyMap<string, string>;

function filesOf(app: string): Files {
  const paths = readdirSync(`${ROOT}${app}`, { recursive: true, encoding: "utf8" }).filter((path) =>
    /\.(qwe|sql)$/.test(path),
  );
  return new Map(paths.map((path) => [path.replaceAll("\\", "/"), readFileSync(`${ROOT}${app}/${path}`, "utf8")]));
}

/** The same app for SQLite: only its target and its migration differ. */
function onSqlite(files: Files): Files {
  const ported = (text: string) =>
    text
      .replace(/postgres:\/\/[^"]*/, "app.db")
      .replaceAll(" generated always as identity", "")
      .replaceAll(" bytea", " blob");
  return new Map([...files].map(([path, text]) => [path, ported(text)]));
}

const INVOICING = filesOf("tests/apps/invoicing");
const FOLDERS = [
  ...readdirSync(`${ROOT}tests/apps`).map((name) => `tests/apps/${name}`),
  "runtime/cli/template",
  "site/server",
];
const APPS: [string, Files][] = [
  ...FOLDERS.map((folder): [string, Files] => [folder, filesOf(folder)]),
  ["tests/apps/invoicing on SQLite", onSqlite(INVOICING)],
];

let pglite: PGlite;
beforeAll(async () => {
  pglite = await PGlite.create();
}, 120_000);
afterAll(() => pglite.close());

const inspectSqlite = createSqlInspector("wait");

/** One PGlite serves every rename, in place of a process for each. The first pass only collects the jobs for it. */
async function checked(files: Files) {
  const answers = new Map<string, Inspection>();
  const jobs: InspectionJob[] = [];
  const inspectSql: InspectSql = (job) => {
    if (job.engine === "SQLite") return inspectSqlite(job);
    if (!answers.has(JSON.stringify(job))) jobs.push(job);
    return answers.get(JSON.stringify(job)) ?? null;
  };
  const read = (path: string) => files.get(path) ?? null;
  const listFolder = (folder: string) => namesIn(folder, files.keys());
  for (;;) {
    const { typer, database } = new View({ main: "main.qwe", builtins: BUILTINS, read, listFolder, inspectSql });
    const job = jobs.pop();
    if (!job) return { database, errors: checkProgram(typer).filter(({ level }) => level === "error") };
    await pglite.exec("drop schema public cascade; create schema public");
    answers.set(JSON.stringify(job), await inspectWith(pglite, job));
  }
}

function withRename(files: Files, table: string, column: string): Files {
  const folders = [...files.keys()].flatMap((path) => /^(.*)\/[^/]*\.sql$/.exec(path)?.[1] ?? []);
  const rename = `alter table "${table}" rename column "${column}" to renamed_away`;
  return new Map([...files, ...folders.map((folder) => [`${folder}/zzz.sql`, rename] as const)]);
}

describe.each(APPS)("%s", (_, files) => {
  test("checks clean, and each use of a renamed column is found", async () => {
    const { database, errors } = await checked(files);
    expect(errors).toEqual([]);
    expect(database.possible).not.toEqual([]);
    const tables = database.tables.filter(({ name, isView }) => !isView && !name.startsWith("_quillo_"));
    const texts = [...database.sites.values()].flatMap((site) => site.texts).filter(({ text }) => !text.includes(GAP));
    const missed: string[] = [];
    for (const table of tables) {
      for (const { name } of table.columns) {
        const found = (await checked(withRename(files, table.name, name))).errors;
        for (const { text, parts } of texts) {
          const [{ tablesRead, tablesWritten }] = scanSql(text, database.possible[0].dialect);
          const owners = tables.filter(
            (other) =>
              [...tablesRead, ...tablesWritten].includes(other.name) && other.columns.some((one) => one.name === name),
          );
          // Where two of its tables have such a column, only an engine can tell which is meant.
          const namesIt =
            owners.length === 1 && owners[0] === table && new RegExp(`(?<![:'\\w]|as )${name}(?![\\w'(])`).test(text);
          const isFound = found.some(({ at }) =>
            parts.some(({ node }) => node.at.file === at.file && node.at.start <= at.start && at.end <= node.at.end),
          );
          if (namesIt && !isFound) missed.push(`${table.name}.${name} in ${text}`);
        }
      }
    }
    expect(missed).toEqual([]);
  }, 300_000);
});

/** Follows a rename as an author would: by changing each name that the checker reports in SQL, until there is none. */
async function withSqlMended(files: Files) {
  const result = await checked(files);
  const at = result.errors.find(({ code }) => code === "sql_column_unknown")?.at;
  if (!at) return { ...result, files };
  const text = files.get(at.file) as string;
  return withSqlMended(new Map(files).set(at.file, `${text.slice(0, at.start)}renamed_away${text.slice(at.end)}`));
}

test.each([
  ["PostgreSQL", INVOICING],
  ["SQLite", onSqlite(INVOICING)],
])(
  "each field that is read from an invoice's `select *` is found on %s",
  async (engine, app) => {
    for (const column of ["firm", "customer", "email", "amount", "paid", "due", "sent"]) {
      const { database, errors, files } = await withSqlMended(withRename(app, "invoices", column));
      expect(database.possible.map(({ dialect }) => dialect.name)).toEqual([engine]);
      const reads = [...files].flatMap(([path, text]) =>
        [...text.matchAll(new RegExp(`(?<=\\binvoice\\.)${column}\\b`, "g"))].map(({ index }) => `${path}:${index}`),
      );
      const found = errors.filter(({ code }) => code === "field_unknown").map(({ at }) => `${at.file}:${at.start}`);
      expect(reads).not.toEqual([]);
      expect(found.sort()).toEqual(reads.sort());
    }
  },
  120_000,
);

test.each([
  ["subject", "field_unknown"],
  ["urgent", "record_mismatch"],
])(
  "a field of `select *` is found where the help desk reads it: %s",
  async (column, wanted) => {
    const files = new Map(filesOf("tests/apps/help-desk"));
    // With the statements mended, what is left are the fields.
    for (const [path, text] of files)
      if (path.endsWith(".qwe"))
        files.set(
          path,
          text.replace(new RegExp(`(?<=\\bt\\.|into tickets \\([^)]*|set )${column}\\b`, "g"), "renamed_away"),
        );
    const { errors } = await checked(withRename(files, "tickets", column));
    expect(errors.map(({ code }) => code)).toContain(wanted);
  },
  60_000,
);
