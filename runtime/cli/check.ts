import { join } from "node:path";
import { isTestFile } from "../analysis/resolve/files.ts";
import { diagnosticsOf } from "../api/diagnostics.ts";
import { programAround } from "../api/program-files.ts";
import { createCheckerHost } from "../hosts/node/checker-host.ts";
import { writeOutput } from "../hosts/node/output.ts";
import { pathFrom } from "../hosts/node/paths.ts";
import { analyse } from "../program.ts";
import { isError } from "../syntax/diagnostic.ts";
import { BUILTINS_WITH_TESTING } from "../testing/builtins.ts";
import { counted } from "../values/plural.ts";
import { findMain, reportDiagnostics } from "./load-program.ts";

/** Gives the exit status. */
export function check(path: string | undefined, { json }: { json?: boolean }): number {
  const given = findMain(path);
  const folder = (isTestFile(given.main) && programAround(given.folder)) || given.folder;
  const main = pathFrom(folder, join(given.folder, given.main));
  const host = createCheckerHost(folder);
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
    writeOutput(`${JSON.stringify(diagnosticsOf(analysed), null, 2)}\n`);
  } else {
    reportDiagnostics(analysed);
    const warnings = diagnostics.length === 0 ? "" : `, with ${counted(diagnostics.length, "warning")}`;
    if (isOk) writeOutput(`${main}: ok${warnings}\n`);
  }
  return isOk ? 0 : 1;
}
