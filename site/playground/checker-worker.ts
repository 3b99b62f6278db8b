// Answers the editor's questions about the program. It only reads the program, so it needs no sandbox.

import {
  BUILTINS_WITH_TESTING,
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

function serviceFor(documents: Documents): LanguageService {
  const read = (path: string) => documents.get(path) ?? null;
  const entry = (path: string) => (documents.has(path) ? { path, text: read(path) ?? "" } : undefined);
  const builtins = BUILTINS_WITH_TESTING;
  const listFolder = (folder: string) => namesIn(folder, documents.keys());
  const entries = { main: MAIN_FILE, prelude: entry(SETUP), extra: entry(SCENARIO) };
  return new LanguageService({ ...entries, builtins, read, listFolder, inspectSql });
}

const questions = {
  findings: (documents: Documents): Finding[] =>
    serviceFor(documents)
      .findings()
      .map(({ at, level, message, hint }) => ({ ...at, level, text: hint ? `${message}\n${hint}` : message })),
  completions: (documents: Documents, name: string, offset: number) => serviceFor(documents).completions(name, offset),
  hover: (documents: Documents, name: string, offset: number) => serviceFor(documents).hover(name, offset),
};

export type Questions = typeof questions;

addEventListener("message", async ({ data: { name, args }, ports: [port] }) => {
  const ask = () => Reflect.apply(questions[name as keyof Questions], null, args);
  const answer = ask();
  const lackedSqlite = loading !== null && inspector === null;
  if (lackedSqlite) inspector = await loading;
  port.postMessage(lackedSqlite ? ask() : answer);
});
