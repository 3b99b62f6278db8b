// Runs programs on the Node host without starting a process.

import { rmSync } from "node:fs";
import { Exit } from "../../runtime/context/signals.ts";
import { toFailure } from "../../runtime/context/to-failure.ts";
import { createNodeHost } from "../../runtime/hosts/node/host.ts";
import { compile, link } from "../../runtime/program.ts";
import { describeFailure } from "../../runtime/values/failure.ts";
import { programFolder } from "./quillo.ts";

const main = "main.qwe";

export const checkFolder = (folder: string) => compile(createNodeHost({ folder }), { main }).diagnostics;

/** Runs the folder's main.qwe as a script, without the checker. */
export async function runFolder(folder: string) {
  const result = { failed: false, printed: "", logged: "" };
  const host = createNodeHost({ folder });
  host.print = (line) => {
    result.printed += `${line}\n`;
  };
  host.log = (text) => {
    result.logged += `${text}\n`;
  };
  const compiled = compile(host, { main, check: false });
  if (compiled.code === null) {
    for (const { at, message } of compiled.diagnostics) host.log(`${at.file}:${at.line}: ${message}`);
    return { ...result, failed: true };
  }
  const { program, runTopLevel } = await link(host, compiled);
  try {
    await runTopLevel();
  } catch (thrown) {
    result.failed = !(thrown instanceof Exit) || thrown.status !== 0;
    if (!(thrown instanceof Exit)) host.log(describeFailure(toFailure(thrown)));
  }
  await program.stop();
  return result;
}

/** Runs one file's text as a script. */
export async function runSource(source: string, files: Record<string, string> = {}) {
  const folder = programFolder({ ...files, [main]: source });
  try {
    return await runFolder(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
