import fs from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

/** Follows every link, those that lead to nothing yet included. Null for a path that cannot be followed. */
export function realPath(path: string): string | null {
  const missing: string[] = [];
  for (let known = path; ; ) {
    try {
      return join(fs.realpathSync.native(known), ...missing);
    } catch (error) {
      if (codeOf(error) !== "ENOENT" && codeOf(error) !== "ENOTDIR") return null;
    }
    if (statOf(known, fs.lstatSync)?.isSymbolicLink()) {
      const target = fs.readlinkSync(known);
      // Not `resolve`, which would take `..` away before the links in front of it are followed.
      known = isAbsolute(target) ? target : `${dirname(known)}${sep}${target}`;
    } else {
      if (basename(known) === ".." || dirname(known) === known) return null;
      missing.unshift(basename(known));
      known = dirname(known);
    }
  }
}

export function statOf(path: string, stat = fs.statSync): fs.Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The way from a folder to a path, joined by `/` on every system. */
export const pathFrom = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, "/");

/** The same once links are followed. Null if the path then leads out of the folder, or cannot be followed. */
export function realPathInside(folder: string, path: string): string | null {
  const [root, real] = [realPath(folder), realPath(path)];
  if (root === null || real === null) return null;
  const inside = pathFrom(root, real);
  return inside.split("/")[0] === ".." || isAbsolute(inside) ? null : inside;
}
