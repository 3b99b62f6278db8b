import { decodeHTMLStrict } from "entities/decode";
import type { Element, Expr, Text } from "./ast.ts";
import { failAt, parseAttributes } from "./attributes.ts";
import { unclosed, wrongEndTag } from "./catalogue.ts";
import { parseHole } from "./operands.ts";
import type { Parser } from "./parser.ts";
import { misplacedScriptHoles } from "./script-holes.ts";
import { isCapitalised, VOID_TAGS, XML_ROOTS } from "./words.ts";

const TAG = /[\p{L}\p{Nd}_-]+/uy;
const XML_TAG = /[\p{L}\p{Nd}_-]+(?::[\p{L}\p{Nd}_-]+)?/uy;
const TAG_START = /<[\p{L}_]/uy;
const END_TAG = /<\/[\p{L}\p{Nd}_:-]*[ \t\n]*>/uy;
const DOCTYPE = /<!doctype[^<>]*>[ \t\n]*/iy;
const BLANKS = /[ \t\n]*/y;
const TEXT_LINE = /[^<{\n]*/y;
const COMMENT_LINE = /\n[ \t]*\/\/[^\n]*/y;

/** How an element's own text is read. */
type TextMode = "trimmed" | "kept" | "verbatim";

/** At the `<` of an operand. */
export function parseMarkup(p: Parser): Element {
  let at = p.token.start;
  for (;;) {
    const after = p.source.text.startsWith("<!--", at) ? commentEnd(p, at) : at + p.source.match(DOCTYPE, at).length;
    if (after === at) break;
    at = after + p.source.match(BLANKS, after).length;
  }
  if (p.source.text[at] !== "<") failAt(p, at, "an element");
  const element = parseElement(p, at, "trimmed");
  p.seek(element.at.end);
  // Html cannot be compared, so a `<` directly before a word must start a second element.
  if (p.at("<") && p.sameLine && p.source.match(TAG_START, p.token.start)) {
    p.unexpected("one element", "put elements that stand side by side in a list, or in a parent");
  }
  return element;
}

function commentEnd(p: Parser, start: number): number {
  const close = p.source.text.indexOf("-->", start + 4);
  return close >= 0
    ? close + 3
    : p.fail(unclosed(p.source.span(start, start + 4), "comment", "`-->`"), p.source.text.length);
}

function parseElement(p: Parser, start: number, outerMode: TextMode): Element {
  const { source } = p;
  p.descend();
  const tag = source.match(p.inXml ? XML_TAG : TAG, start + 1);
  if (tag === "") {
    const hint = source.text[start + 1] === ">" ? "there are no fragments: use a list, or a `<div>`" : undefined;
    failAt(p, start + 1, "a tag's name", hint);
  }
  const tagAt = source.span(start + 1, start + 1 + tag.length);
  const view = isCapitalised(tag) ? { kind: "name" as const, at: tagAt, name: tag.normalize("NFC") } : null;
  const isXml = p.inXml || XML_ROOTS.has(tag);
  const element: Element = { kind: "element", at: { ...tagAt, start }, tag, view, isXml, attributes: [], children: [] };

  let at = parseAttributes(p, element);
  if (source.text[at] === "/") {
    at += 2;
  } else if (VOID_TAGS.has(tag) && !isXml) {
    at += source.text.startsWith(`</${tag}>`, at + 1) ? tag.length + 4 : 1;
  } else {
    const keeps = tag === "pre" || tag === "textarea";
    const mode = tag === "script" || tag === "style" ? "verbatim" : keeps ? "kept" : outerMode;
    const { inXml } = p;
    p.inXml = isXml;
    try {
      at = parseChildren(p, element, at + (keeps && source.text[at + 1] === "\n" ? 2 : 1), mode);
    } finally {
      p.inXml = inXml;
    }
    if (tag.toLowerCase() === "script") for (const problem of misplacedScriptHoles(element.children)) p.report(problem);
  }
  element.at.end = at;
  p.depth--;
  return element;
}

/** Gives the offset after the end tag. */
function parseChildren(p: Parser, element: Element, start: number, mode: TextMode): number {
  const { source } = p;
  const { tag, children } = element;
  let at = start;
  let textStart = start;
  let text = "";
  const add = (child: Expr | null, end: number): void => {
    const node = textNode(p, text, textStart, at, mode);
    if (node) children.push(node);
    if (child) children.push(child);
    text = "";
    textStart = at = end;
  };

  for (;;) {
    const plain = source.match(TEXT_LINE, at);
    text += plain;
    at += plain.length;
    if (at >= source.text.length) p.fail(unclosed(element.at, `\`<${tag}>\``, `\`</${tag}>\``), at);
    const character = source.text[at];
    const endTag = character === "<" ? source.match(END_TAG, at) : "";
    const closed = endTag.slice(2, -1).trimEnd();
    const comment = character === "\n" && mode === "trimmed" ? source.match(COMMENT_LINE, at) : "";

    if (comment) {
      at += comment.length;
    } else if (character === "{") {
      p.seek(at + 1);
      add(p.at("}") ? null : parseHole(p, at + 1), p.token.end);
    } else if (closed === tag) {
      add(null, at + endTag.length);
      return at;
    } else if (mode === "verbatim" || character === "\n") {
      text += source.text[at++];
    } else if (endTag) {
      p.fail(wrongEndTag(source.span(at, at + endTag.length), tag, element.at.line, closed));
    } else if (source.text.startsWith("<!--", at)) {
      at = commentEnd(p, at);
    } else if (source.text[at + 1] === "/") {
      failAt(p, at + 2 + source.match(TAG, at + 2).length, `the \`>\` of \`</${tag}>\``);
    } else if (source.match(TAG_START, at)) {
      const child = parseElement(p, at, mode);
      add(child, child.at.end);
    } else {
      text += source.text[at++];
    }
  }
}

function textNode(p: Parser, written: string, start: number, end: number, mode: TextMode): Text | null {
  let value = mode === "trimmed" && written.includes("\n") ? foldLineBreaks(written) : written;
  if (mode !== "verbatim") value = decodeEntities(value);
  return value === "" ? null : { kind: "text", at: p.source.span(start, end), value };
}

/** Drops white space that holds a line break at either end of the text, and makes it one space elsewhere. */
function foldLineBreaks(text: string): string {
  return text.replace(/[ \t\n\f]+/g, (blanks: string, offset: number) => {
    if (!blanks.includes("\n")) return blanks;
    return offset === 0 || offset + blanks.length === text.length ? "" : " ";
  });
}

/** Only an entity with its `;` counts, so `?a=1&copy=2` stays as it is. */
export const decodeEntities = (text: string): string => (text.includes("&") ? decodeHTMLStrict(text) : text);
