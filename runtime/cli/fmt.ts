import { readFileSync, writeFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { formatSource } from "../format/format.ts";
import { standardInput } from "../hosts/node/input.ts";
import { writeError, writeOutput } from "../hosts/node/output.ts";
import { parse } from "../syntax/parse.ts";
import { renderDiagnostic } from "../syntax/render.ts";
import { counted } from "../values/plural.ts";
import { filesUnder, utf8Text } from "./project-files.ts";

/** Reports why, and gives null, if the file cannot be formatted. */
async function formatted(path: string, text: string | null): Promise<string | null> {
  if (text === null) {
    writeError(`${path}: this file is not UTF-8 text\n`);
    return null;
  }
  const result = await formatSource(text, path);
  if ("text" in result) return result.text;
  const { file } = parse(path, text);
  for (const problem of result.problems) writeError(`${renderDiagnostic(problem, file)}\n`);
  return null;
}

async function formatInput(check: boolean): Promise<number> {
  const text = utf8Text(await buffer(standardInput()));
  const result = await formatted("stdin", text);
  if (result !== null && !check) writeOutput(result);
  return result === null || (check && result !== text) ? 1 : 0;
}

/** `quillo fmt`. Gives the exit status. */
export async function fmt(paths: string[], { check = false }: { check?: boolean }): Promise<number> {
  if (paths.length === 1 && paths[0] === "-") return formatInput(check);
  const files = filesUnder(paths, [".qwe"]);
  let changed = 0;
  let failed = 0;
  for (const path of files) {
    try {
      const text = utf8Text(readFileSync(path));
      const result = await formatted(path, text);
      if (result === null) failed++;
      if (result === null || result === text) continue;
      if (!check) writeFileSync(path, result);
      writeOutput(`${path}\n`);
      changed++;
    } catch (thrown) {
      if (!(thrown instanceof Error && "syscall" in thrown)) throw thrown;
      writeError(`quillo: ${thrown.message}\n`);
      failed++;
    }
  }
  const total = counted(files.length, "file");
  const outcome = check ? `${changed} of ${total} would change` : `${changed} of ${total} changed`;
  writeError(`quillo: ${outcome}${failed > 0 ? `, and ${failed} could not be formatted` : ""}\n`);
  return failed > 0 || (check && changed > 0) ? 1 : 0;
}
