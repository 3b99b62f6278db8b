// Markup and templates. In an element's text, white space with a line break in it means nothing beside a tag or a hole,
// and one space between words. Any other white space counts as written. So a line may break between two words, or where
// there is no space at all, but never at the space in `see <a>this</a>`.

import type { Attribute, Element, Spread, Template } from "../syntax/ast.ts";
import { isTextLevel } from "../syntax/inline-tags.ts";
import { keepsWhiteSpace, type MarkupToken, templateHoles, writtenElement } from "../syntax/markup-source.ts";
import {
  breakParent,
  type Doc,
  doubleQuoted,
  fill,
  group,
  hardline,
  INDENT,
  ifBreak,
  indent,
  line,
  lineSuffixBoundary,
  oneLine,
  type Printer,
  softline,
  verbatim,
  WIDTH,
} from "./documents.ts";

/** Code in a template's hole is formatted but never broken over lines, which would be hard to tell from the text. */
export function printTemplate(p: Printer, node: Template): Doc {
  const { written } = p;
  let text = "";
  let offset = node.at.start;
  for (const hole of templateHoles(written.source, node)) {
    text +=
      written.text({ start: offset, end: hole.start }) + (oneLine(p.print(hole.value, node)) ?? written.text(hole));
    offset = hole.end;
  }
  return [lineSuffixBoundary, verbatim(text + written.text({ start: offset, end: node.at.end }))];
}

function printHole(p: Printer, value: Attribute["value"], owner: Element, opener = "{"): Doc {
  const doc = p.print(value, owner);
  return p.written.hasComments(value)
    ? group([opener, indent([softline, doc]), softline, "}"])
    : [opener, doc, lineSuffixBoundary, "}"];
}

function printAttribute(p: Printer, attribute: Attribute | Spread, owner: Element): Doc {
  if (attribute.kind === "spread") return printHole(p, attribute.value, owner, "{...");
  const { name, form, value, at } = attribute;
  const text = p.written.text(at);
  if (form === "hole") return [text.startsWith("{") ? "" : `${name}=`, printHole(p, value, owner)];
  return form === "flag" || form === "short"
    ? verbatim(text)
    : [name, "=", verbatim(doubleQuoted(p.written.text(value.at)))];
}

function printStartTag(
  p: Printer,
  node: Element,
  attributes: readonly (Attribute | Spread | string)[],
  end: string,
): Doc {
  const docs = attributes.map((one): Doc => {
    if (typeof one === "string") return [line, verbatim(one.trimEnd()), one.startsWith("//") ? breakParent : ""];
    const isJoined = one.kind === "attribute" && one.form === "short" && p.written.touchesPrevious(one);
    return [isJoined ? "" : line, printAttribute(p, one, node)];
  });
  const last = attributes.at(-1);
  if (last === undefined) return `<${node.tag}${end}`;
  // `href=/a/` would lose its last slash to the `>`.
  const endsInSlash = typeof last !== "string" && p.written.text(last.at).endsWith("/");
  const isLoneText =
    attributes.length === 1 && typeof last !== "string" && last.kind === "attribute" && last.form === "quoted";
  if (isLoneText) return ["<", node.tag, " ", printAttribute(p, last, node), end];
  return group(["<", node.tag, indent(docs), endsInSlash ? line : softline, end]);
}

const isBlock = (token: MarkupToken) => token.kind === "element" && !isTextLevel(token.element.tag);
const isWord = (token: MarkupToken | undefined) => token?.kind === "word";

/** At the start of a line, `//` would open a comment. */
const opensComment = (token: MarkupToken | undefined) => token?.kind === "word" && token.text.startsWith("//");

const lineBreakLike = (space: string): Doc => (/\n\s*\n/.test(space) ? [hardline, hardline] : hardline);

export function printElement(p: Printer, node: Element): Doc {
  const { attributes, content, tokens } = writtenElement(p.written.source, node);
  if (content === null) return [lineSuffixBoundary, printStartTag(p, node, attributes, "/>")];
  const [start, end] = [printStartTag(p, node, attributes, ">"), `</${node.tag}>`];
  if (keepsWhiteSpace(node)) return [lineSuffixBoundary, start, verbatim(p.written.text(content)), end];

  // `spaces[i]` stands before `items[i]`, and the last one before the end tag.
  const items: Exclude<MarkupToken, { kind: "space" }>[] = [];
  const spaces = [""];
  for (const token of tokens) {
    if (token.kind === "space") spaces[items.length] = token.text;
    else spaces[items.push(token)] = "";
  }
  if (items.length === 0) return [lineSuffixBoundary, start, spaces[0].includes("\n") ? "" : spaces[0], end];

  const id = Symbol(node.tag);
  const hasWords = items.some(isWord);
  /** A place where the line may break, or a string if it may not. */
  const between = (before: MarkupToken, space: string, after: MarkupToken): Doc => {
    const isInText = isWord(before) && isWord(after);
    if (space.includes("\n"))
      return isInText && !/\n\s*\n/.test(space) && !opensComment(after) ? line : lineBreakLike(space);
    if (isInText && space === " " && !opensComment(after)) return line;
    const areApart =
      space === "" &&
      !hasWords &&
      before.kind !== "comment" &&
      after.kind !== "comment" &&
      (isBlock(before) || isBlock(after) || (before.kind === "element" && after.kind === "element"));
    return areApart ? ifBreak({ type: "line", hard: true } as Doc, "", { groupId: id }) : space;
  };
  const room = WIDTH - p.written.indentOf(node) - INDENT;
  const parts: Doc[] = [];
  let row: Doc[] = [];
  items.forEach((item, index) => {
    const separator = index === 0 ? "" : between(items[index - 1], spaces[index], item);
    const doc =
      item.kind === "element"
        ? printElement(p, item.element)
        : item.kind === "hole"
          ? printHole(p, item.hole.value, node)
          : verbatim(item.text);
    // The word before an element goes to the next line with it, unless the element would have to break even there.
    const leavesWord = isWord(items[index - 1]) && !isWord(item) && (oneLine([row, " ", doc])?.length ?? WIDTH) > room;
    if (typeof separator === "string" && !leavesWord) row.push(separator, doc);
    else {
      parts.push(row, separator);
      row = [doc];
    }
  });
  parts.push(row);

  const edge = (space: string, isFixed: boolean): Doc =>
    space.includes("\n") ? hardline : space !== "" || isFixed ? space : softline;
  const [first, last] = [items[0], items[items.length - 1]];
  const opening = edge(spaces[0], first.kind === "comment" || opensComment(first));
  const closing = edge(spaces[items.length], last.kind === "comment");
  return [lineSuffixBoundary, group([start, indent([opening, fill(parts)]), closing, end], { id })];
}
