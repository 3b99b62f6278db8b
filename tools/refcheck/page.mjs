// Finds and reads Markdown pages.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import remarkFrontmatter from "remark-frontmatter";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import { unified } from "unified";
import remarkExamples from "./remark-examples.mjs";

export const CONTENT = fileURLToPath(new URL("../../content", import.meta.url));

const markdown = unified().use(remarkParse).use(remarkFrontmatter).use(remarkGfm).use(remarkExamples);

const BYTE_ORDER_MARK = "\uFEFF";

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

/** The tree's offsets count in `text`, which follows `mark`. */
export function readPage(path) {
  const bytes = readFileSync(path);
  const whole = bytes.toString();
  const mark = whole.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  // Writing such a file back would change bytes that are not ours.
  const readable = Buffer.from(whole).equals(bytes) && !whole.includes("\0");
  const text = readable ? whole.slice(mark.length) : "";
  const tree = markdown.parse(text);
  let data;
  markdown.run(tree, text, (_error, _tree, file) => {
    data = file.data;
  });
  const problems = readable ? data.exampleProblems : [{ line: 1, message: "this file is not UTF-8 text" }];
  return { path, mark, text, tree, examples: data.examples, problems };
}
