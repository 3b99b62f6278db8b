// Answers the editor's questions about the program. It only reads the program, so it needs no sandbox.

import { BUILTINS_WITH_TESTING, LanguageService, type Level, MAIN_FILE, SCENARIO, SETUP, type Span } from "#language";
import type { Documents } from "./documents.ts";

export interface Finding extends Span {
  readonly level: Level;
  readonly text: string;
}

function serviceFor(documents: Documents): LanguageService {
  const read = (path: string) => documents.get(path) ?? null;
  const entry = (path: string) => (documents.has(path) ? { path, text: read(path) ?? "" } : undefined);
  const builtins = BUILTINS_WITH_TESTING;
  return new LanguageService({ main: MAIN_FILE, prelude: entry(SETUP), extra: entry(SCENARIO), builtins, read });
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

addEventListener("message", ({ data: { name, args }, ports: [port] }) => {
  port.postMessage(Reflect.apply(questions[name as keyof Questions], null, args));
});
