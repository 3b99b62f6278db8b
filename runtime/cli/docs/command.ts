import { basename } from "node:path";
import { createCheckerHost } from "../../hosts/node/checker-host.ts";
import { writeOutput } from "../../hosts/node/output.ts";
import { analyse } from "../../program.ts";
import { isError } from "../../syntax/diagnostic.ts";
import { findMain, reportDiagnostics } from "../load-program.ts";
import { describeAsMarkdown } from "./markdown.ts";
import { describeAsOpenApi } from "./openapi.ts";

/** `quillo docs` and `quillo docs --openapi`. Gives the exit status. */
export function describeProgram(path: string | undefined, format: "markdown" | "openapi"): number {
  const { folder, main } = findMain(path);
  const analysed = analyse(createCheckerHost(folder), { main });
  if (analysed.diagnostics.some(isError)) {
    reportDiagnostics(analysed);
    return 1;
  }
  const title = main === "main.qwe" ? basename(folder) : basename(main, ".qwe");
  writeOutput(
    format === "openapi" ? describeAsOpenApi(analysed.analysis, title) : describeAsMarkdown(analysed.names, title),
  );
  return 0;
}
