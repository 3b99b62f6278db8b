import { testEnvironment } from "../hosts/node/test-environments.ts";
import { runTests, type Tally } from "../testing/run-tests.ts";
import { ProgramError } from "./diagnostics.ts";
import { findTests } from "./program-files.ts";
import type { TestOptions } from "./testing.d.mts";

/** Runs the tests that a path stands for, and writes each line of the report as it comes. */
export async function testProgram(path: string, options: TestOptions, write: (text: string) => void): Promise<Tally> {
  const { filter, verbose, postgres } = options;
  const { folder, main, files } = findTests(path);
  const newEnvironment = () => testEnvironment(folder, postgres);
  const tally = await runTests({ main, files, filter, verbose, newEnvironment, write });
  if (tally.passed + tally.failed > 0) return tally;
  throw new ProgramError(
    filter
      ? `no test's name holds "${filter}"`
      : 'no tests: write `test "name" { ... }` in a file such as app.test.qwe',
  );
}
