import type { Node } from "../syntax/ast.ts";
import type { Comment } from "../syntax/comments.ts";
import { breakParent, type Doc, hardline, join, lineSuffix, lineSuffixBoundary, verbatim } from "./documents.ts";
import type { Written } from "./written.ts";

/** The `<!doctype html>` or `<!-- -->` before an element. */
const isProlog = ({ text }: Comment) => text.startsWith("<");

function printComment({ text }: Comment): Doc {
  const [first, ...rest] = text.split("\n");
  const hasStarColumn = rest.length > 0 && rest.every((line) => line.trimStart().startsWith("*"));
  return hasStarColumn ? join(hardline, [first, ...rest.map((line) => ` ${line.trim()}`)]) : verbatim(text);
}

function printLeading(written: Written, comment: Comment): Doc {
  if (!comment.endsLine) return [printComment(comment), isProlog(comment) ? "" : " "];
  const isApart = written.source.match(/[ \t]*\n[ \t]*\n/y, comment.end) !== "";
  return [printComment(comment), hardline, isApart ? hardline : ""];
}

export const leadingComments = (written: Written, node: Node): Doc[] =>
  (written.comments.leading.get(node) ?? []).filter((one) => !isProlog(one)).map((one) => printLeading(written, one));

/** Nothing may come between these and their element. */
export const prolog = (written: Written, node: Node): Doc[] =>
  (written.comments.leading.get(node) ?? []).filter(isProlog).map((one) => printLeading(written, one));

/** A comment that ends its line waits for the end of the printed line, so that a comma can come before it. */
export function trailingComments(written: Written, node: Node): Doc[] {
  return (written.comments.trailing.get(node) ?? []).map((comment, index, all) => {
    const text = printComment(comment);
    if (comment.opensLine || all[index - 1]?.text.startsWith("//"))
      return [lineSuffix([hardline, written.hasBlankLineBefore(comment.start) ? hardline : "", text]), breakParent];
    return comment.text.startsWith("//") ? [lineSuffixBoundary, lineSuffix([" ", text]), breakParent] : [" ", text];
  });
}

export function danglingComments(written: Written, node: Node): Doc[] {
  return (written.comments.dangling.get(node) ?? []).map((comment, index) => [
    index === 0 ? "" : [hardline, written.hasBlankLineBefore(comment.start) ? hardline : ""],
    printComment(comment),
    comment.text.startsWith("//") ? breakParent : "",
  ]);
}
