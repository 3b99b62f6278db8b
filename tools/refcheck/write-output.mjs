// Puts output blocks into a page's text, touching nothing around them.

const LINE_BREAK = /\r\n|\r|\n/;

/** How a fence is written, and what must open a line that stays in the same list or quote. */
function shapeOf(text, fence) {
  const { start, end } = fence.position;
  const before = text.slice(start.offset - start.column + 1, start.offset);
  const whole = text.slice(start.offset, end.offset);
  const [marks] = /^(`+|~+)/.exec(whole);
  const lines = whole.split(LINE_BREAK);
  const contentLines = fence.value === "" ? 0 : fence.value.split(LINE_BREAK).length;
  const closer = new RegExp(`^[\\s>]*${marks}+\\s*$`);
  return {
    marks,
    lines,
    lineBreak: LINE_BREAK.exec(whole)?.[0] ?? "\n",
    // The space keeps a quote mark from swallowing the first one of a line.
    indent: before.replace(/[^>\s]/g, " ").replace(/>$/, "> "),
    closed: lines.length >= contentLines + 2 && closer.test(lines.at(-1)),
  };
}

export const isClosed = (text, fence) => shapeOf(text, fence).closed;

/** The marks, made longer if the output could close them. */
function marksFor(output, marks) {
  const runs = output.match(new RegExp(`${marks[0]}+`, "g")) ?? [];
  return marks[0].repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), marks.length));
}

const indented = (indent, output) => output.split("\n").map((line) => (line === "" ? indent.trimEnd() : indent + line));

function replacement(text, fence, output) {
  const { marks, lines, lineBreak, indent } = shapeOf(text, fence);
  const wanted = marksFor(output, marks);
  const remarked = (line) => (wanted === marks ? line : line.replace(/`+|~+/, wanted));
  const block = [remarked(lines[0]), ...indented(indent, output), remarked(lines.at(-1))].join(lineBreak);
  return { start: fence.position.start.offset, end: fence.position.end.offset, block };
}

function insertion(text, after, output) {
  const { marks, lineBreak, indent } = shapeOf(text, after);
  const wanted = marksFor(output, marks.slice(0, 3));
  const block = ["", ...indented(indent, `\n${wanted}output\n${output}\n${wanted}`)].join(lineBreak);
  return { start: after.position.end.offset, end: after.position.end.offset, block };
}

/** `changes` are `{ fences, output }`, in the page's order. */
export function withOutputs(text, changes) {
  let written = "";
  let copied = 0;
  for (const { fences, output } of changes) {
    const { start, end, block } = fences.output
      ? replacement(text, fences.output, output)
      : insertion(text, fences.scenario ?? fences.main, output);
    written += text.slice(copied, start) + block;
    copied = end;
  }
  return written + text.slice(copied);
}
