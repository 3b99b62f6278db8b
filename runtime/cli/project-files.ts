import { isUtf8 } from "node:buffer";
import { statSync } from "node:fs";
import { extname, normalize } from "node:path";
import { entriesUnder } from "../api/program-files.ts";
import { stopWith } from "./load-program.ts";

/** Leaves out hidden folders, installed packages and links, which may lead out of the project. */
export function filesIn(folder: string, extensions: readonly string[]): string[] {
  const files = entriesUnder(folder).filter(({ path, isFile }) => isFile && extensions.includes(extname(path)));
  return files.map(({ path }) => path).sort();
}

/** The files that a command's paths stand for. Ends the process if one is missing, or of another kind. */
export function filesUnder(paths: readonly string[], extensions: readonly string[]): string[] {
  const found = (paths.length > 0 ? paths : ["."]).flatMap((path) => {
    const stats = statSync(path, { throwIfNoEntry: false }) ?? stopWith(`there is no file or folder ${path}`);
    if (stats.isDirectory()) return filesIn(path, extensions);
    return extensions.includes(extname(path))
      ? normalize(path)
      : stopWith(`${path} is not a ${extensions.join(" or ")} file`);
  });
  return [...new Set(found)];
}

/** Null for any other encoding: writing such a file back would change its bytes. */
export const utf8Text = (bytes: Buffer): string | null =>
  isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : null;
