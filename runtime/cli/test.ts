import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { isTestFile } from "../analysis/resolve/files.ts";
import { writeOutput } from "../hosts/node/output.ts";
import { testEnvironment } from "../hosts/node/test-environments.ts";
import { runTests } from "../testing/run-tests.ts";
import type { TestEnvironment } from "../testing/stage.ts";
import { findMain, type MainFile, programAround, stopWith } from "./load-program.ts";

export interface TestFlags {
  readonly filter?: string;
  readonly verbose?: boolean;
  readonly postgres?: string;
}

/** A folder with a main file of its own is another program's. */
function testFilesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
    if (entry.isDirectory()) return existsSync(join(path, "main.qwe")) ? [] : testFilesIn(path);
    return isTestFile(path) ? [path] : [];
  });
}

/** The program and the files of tests that a path stands for. */
function locate(given: string): MainFile & { files: string[] } {
  const path = resolve(given);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) stopWith(`there is no ${given} (to choose tests by name, use --filter)`);
  const start = stats.isFile() ? dirname(path) : path;
  const program = findMain(stats.isFile() && !isTestFile(path) ? given : (programAround(start) ?? start));
  return { ...program, files: isTestFile(path) ? [path] : testFilesIn(start).sort() };
}

/** `quillo test`. Gives the exit status. */
export async function test(given: string, { filter, verbose, postgres }: TestFlags): Promise<number> {
  const { folder, main, files } = locate(given);
  let usedStandIn = false;
  const newEnvironment = (): TestEnvironment => {
    const environment = testEnvironment(folder, postgres);
    const rewriteDatabase = (target: string) => {
      const rewritten = environment.rewriteDatabase?.(target) ?? target;
      usedStandIn ||= postgres === undefined && rewritten !== target;
      return rewritten;
    };
    return { ...environment, rewriteDatabase };
  };
  const { passed, failed } = await runTests({
    main,
    files: files.map((path) => relative(folder, path).replaceAll(sep, "/")),
    filter,
    verbose,
    newEnvironment,
    write: (text) => writeOutput(`${text}\n`),
  });
  if (usedStandIn) {
    writeOutput(
      "note: SQLite stood in for PostgreSQL, and their SQL differs: pass --postgres URL to test on the real thing\n",
    );
  }
  if (passed + failed === 0) {
    const why = filter
      ? `no test's name holds "${filter}"`
      : 'no tests: write `test "name" { ... }` in a file such as app.test.qwe';
    stopWith(why);
  }
  return failed === 0 ? 0 : 1;
}
