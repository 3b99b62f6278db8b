import { join, relative, sep } from "node:path";
import { isTestFile } from "../analysis/resolve/files.ts";
import { writeOutput } from "../hosts/node/output.ts";
import { createProcessHost } from "../hosts/node/process-host.ts";
import { type Analysed, analyse } from "../program.ts";
import { isError } from "../syntax/diagnostic.ts";
import { BUILTINS_WITH_TESTING } from "../testing/builtins.ts";
import { codePointLength } from "../values/text.ts";
import { findMain, programAround, reportDiagnostics } from "./load-program.ts";

/** Lines and columns count from 1, columns in characters. */
function asJson({ diagnostics, sources }: Analysed): string {
  const findings = diagnostics.map(({ code, level, at, message, hint }) => {
    const source = sources.get(at.file)?.source ?? "";
    const lineStart = at.start === 0 ? 0 : source.lastIndexOf("\n", at.start - 1) + 1;
    const column = codePointLength(source.slice(lineStart, at.start)) + 1;
    return {
      file: at.file,
      line: at.line,
      column,
      length: codePointLength(source.slice(at.start, at.end)),
      level,
      code,
      message,
      hint,
    };
  });
  return JSON.stringify(findings, null, 2);
}

/** Gives the exit status. */
export function check(path: string | undefined, { json }: { json?: boolean }): number {
  const given = findMain(path);
  const folder = (isTestFile(given.main) && programAround(given.folder)) || given.folder;
  const main = relative(folder, join(given.folder, given.main)).replaceAll(sep, "/");
  const host = createProcessHost({ folder });
  const analysed = isTestFile(main)
    ? analyse(host, {
        main: "main.qwe",
        extra: { path: main, text: host.readSource(main) ?? "" },
        builtins: BUILTINS_WITH_TESTING,
      })
    : analyse(host, { main });
  const { diagnostics } = analysed;
  const isOk = !diagnostics.some(isError);
  if (json) {
    writeOutput(`${asJson(analysed)}\n`);
  } else {
    reportDiagnostics(analysed);
    const warnings =
      diagnostics.length === 0 ? "" : `, with ${diagnostics.length} warning${diagnostics.length === 1 ? "" : "s"}`;
    if (isOk) writeOutput(`${main}: ok${warnings}\n`);
  }
  return isOk ? 0 : 1;
}
