// Holds content/reference/ and the builtins to one another.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { builtinNames, mentions } from "../../dist/sandbox/language.js";
import { CONTENT, contentPath } from "./page.mjs";

/** The builtins with no page, as the path that each page would have. */
export const missingPages = () =>
  builtinNames
    .map((name) => ({ name, path: join(CONTENT, "reference", `${name}.md`) }))
    .filter(({ path }) => !existsSync(path));

export function codeOf({ example: { source, scenario, files } }) {
  const modules = Object.keys(files).filter((path) => path.endsWith(".qwe"));
  return [source, scenario ?? "", ...modules.map((path) => files[path])];
}

export function referenceProblems(page) {
  const name = /^reference\/(.+)\.md$/.exec(contentPath(page.path))?.[1];
  if (name === undefined || name === "index") return [];
  if (!builtinNames.includes(name)) return [{ line: 1, message: `there is no builtin named \`${name}\`` }];
  const called = page.examples.flatMap(codeOf).some((code) => mentions(code, name));
  return called ? [] : [{ line: 1, message: `no example on this page calls \`${name}\`` }];
}
