import { testEnvironment } from "../hosts/node/test-environments.ts";
import { runTests, type Tally } from "../testing/run-tests.ts";
import type { TestEnvironment } from "../testing/stage.ts";
import { ProgramError } from "./diagnostics.ts";
import { findTests } from "./program-files.ts";
import type { TestOptions } from "./testing.d.mts";

/** Runs the tests that a path stands for, and writes each line of the report as it comes. */
export async function testProgram(path: string, options: TestOptions, write: (text: string) => void): Promise<Tally> {
  const { filter, verbose, postgres } = options;
  const { folder, main, files } = findTests(path);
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
  const tally = await runTests({ main, files, filter, verbose, newEnvironment, write });
  if (usedStandIn)
    write("note: SQLite stood in for PostgreSQL, and their SQL differs: pass --postgres URL to test on the real thing");
  if (tally.passed + tally.failed > 0) return tally;
  throw new ProgramError(
    filter
      ? `no test's name holds "${filter}"`
      : 'no tests: write `test "name" { ... }` in a file such as app.test.qwe',
  );
}
