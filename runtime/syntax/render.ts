import type { SourceFile } from "./ast.ts";
import type { Diagnostic } from "./diagnostic.ts";

/** How much of a very long line is shown on each side of the caret. */
const CONTEXT = 100;

/** The `file:line: level: message` line, the source line with a caret under the place, and the hint. */
export function renderDiagnostic({ at, level, message, hint }: Diagnostic, file: SourceFile | undefined): string {
  const lines = [`${at.file}:${at.line}: ${level}: ${message}`];
  if (file) {
    const before = file.source.slice(Math.max(0, at.start - CONTEXT), at.start).replace(/^.*\n/s, "");
    const [rest] = file.source.slice(at.start, at.start + CONTEXT).split("\n");
    const width = Math.max(1, [...rest.slice(0, at.end - at.start)].length);
    lines.push(`  ${at.line} | ${(before + rest).replace(/[^\P{Cc}\t]/gu, "\ufffd")}`);
    lines.push(`  ${" ".repeat(`${at.line}`.length)} | ${before.replace(/[^\t]/gu, " ")}${"^".repeat(width)}`);
  }
  if (hint) lines.push(`  hint: ${hint}`);
  return lines.join("\n");
}
