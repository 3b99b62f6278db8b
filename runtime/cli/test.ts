import { testProgram } from "../api/program-tests.ts";
import type { TestOptions } from "../api/testing.d.mts";
import { writeOutput } from "../hosts/node/output.ts";
import { stopOnProgramError } from "./load-program.ts";

/** `quillo test`. Gives the exit status. */
export async function test(path: string, options: TestOptions): Promise<number> {
  const { failed } = await testProgram(path, options, (text) => writeOutput(`${text}\n`)).catch(stopOnProgramError);
  return failed === 0 ? 0 : 1;
}
