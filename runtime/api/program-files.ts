// Finds the program, and its tests, that a path stands for.

import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isTestFile } from "../analysis/resolve/files.ts";
import { pathFrom } from "../hosts/node/paths.ts";
import { ProgramError } from "./diagnostics.ts";

export interface MainFile {
  /** Absolute. */
  readonly folder: string;
  readonly main: string;
}

const stat = (path: string) => statSync(path, { throwIfNoEntry: false });

/** `given` is a main file or its folder. */
export function findMain(given = "."): MainFile {
  const path = stat(given)?.isDirectory() ? join(given, "main.qwe") : given;
  if (stat(path)?.isFile()) return { folder: dirname(resolve(path)), main: basename(path) };
  throw new ProgramError(`there is no file ${path}${stat(`${path}.qwe`) ? `: did you mean ${path}.qwe?` : ""}`);
}

export const hasMain = (folder: string): boolean => existsSync(join(folder, "main.qwe"));

/** This folder or the nearest above it that has a main.qwe; null if none does. */
export function programAround(folder: string): string | null {
  if (hasMain(folder)) return folder;
  return dirname(folder) === folder ? null : programAround(dirname(folder));
}

/** What a folder and its subfolders hold, other than folders. Hidden names and installed packages are left out. */
export function entriesUnder(
  folder: string,
  enters = (_subfolder: string) => true,
): { path: string; isFile: boolean }[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
    if (entry.isDirectory()) return enters(path) ? entriesUnder(path, enters) : [];
    return { path, isFile: entry.isFile() };
  });
}

/** The .qwe files under a folder. A subfolder with its own main file is another program, and is skipped. */
export function sourceFilesIn(folder: string): string[] {
  const entries = entriesUnder(folder, (subfolder) => !hasMain(subfolder));
  return entries.map(({ path }) => path).filter((path) => path.endsWith(".qwe"));
}

/** `given` is a main file, a folder or one file of tests. `files` are relative to the program's folder. */
export function findTests(given: string): MainFile & { files: string[] } {
  const path = resolve(given);
  const stats = stat(path);
  if (!stats) throw new ProgramError(`there is no ${given} (to choose tests by name, use --filter)`);
  const start = stats.isFile() ? dirname(path) : path;
  const program = findMain(stats.isFile() && !isTestFile(path) ? given : (programAround(start) ?? start));
  const files = isTestFile(path) ? [path] : sourceFilesIn(start).filter(isTestFile).sort();
  return { ...program, files: files.map((file) => pathFrom(program.folder, file)) };
}
