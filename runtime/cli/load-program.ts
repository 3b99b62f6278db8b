import { ProgramError, reportsOf } from "../api/diagnostics.ts";
import * as files from "../api/program-files.ts";
import { Exit } from "../context/signals.ts";
import { toFailure } from "../context/to-failure.ts";
import { writeError } from "../hosts/node/output.ts";
import { type Analysed, CompileError } from "../program.ts";
import { isError } from "../syntax/diagnostic.ts";
import { describeFailure } from "../values/failure.ts";
import { counted } from "../values/plural.ts";

export function stopWith(message: string): never {
  writeError(`quillo: ${message}\n`);
  return process.exit(1);
}

/** Ends the process with a ProgramError's message. Anything else is thrown again. */
export function stopOnProgramError(thrown: unknown): never {
  if (thrown instanceof ProgramError) stopWith(thrown.message);
  throw thrown;
}

/** A command's FILE or FOLDER argument. Ends the process if there is no such program. */
export function findMain(given?: string): files.MainFile {
  try {
    return files.findMain(given);
  } catch (thrown) {
    return stopOnProgramError(thrown);
  }
}

/** Writes the findings to stderr, and the count of errors if there are any. */
export function reportDiagnostics(analysed: Analysed): void {
  const reports = reportsOf(analysed).map((report) => `${report}\n`);
  const errors = analysed.diagnostics.filter(isError).length;
  writeError(reports.join("") + (errors > 0 ? `quillo: ${counted(errors, "error")}\n` : ""));
}

/** Reports what `load` threw, and gives the exit status for it. */
export function reportLoadProblem(thrown: unknown): number {
  if (thrown instanceof Exit) return thrown.status;
  if (thrown instanceof CompileError) reportDiagnostics(thrown.compiled);
  else writeError(`quillo: ${describeFailure(toFailure(thrown))}\n`);
  return 1;
}
