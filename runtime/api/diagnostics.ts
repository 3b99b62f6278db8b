import { Exit } from "../context/signals.ts";
import { toFailure } from "../context/to-failure.ts";
import { type Analysed, CompileError } from "../program.ts";
import { renderDiagnostic } from "../syntax/render.ts";
import { describeFailure } from "../values/failure.ts";
import { codePointLength } from "../values/text.ts";
import type * as Api from "./index.d.mts";

export class ProgramError extends Error implements Api.ProgramError {
  override readonly name = "ProgramError";

  constructor(
    message: string,
    readonly diagnostics: readonly Api.Diagnostic[] = [],
  ) {
    super(message);
  }
}

/** The findings as plain data, for editors and other programs. */
export const diagnosticsOf = ({ diagnostics, sources }: Analysed): Api.Diagnostic[] =>
  diagnostics.map(({ code, level, at, message, hint }) => {
    const source = sources.get(at.file)?.source ?? "";
    const lineStart = at.start === 0 ? 0 : source.lastIndexOf("\n", at.start - 1) + 1;
    const column = codePointLength(source.slice(lineStart, at.start)) + 1;
    const length = codePointLength(source.slice(at.start, at.end));
    return { file: at.file, line: at.line, column, length, level, code, message, hint };
  });

/** The findings as the command prints them. */
export const reportsOf = ({ diagnostics, sources }: Analysed): string[] =>
  diagnostics.map((diagnostic) => renderDiagnostic(diagnostic, sources.get(diagnostic.at.file)));

/** What `load` threw, as an Error. */
export function toProgramError(thrown: unknown): ProgramError {
  if (thrown instanceof Exit) return new ProgramError(`the program exited with status ${thrown.status}`);
  if (!(thrown instanceof CompileError)) return new ProgramError(describeFailure(toFailure(thrown)));
  return new ProgramError(reportsOf(thrown.compiled).join("\n"), diagnosticsOf(thrown.compiled));
}
