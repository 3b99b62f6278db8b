import type { Element, Node, SourceFile } from "../syntax/ast.ts";
import { Comments } from "../syntax/comments.ts";
import type { Range } from "../syntax/markup-source.ts";
import { Source } from "../syntax/source.ts";

const isBlank = (character: string | undefined) => character !== undefined && " \t\n\f".includes(character);

/** A file, with what its author chose and the tree does not keep: comments, brackets and line breaks. */
export class Written {
  readonly source: Source;
  readonly comments: Comments;
  /** The text with spaces in place of its comments. */
  private readonly code: string;

  constructor(readonly file: SourceFile) {
    this.source = new Source(file.path, file.source);
    this.comments = new Comments(this.source, file);
    let code = "";
    for (const { start, end } of this.comments.all)
      code += file.source.slice(code.length, start) + file.source.slice(start, end).replace(/[^\n]/g, " ");
    this.code = code + file.source.slice(code.length);
  }

  text({ start, end }: Range): string {
    return this.file.source.slice(start, end);
  }

  /** The offset of the last character of code before `offset`. */
  private codeBefore(offset: number): number {
    let at = offset - 1;
    while (isBlank(this.code[at])) at--;
    return at;
  }

  private codeFrom(offset: number): number {
    let at = offset;
    while (isBlank(this.code[at])) at++;
    return at;
  }

  follows(node: Node, code: string): boolean {
    return this.code.endsWith(code, this.codeBefore(node.at.start) + 1);
  }

  isParenthesised({ at }: Node, parent: Node): boolean {
    const [open, close] = [this.codeBefore(at.start), this.codeFrom(at.end)];
    if (this.code[open] !== "(" || this.code[close] !== ")" || open < parent.at.start) return false;
    // The brackets of `f(a)` belong to the call.
    return !((parent.kind === "call" || parent.kind === "method") && close === parent.at.end - 1);
  }

  /** Whether the next code from `offset` is on a later line. */
  breaksAt(offset: number): boolean {
    return this.code.slice(offset, this.codeFrom(offset)).includes("\n");
  }

  isOneLine(at: Range): boolean {
    return this.source.lineAt(at.start) === this.source.lineAt(at.end);
  }

  hasBlankLineBefore(offset: number): boolean {
    let at = offset - 1;
    while (isBlank(this.file.source[at]) || this.file.source[at] === "(") at--;
    return at >= 0 && /\n\s*\n/.test(this.file.source.slice(at, offset));
  }

  /** Whether an empty line stands above the node and its comments. */
  startsParagraph(node: Node): boolean {
    return this.hasBlankLineBefore(this.comments.leading.get(node)?.[0].start ?? node.at.start);
  }

  /** How far in the node's first line is. */
  indentOf({ at }: Node): number {
    return this.source.indentOf(at.line);
  }

  /** How wide the line is that ends with the code before the node. */
  columnBefore({ at }: Node): number {
    const last = this.codeBefore(at.start);
    return last + 1 - this.source.lineStart(this.source.lineAt(last));
  }

  opensLine({ at }: Node): boolean {
    return this.breaksAt(this.codeBefore(at.start) + 1);
  }

  hasComments(node: Node): boolean {
    return this.comments.leading.has(node) || this.comments.trailing.has(node);
  }

  /** `<p.note>`, as opposed to `<p .note>`. */
  touchesPrevious({ at }: Element["attributes"][number]): boolean {
    return !isBlank(this.file.source[at.start - 1]);
  }
}
