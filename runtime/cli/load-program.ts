import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { Exit } from "../context/signals.ts";
import { toFailure } from "../context/to-failure.ts";
import { writeError } from "../hosts/node/output.ts";
import { type Analysed, CompileError } from "../program.ts";
import { isError } from "../syntax/diagnostic.ts";
import { renderDiagnostic } from "../syntax/render.ts";
import { describeFailure } from "../values/failure.ts";

export interface MainFile {
  /** Absolute. */
  readonly folder: string;
  readonly main: string;
}

export function stopWith(message: string): never {
  writeError(`quillo: ${message}\n`);
  return process.exit(1);
}

/** A command's FILE or FOLDER argument. Ends the process if there is no such program. */
export function findMain(given = "."): MainFile {
  const stat = (path: string) => statSync(path, { throwIfNoEntry: false });
  const path = stat(given)?.isDirectory() ? join(given, "main.qwe") : given;
  if (!stat(path)?.isFile())
    stopWith(`there is no file ${path}${stat(`${path}.qwe`) ? `: did you mean ${path}.qwe?` : ""}`);
  return { folder: dirname(resolve(path)), main: basename(path) };
}

/** This folder or the nearest above it that has a main.qwe; null if none does. */
export function programAround(folder: string): string | null {
  if (existsSync(join(folder, "main.qwe"))) return folder;
  return dirname(folder) === folder ? null : programAround(dirname(folder));
}

/** Writes the findings to stderr, and the count of errors if there are any. */
export function reportDiagnostics({ diagnostics, sources }: Pick<Analysed, "diagnostics" | "sources">): void {
  const reports = diagnostics.map((diagnostic) => `${renderDiagnostic(diagnostic, sources.get(diagnostic.at.file))}\n`);
  const errors = diagnostics.filter(isError).length;
  writeError(reports.join("") + (errors > 0 ? `quillo: ${errors} ${errors === 1 ? "error" : "errors"}\n` : ""));
}

/** Reports what `load` threw, and gives the exit status for it. */
export function reportLoadProblem(thrown: unknown): number {
  if (thrown instanceof Exit) return thrown.status;
  if (thrown instanceof CompileError) reportDiagnostics(thrown.compiled);
  else writeError(`quillo: ${describeFailure(toFailure(thrown))}\n`);
  return 1;
}
