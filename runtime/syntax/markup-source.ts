// The parts of markup and templates as they are written. The tree keeps only what they mean.

import type { Attribute, Element, Expr, Spread, Template } from "./ast.ts";
import { scan } from "./lexer.ts";
import type { Source } from "./source.ts";

export interface Range {
  readonly start: number;
  readonly end: number;
}

/** The code between a pair of braces, without them. */
export interface Hole extends Range {
  readonly value: Expr;
}

/** A `comment` is `<!-- -->`, a `//` line, or braces with no expression. */
export type MarkupToken =
  | { readonly kind: "word" | "space" | "comment"; readonly text: string }
  | { readonly kind: "element"; readonly element: Element }
  | { readonly kind: "hole"; readonly hole: Hole };

export interface WrittenElement {
  /** A string is a comment. */
  readonly attributes: readonly (Attribute | Spread | string)[];
  /** What stands between the tags; null if there is no end tag. */
  readonly content: Range | null;
  /** Empty where white space counts as it is written. */
  readonly tokens: readonly MarkupToken[];
}

const SPACE = /[ \t\n\f]+/y;
const WORD = /(?:[^ \t\n\f<{]|<(?![\p{L}_/]|!--))+/uy;
const LINE_COMMENT = /\/\/[^\n]*/y;
const MARKUP_COMMENT = /<!--[\s\S]*?-->/y;
const TEMPLATE_TEXT = /(?:[^`\\$]+|\\[\s\S]|\$(?!\{))*/y;

export const keepsWhiteSpace = ({ tag }: Element): boolean => /^(pre|textarea|script|style)$/.test(tag);

/** The hole whose `{` is just before `start`. */
function holeFrom(source: Source, start: number, value: Expr): Hole {
  let closer = scan(source, value.at.end);
  while (closer.tag === ")") closer = scan(source, closer.end);
  return { start, end: closer.start, value };
}

export function templateHoles(source: Source, { at, tag, holes }: Template): Hole[] {
  let offset = (tag?.at.end ?? at.start) + 1;
  return holes.map((value) => {
    const hole = holeFrom(source, offset + source.match(TEMPLATE_TEXT, offset).length + 2, value);
    offset = hole.end + 1;
    return hole;
  });
}

export function attributeHole(source: Source, attribute: Attribute | Spread): Hole | null {
  if (attribute.kind === "attribute" && attribute.form !== "hole") return null;
  return holeFrom(source, source.text.indexOf("{", attribute.at.start) + 1, attribute.value);
}

/** Braces at `offset` that hold no expression, else "". */
function emptyBraces(source: Source, offset: number): string {
  const closer = source.text[offset] === "{" ? scan(source, offset + 1) : null;
  return closer?.tag === "}" ? source.text.slice(offset, closer.end) : "";
}

export function writtenElement(source: Source, element: Element): WrittenElement {
  const attributes: WrittenElement["attributes"][number][] = [];
  let offset = element.at.start + 1 + element.tag.length;
  const passComments = () => {
    for (;;) {
      offset += source.match(SPACE, offset).length;
      const comment = source.match(LINE_COMMENT, offset) || emptyBraces(source, offset);
      if (comment === "") return;
      attributes.push(comment);
      offset += comment.length;
    }
  };
  for (const attribute of element.attributes) {
    passComments();
    attributes.push(attribute);
    offset = attribute.at.end;
  }
  passComments();
  if (source.text[offset] === "/" || offset + 1 === element.at.end) return { attributes, content: null, tokens: [] };
  const content = { start: offset + 1, end: source.text.lastIndexOf("</", element.at.end - 2) };
  return { attributes, content, tokens: keepsWhiteSpace(element) ? [] : tokensOf(source, element, content) };
}

function tokensOf(source: Source, element: Element, { start, end }: Range): MarkupToken[] {
  const children = element.children.filter((child) => child.kind !== "text");
  const tokens: MarkupToken[] = [];
  let next = 0;
  let opensLine = false;
  for (let offset = start; offset < end; ) {
    const space = source.match(SPACE, offset);
    const comment: string =
      (opensLine && source.match(LINE_COMMENT, offset)) ||
      source.match(MARKUP_COMMENT, offset) ||
      emptyBraces(source, offset);
    const text = space || comment || source.match(WORD, offset);
    opensLine = /\n[ \t]*$/.test(space);
    if (text !== "") {
      tokens.push({ kind: space ? "space" : comment ? "comment" : "word", text });
      offset += text.length;
    } else if (source.text[offset] === "{") {
      const hole = holeFrom(source, offset + 1, children[next++]);
      tokens.push({ kind: "hole", hole });
      offset = hole.end + 1;
    } else {
      const child = children[next++] as Element;
      tokens.push({ kind: "element", element: child });
      offset = child.at.end;
    }
  }
  return tokens;
}
