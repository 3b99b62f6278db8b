// Finds and reads Markdown pages.

import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

export { readPage } from "../../dist/sandbox/refcheck.js";

export const CONTENT = fileURLToPath(new URL("../../content", import.meta.url));

export const pagesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => path.endsWith(".md"))
    .sort()
    .map((path) => join(folder, path));

/** The pages that a command-line word stands for: a file, a folder, or the name of a page of the site. */
export function pagesNamed(word) {
  if (statSync(word, { throwIfNoEntry: false })?.isFile()) return [resolve(word)];
  const named = pagesIn(CONTENT).filter((path) => [basename(path), contentPath(path)].includes(`${word}.md`));
  return named.length === 0 && existsSync(word) ? pagesIn(resolve(word)) : named;
}

/** Such as `reference/trim.md`; null for a file outside content/. */
export const contentPath = (path) =>
  path.startsWith(CONTENT + sep) ? relative(CONTENT, path).replaceAll(sep, "/") : null;
