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
const APPS = [
  ...readdirSync(`${ROOT}tests/apps`).map((name) => `tests/apps/${name}`),
  "runtime/cli/template",
  "site/server",
];

type Files = ReadonlyMap<string, string>;

function filesOf(app: string): Files {
  const paths = readdirSync(`${ROOT}${app}`, { recursive: true, encoding: "utf8" }).filter((path) =>
    /\.(qwe|sql)$/.test(path),
  );
  return new Map(paths.map((path) => [path.replaceAll("\\", "/"), readFileSync(`${ROOT}${app}/${path}`, "utf8")]));
}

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

const engines = new Set<string>();

describe.each(APPS)("%s", (app) => {
  const files = filesOf(app);

  test("checks clean, and each use of a renamed column is found", async () => {
    const { database, errors } = await checked(files);
    expect(errors).toEqual([]);
    expect(database.possible).not.toEqual([]);
    for (const { dialect } of database.possible) engines.add(dialect.name);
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

test("the apps cover both engines", () => expect([...engines].sort()).toEqual(["PostgreSQL", "SQLite"]));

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
