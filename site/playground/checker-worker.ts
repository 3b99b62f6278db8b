// Answers the editor's questions about the program. It only reads the program, so it needs no sandbox.

import { analyse } from "../../runtime/program.ts";
import { BUILTINS_WITH_TESTING } from "../../runtime/testing/builtins.ts";
import { MAIN_FILE, SCENARIO, SETUP } from "../../runtime/testing/example.ts";
import type { Documents } from "./documents.ts";

export interface Finding {
  readonly name: string;
  readonly line: number;
  readonly start: number;
  readonly end: number;
  readonly level: "error" | "warning";
  readonly text: string;
}

function entriesOf(documents: Documents) {
  const entry = (path: string) => (documents.has(path) ? { path, text: documents.get(path) as string } : undefined);
  return { main: MAIN_FILE, prelude: entry(SETUP), extra: entry(SCENARIO), builtins: BUILTINS_WITH_TESTING };
}

const questions = {
  findings: (documents: Documents): Finding[] =>
    analyse({ readSource: (path) => documents.get(path) ?? null }, entriesOf(documents)).diagnostics.map(
      ({ at, level, message, hint }) => ({ ...at, name: at.file, level, text: hint ? `${message}\n${hint}` : message }),
    ),
  completions: (_d: Documents, _n: string, _o: number): { label: string }[] => [],
  hover: (
    _d: Documents,
    _n: string,
    _o: number,
  ): null | { start: number; end: number; heading: string; text: string; builtin?: string } => null,
};

export type Questions = typeof questions;

addEventListener("message", ({ data: { name, args }, ports: [port] }) => {
  port.postMessage(Reflect.apply(questions[name as keyof Questions], null, args));
});
