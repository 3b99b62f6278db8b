// `quillo`: the package's entry point. index.d.mts says what each export does.

import { namesIn } from "../analysis/database/schema.ts";
import { createCheckerHost } from "../hosts/node/checker-host.ts";
import { MAX_CALL_DEPTH } from "../hosts/node/process-host.ts";
import { createSqlInspector } from "../hosts/node/sql-inspector.ts";
import { analyse, compile as compileProgram } from "../program.ts";
import { diagnosticsOf, ProgramError } from "./diagnostics.ts";
import type * as Api from "./index.d.mts";
import { findMain } from "./program-files.ts";

export { ProgramError };

function open(source: Api.ProgramSource) {
  if (typeof source === "string") {
    const { folder, main } = findMain(source);
    return { host: createCheckerHost(folder), main };
  }
  if (!source?.files) throw new TypeError("give the path of a program, or `{ files }`");
  const files = new Map(Object.entries(source.files));
  if (!files.has("main.qwe")) throw new ProgramError("there is no main.qwe among the files");
  const readSource = (path: string) => files.get(path) ?? null;
  const listFolder = (folder: string) => namesIn(folder, files.keys());
  return {
    host: { readSource, listFolder, inspectSql: createSqlInspector("wait"), maxCallDepth: MAX_CALL_DEPTH },
    main: "main.qwe",
  };
}

export const check: typeof Api.check = (source) => {
  const { host, main } = open(source);
  return diagnosticsOf(analyse(host, { main }));
};

export const compile: typeof Api.compile = (source) => {
  const { host, main } = open(source);
  const compiled = compileProgram(host, { main });
  return { diagnostics: diagnosticsOf(compiled), javascript: compiled.code?.script ?? null };
};

export const createHandler: typeof Api.createHandler = async (path, options = {}) =>
  (await import("./handler.ts")).createHandler(path, options);
