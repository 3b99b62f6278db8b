import { basename } from "node:path";
import { Typer } from "../../analysis/check/typer.ts";
import { KnownDatabase } from "../../analysis/database/known-database.ts";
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
  const host = createCheckerHost(folder);
  const analysed = analyse(host, { main });
  if (analysed.diagnostics.some(isError)) {
    reportDiagnostics(analysed);
    return 1;
  }
  const title = main === "main.qwe" ? basename(folder) : basename(main, ".qwe");
  const { analysis, names } = analysed;
  if (format === "markdown") writeOutput(describeAsMarkdown(names, title));
  else writeOutput(describeAsOpenApi(new Typer(analysis, new KnownDatabase(analysis, host)), title));
  return 0;
}
