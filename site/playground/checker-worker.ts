// Answers the editor's questions about the program. It only reads the program, so it needs no sandbox.

import {
  BUILTINS_WITH_TESTING,
  formatSource,
  type InspectSql,
  LanguageService,
  type Level,
  loadSqlInspector,
  MAIN_FILE,
  namesIn,
  SCENARIO,
  SETUP,
  type Span,
} from "#language";
import type { Documents } from "./documents.ts";

export interface Finding extends Span {
  readonly level: Level;
  readonly text: string;
}

/** SQLite is a large download, so it is fetched when the checker first has a schema to build. */
let inspector: InspectSql | null = null;
let loading: Promise<InspectSql | null> | null = null;

const inspectSql: InspectSql = (job) => {
  loading ??= loadSqlInspector().catch(() => null);
  return inspector?.(job) ?? null;
};

function serviceFor(documents: Documents, extra = SCENARIO): LanguageService {
  const read = (path: string) => documents.get(path) ?? null;
  const entry = (path: string) => (documents.has(path) ? { path, text: read(path) ?? "" } : undefined);
  const builtins = BUILTINS_WITH_TESTING;
  const listFolder = (folder: string) => namesIn(folder, documents.keys());
  const entries = { main: MAIN_FILE, prelude: entry(SETUP), extra: entry(extra) };
  return new LanguageService({ ...entries, builtins, read, listFolder, inspectSql });
}

/** The program's findings, then those of each file that it does not load, such as a file of tests. */
function findingsIn(documents: Documents) {
  const program = serviceFor(documents);
  const unloaded = [...documents.keys()].filter((path) => path.endsWith(".qwe") && program.textOf(path) === undefined);
  const findingsOf = (path: string) =>
    serviceFor(documents, path)
      .findings()
      .filter(({ at }) => at.file === path);
  return [...program.findings(), ...unloaded.flatMap(findingsOf)];
}

const questions = {
  format: formatSource,
  findings: (documents: Documents): Finding[] =>
    findingsIn(documents).map(({ at, level, message, hint }) => ({
      ...at,
      level,
      text: hint ? `${message}\n${hint}` : message,
    })),
  completions: (documents: Documents, name: string, offset: number) => serviceFor(documents).completions(name, offset),
  hover: (documents: Documents, name: string, offset: number) => serviceFor(documents).hover(name, offset),
  rename: (documents: Documents, name: string, offset: number, to: string) =>
    serviceFor(documents).rename(name, offset, to),
};

export type Questions = typeof questions;

addEventListener("message", async ({ data: { name, args }, ports: [port] }) => {
  const ask = () => Reflect.apply(questions[name as keyof Questions], null, args);
  const answer = await ask();
  const lackedSqlite = loading !== null && inspector === null;
  if (lackedSqlite) inspector = await loading;
  port.postMessage(lackedSqlite ? await ask() : answer);
});
