import type { Attribute, AttributeForm, Element, Expr, Spread } from "./ast.ts";
import { attributeTwice, handlerTemplate, unclosed, unexpected } from "./catalogue.ts";
import { describeCharacter, isCurlyQuote } from "./characters.ts";
import { stray } from "./lexer.ts";
import { decodeEntities } from "./markup.ts";
import { parseHole } from "./operands.ts";
import { Abandon, type Parser } from "./parser.ts";
import { isHandlerName } from "./words.ts";

const NAME = /[\p{L}\p{Nd}_:@-][\p{L}\p{Nd}_:@.-]*/uy;
const SHORT = /(?:[\p{L}\p{Nd}_-]|:(?=[\p{L}\p{Nd}])|\/(?=\d))*/uy;
const BARE = /(?:[^\s"'`<>{}/]|\/(?!>))*/y;
const BLANKS = /[ \t\n]*/y;
const GAP = /[ \t\n]+|\/\/[^\n]*/y;
const SPREAD = /\{\s*\.\.\./y;

/** Fails on the character at `offset`, inside markup, where there are no tokens. */
export function failAt(p: Parser, offset: number, wanted: string, hint?: string): never {
  const { source } = p;
  if (offset >= source.text.length)
    p.fail(unexpected(source.span(offset, offset), wanted, "the end of the file", hint));
  if (source.text.charCodeAt(offset) > 127) p.fail(stray(source, offset));
  const found = /\s/.test(source.text[offset]) ? "white space" : describeCharacter(source.text, offset).name;
  p.fail(unexpected(source.span(offset, offset + 1), wanted, found, hint));
}

/** Reads from the end of the tag's name, and gives the offset of the `>` or `/>`. */
export function parseAttributes(p: Parser, element: Element): number {
  const { source } = p;
  const written = new Set<string>();
  let at = element.at.end;
  for (;;) {
    for (let gap = source.match(GAP, at); gap !== ""; gap = source.match(GAP, at)) at += gap.length;
    const character = source.text[at];
    if (character === ">" || source.text.startsWith("/>", at)) return at;
    const read = character === "{" ? parseBraced : character === "." || character === "#" ? parseShort : parseNamed;
    const attribute = read(p, at);
    at = attribute?.at.end ?? p.token.end;
    if (!attribute) continue;
    element.attributes.push(attribute);
    if (attribute.kind === "spread" || character === ".") continue;

    const { name, value } = attribute;
    const key = element.view ? name : name.toLowerCase().replace(/^@/, "on");
    if (written.has(key)) p.report(attributeTwice(attribute.at, name, element.tag));
    written.add(key);
    if (!element.view && isHandlerName(name) && value.kind === "template") p.report(handlerTemplate(value.at, name));
  }
}

function attributeOf(p: Parser, start: number, end: number, name: string, form: AttributeForm, value: Expr): Attribute {
  return { kind: "attribute", at: p.source.span(start, end), name, form, value };
}

/** `{name}`, `{...m}`, or a comment in braces, which gives null. */
function parseBraced(p: Parser, start: number): Attribute | Spread | null {
  const dots = p.source.match(SPREAD, start);
  p.seek(start + 1);
  if (p.at("}")) return null;
  const value = parseHole(p, start + Math.max(dots.length, 1));
  const { end } = p.token;
  if (dots) return { kind: "spread", at: p.source.span(start, end), value };
  if (value.kind === "name") return attributeOf(p, start, end, value.name, "hole", value);
  return p.fail(unexpected(value.at, "a name or `...`", "an expression", "give the attribute a name: `title={...}`"));
}

function parseShort(p: Parser, start: number): Attribute {
  const { source } = p;
  const texts: string[] = [];
  const holes: Expr[] = [];
  let end = start + 1;
  for (;;) {
    const text = source.match(SHORT, end);
    texts.push(text);
    end += text.length;
    if (source.text[end] !== "{" || source.match(SPREAD, end)) break;
    holes.push(parseHole(p, end + 1));
    end = p.token.end;
  }
  const name = source.text[start] === "." ? "class" : "id";
  if (end === start + 1) failAt(p, end, name === "id" ? "an id" : "a class name");
  const at = source.span(start + 1, end);
  const value: Expr =
    holes.length === 0 ? { kind: "string", at, value: texts[0] } : { kind: "template", at, tag: null, texts, holes };
  return attributeOf(p, start, end, name, "short", value);
}

/** Matches an attribute whose `}` was forgotten, as in `href={url>Home</a>`. */
const TAG_ENDS_IN_HOLE = /\{[^{}<\n]*?[^{}<\s=|-](?: ?\/)?>/y;

/** Without its `}`, the hole reads the tag's `>` as an operator, and the error would be found in the element's text. */
function parseValueHole(p: Parser, brace: number): Expr {
  const logged = p.diagnostics.length;
  try {
    return parseHole(p, brace + 1);
  } catch (thrown) {
    const line = p.source.match(/.*/y, brace);
    const isOpen = line.split("{").length > line.split("}").length;
    if (!(thrown instanceof Abandon) || !isOpen || !p.source.match(TAG_ENDS_IN_HOLE, brace)) throw thrown;
    p.diagnostics.length = logged;
    return p.fail(unclosed(p.source.span(brace, brace + 1), "attribute's `{`", "`}`"), thrown.offset);
  }
}

function parseNamed(p: Parser, start: number): Attribute {
  const { source } = p;
  const name = source.match(NAME, start);
  if (name === "") failAt(p, start, "an attribute or `>`");
  const nameEnd = start + name.length;
  const equals = nameEnd + source.match(BLANKS, nameEnd).length;
  if (source.text[equals] !== "=") {
    return attributeOf(p, start, nameEnd, name, "flag", { kind: "bool", at: source.span(start, nameEnd), value: true });
  }

  const at = equals + 1 + source.match(BLANKS, equals + 1).length;
  const opener = source.text.charAt(at);
  if (opener === "{") {
    const value = parseValueHole(p, at);
    return attributeOf(p, start, p.token.end, name, "hole", value);
  }
  const text = (end: number, form: AttributeForm, value: string): Attribute =>
    attributeOf(p, start, end, name, form, { kind: "string", at: source.span(at, end), value });
  if (opener === '"' || opener === "'") {
    const close = source.text.indexOf(opener, at + 1);
    if (close < 0) p.fail(unclosed(source.span(at, at + 1), "attribute's value", opener));
    return text(close + 1, "quoted", decodeEntities(source.text.slice(at + 1, close)));
  }
  const bare = isCurlyQuote(opener) ? "" : source.match(BARE, at);
  if (bare === "") failAt(p, at, `a value for \`${name}\``, `write \`${name}="text"\` or \`${name}={expression}\``);
  return text(at + bare.length, "bare", bare);
}
