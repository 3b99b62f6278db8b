// Reads the examples of a Markdown file, or of the `///` comments in a Quillo file.

import { readFileSync } from "node:fs";
import type { Root } from "mdast";
import { Comments } from "../../syntax/comments.ts";
import { parse } from "../../syntax/parse.ts";
import { Source } from "../../syntax/source.ts";
import { examplesIn, type PageExample, type Problem } from "../../testing/remark-examples.ts";
import { utf8Text } from "../project-files.ts";
import { parseMarkdown } from "./parse-markdown.ts";
import { type Change, isClosed, withOutputs } from "./write-output.ts";

export interface Page {
  readonly path: string;
  /** The byte order mark, if the file has one. `text` follows it. */
  readonly mark: string;
  readonly text: string;
  readonly examples: readonly PageExample[];
  readonly problems: readonly Problem[];
  /** The line of a fence of the example that is never closed. */
  openFenceOf(example: PageExample): number | undefined;
  /** `text` with these outputs. */
  rewritten(changes: readonly Change[]): string;
}

function readText(path: string) {
  const whole = utf8Text(readFileSync(path));
  const mark = whole?.startsWith("\uFEFF") ? "\uFEFF" : "";
  const problems = whole === null ? [{ line: 1, message: "this file is not UTF-8 text" }] : [];
  return { path, mark, text: whole?.slice(mark.length) ?? "", problems };
}

function readMarkdown(text: string) {
  const tree = parseMarkdown(text);
  const openFenceOf = ({ fences }: PageExample) =>
    [fences.main, fences.scenario, fences.output].find((fence) => fence && !isClosed(text, fence))?.position?.start
      .line;
  return {
    tree,
    ...examplesIn(tree),
    openFenceOf,
    rewritten: (changes: readonly Change[]) => withOutputs(text, changes),
  };
}

/** The tree's offsets count in `text`. */
export function readPage(path: string): Page & { tree: Root } {
  const file = readText(path);
  const page = readMarkdown(file.text);
  return { ...file, ...page, problems: [...file.problems, ...page.problems] };
}

const DOC_PREFIX = /^[ \t]*\/\/[/!](?!\/) ?/;

/** The runs of `///` or `//!` lines, as line indexes from 0. */
function docComments(path: string, text: string): { from: number; to: number }[] {
  const { file } = parse(path, text);
  const source = new Source(path, file.source);
  const runs: { from: number; to: number }[] = [];
  for (const comment of new Comments(source, file).all) {
    if (!comment.opensLine || !DOC_PREFIX.test(comment.text)) continue;
    const line = source.lineAt(comment.start);
    const last = runs.at(-1);
    if (last?.to === line - 1) last.to = line;
    else runs.push({ from: line - 1, to: line });
  }
  return runs;
}

/** Each comment is read as Markdown of its own, below enough empty lines to keep its line numbers. */
export function readComments(path: string): Page {
  const file = readText(path);
  const lineBreak = /\r\n?|\n/.exec(file.text)?.[0] ?? "\n";
  const lines = file.text.split(/\r\n?|\n/);
  const comments = docComments(path, file.text).flatMap(({ from, to }) => {
    const words = lines.slice(from, to).map((line) => line.replace(DOC_PREFIX, ""));
    return words.some((line) => /```|~~~/.test(line))
      ? { from, to, ...readMarkdown("\n".repeat(from) + words.join("\n")) }
      : [];
  });
  const rewritten = (changes: readonly Change[]) => {
    const result = [...lines];
    for (const { from, to, examples, rewritten } of comments.toReversed()) {
      const own = changes.filter(({ fences }) => examples.some((example) => example.fences === fences));
      if (own.length === 0) continue;
      const prefix = DOC_PREFIX.exec(lines[from])?.[0].trimEnd();
      const words = rewritten(own).slice(from).split("\n");
      result.splice(from, to - from, ...words.map((line) => (line === "" ? `${prefix}` : `${prefix} ${line}`)));
    }
    return result.join(lineBreak);
  };
  return {
    ...file,
    examples: comments.flatMap(({ examples }) => examples),
    problems: [...file.problems, ...comments.flatMap(({ problems }) => problems)],
    openFenceOf: (example) => comments.find(({ examples }) => examples.includes(example))?.openFenceOf(example),
    rewritten,
  };
}
