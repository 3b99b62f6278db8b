import type { Span } from "./ast.ts";

/** The same program, however an editor saved it. */
export function normalise(text: string): string {
  return text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
}

/** A normalised text that can turn offsets into lines, and back. */
export class Source {
  private readonly lineStarts = [0];

  constructor(
    readonly path: string,
    readonly text: string,
  ) {
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) this.lineStarts.push(at + 1);
  }

  get lineCount(): number {
    return this.lineStarts.length;
  }

  /** Lines count from 1. */
  lineAt(offset: number): number {
    let low = 0;
    let high = this.lineStarts.length;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.lineStarts[middle] <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  lineStart(line: number): number {
    return this.lineStarts[line - 1] ?? this.text.length;
  }

  /** The offset of the line's break, or of the text's end. */
  lineEnd(line: number): number {
    return line < this.lineStarts.length ? this.lineStarts[line] - 1 : this.text.length;
  }

  /** How many spaces and tabs open the line. */
  indentOf(line: number): number {
    const start = this.lineStart(line);
    let at = start;
    while (this.text[at] === " " || this.text[at] === "\t") at++;
    return at - start;
  }

  span(start: number, end: number): Span {
    return { file: this.path, start, end, line: this.lineAt(start) };
  }

  /** What a sticky pattern matches at `offset`; `""` if it does not. */
  match(pattern: RegExp, offset: number): string {
    pattern.lastIndex = offset;
    return pattern.test(this.text) ? this.text.slice(offset, pattern.lastIndex) : "";
  }
}
