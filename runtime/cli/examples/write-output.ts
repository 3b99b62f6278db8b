// Puts output blocks into a page's text, touching nothing around them.

import type { Code } from "mdast";
import type { Fences } from "../../testing/remark-examples.ts";

export interface Change {
  readonly fences: Fences;
  readonly output: string;
}

/** The parser gives every fence its place. */
const placeOf = (code: Code) => code.position as Record<"start" | "end", { offset: number; column: number }>;

const LINE_BREAK = /\r\n|\r|\n/;

/** How a fence is written, and what must open a line that stays in the same list or quote. */
function shapeOf(text: string, fence: Code) {
  const { start, end } = placeOf(fence);
  const before = text.slice(start.offset - start.column + 1, start.offset);
  const whole = text.slice(start.offset, end.offset);
  const [marks] = /^(`+|~+)/.exec(whole) ?? ["```"];
  const lines = whole.split(LINE_BREAK);
  const contentLines = fence.value === "" ? 0 : fence.value.split(LINE_BREAK).length;
  const closer = new RegExp(`^[\\s>]*${marks}+\\s*$`);
  return {
    marks,
    lines,
    lineBreak: LINE_BREAK.exec(whole)?.[0] ?? "\n",
    // A space after `>` stops Markdown from dropping the first space of the line.
    indent: before.replace(/[^>\s]/g, " ").replace(/>$/, "> "),
    closed: lines.length >= contentLines + 2 && closer.test(lines[lines.length - 1]),
  };
}

export const isClosed = (text: string, fence: Code) => shapeOf(text, fence).closed;

/** The marks, made longer if the output could close them. */
function marksFor(output: string, marks: string) {
  const runs: string[] = output.match(new RegExp(`${marks[0]}+`, "g")) ?? [];
  return marks[0].repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), marks.length));
}

const indented = (indent: string, output: string) =>
  output.split("\n").map((line) => (line === "" ? indent.trimEnd() : indent + line));

function replacement(text: string, fence: Code, output: string) {
  const { marks, lines, lineBreak, indent } = shapeOf(text, fence);
  const wanted = marksFor(output, marks);
  const remarked = (line: string) => (wanted === marks ? line : line.replace(/`+|~+/, wanted));
  const block = [remarked(lines[0]), ...indented(indent, output), remarked(lines[lines.length - 1])].join(lineBreak);
  return { start: placeOf(fence).start.offset, end: placeOf(fence).end.offset, block };
}

function insertion(text: string, after: Code, output: string) {
  const { marks, lineBreak, indent } = shapeOf(text, after);
  const wanted = marksFor(output, marks.slice(0, 3));
  const block = ["", ...indented(indent, `\n${wanted}output\n${output}\n${wanted}`)].join(lineBreak);
  return { start: placeOf(after).end.offset, end: placeOf(after).end.offset, block };
}

function spliced(text: string, edits: readonly { start: number; end: number; block: string }[]): string {
  let written = "";
  let copied = 0;
  for (const { start, end, block } of edits) {
    written += text.slice(copied, start) + block;
    copied = end;
  }
  return written + text.slice(copied);
}

/** `changes` are in the page's order. */
export const withOutputs = (text: string, changes: readonly Change[]): string =>
  spliced(
    text,
    changes.map(({ fences, output }) =>
      fences.output
        ? replacement(text, fences.output, output)
        : insertion(text, (fences.scenario ?? fences.main) as Code, output),
    ),
  );

/** The page with other contents in some fences, which are in its order. */
export const withContents = (text: string, contents: ReadonlyMap<Code, string>): string =>
  spliced(
    text,
    [...contents].map(([fence, content]) => replacement(text, fence, content)),
  );
