import type { Entry, Expr, Literal, MapExpr, Name, Spread, Template } from "./ast.ts";
import { unclosed } from "./catalogue.ts";
import { parseFor, parseIf, parseMatch, parseReply, parseReturn, parseWhile } from "./control.ts";
import { parseExpr } from "./expressions.ts";
import { parseBareLambda, parseBracketedLambda } from "./functions.ts";
import type { Token } from "./lexer.ts";
import { INT_LIMIT, intTooLarge, type NumberLiteral, readEscape } from "./literals.ts";
import { parseMarkup } from "./markup.ts";
import type { Parser } from "./parser.ts";
import { parseBlock } from "./statements.ts";

export function parsePrimary(p: Parser): Expr {
  const first = p.token;
  switch (first.tag) {
    case "name": {
      p.next();
      if (p.at("=>") && !p.arrowEnds) return parseBareLambda(p, first);
      const name = nameOf(p, first);
      return p.at("`") && !p.token.spaced ? parseTemplate(p, name) : name;
    }
    case "`":
      return parseTemplate(p, null);
    case "(":
      return (p.arrowEnds ? null : parseBracketedLambda(p)) ?? parseGrouped(p);
    case "[": {
      const items = p.list("[", "]", (inner) => (inner.at("...") ? parseSpread(inner) : parseExpr(inner)));
      return { kind: "list", at: p.span(first), items };
    }
    case "{":
      return atMap(p) ? parseMap(p) : parseBlock(p);
    case "<":
      return parseMarkup(p);
    case "if":
      return parseIf(p);
    case "for":
      return parseFor(p);
    case "while":
      return parseWhile(p);
    case "match":
      return parseMatch(p);
    case "return":
      return parseReturn(p);
    case "reply":
      return parseReply(p);
    default:
      return parseLiteral(p) ?? p.unexpected("a value", OPERAND_HINTS.get(first.tag));
  }
}

const OPERAND_HINTS: ReadonlyMap<string, string> = new Map([
  ["fn", "a function used as a value is a lambda: `(a) => ...`"],
  ["...", "`...` spreads only into a list, a map or a tag"],
  ["/", 'a pattern is a string: `re.test(text, "a+")`'],
  ["view", "`view` is a reserved word"],
  ["route", "`route` is a reserved word"],
  ["component", "`component` is a reserved word"],
]);

export const nameOf = (p: Parser, token: Token): Name => ({ kind: "name", at: p.spanOf(token), name: token.text });

export function parseLiteral(p: Parser): Literal | null {
  const at = p.spanOf(p.token);
  switch (p.token.tag) {
    case "number":
      return parseNumber(p, "positive");
    case "string":
      return { kind: "string", at, value: p.expectString().text };
    case "true":
    case "false":
      return { kind: "bool", at, value: p.next().tag === "true" };
    case "null":
      p.next();
      return { kind: "null", at };
    default:
      return null;
  }
}

function parseNumber(p: Parser, sign: "positive" | "negative"): NumberLiteral {
  const token = p.next();
  const number = token.number ?? { kind: "int", at: p.spanOf(token), value: 1n };
  if (token.problem) p.report(token.problem);
  if (number.kind === "int" && number.value === INT_LIMIT && sign === "positive")
    p.report(intTooLarge(number.at, token.text));
  return number;
}

export function parseNegativeNumber(p: Parser): NumberLiteral {
  const minus = p.next();
  if (!p.at("number")) p.unexpected("a number");
  const number = parseNumber(p, "negative");
  const at = p.span(minus);
  if (number.kind === "dec") return { ...number, at, digits: -number.digits };
  return number.kind === "int"
    ? { kind: "int", at, value: -number.value }
    : { kind: "float", at, value: -number.value };
}

function parseGrouped(p: Parser): Expr {
  const opener = p.next();
  const inner = p.inside(true, () => parseExpr(p));
  p.close(opener, ")");
  return inner;
}

function parseSpread(p: Parser): Spread {
  const first = p.next();
  const value = parseExpr(p);
  return { kind: "spread", at: p.span(first), value };
}

/** At a `{`: whether it opens a map or a block. `{ name }` is a block only directly after `=>`. */
export function atMap(p: Parser): boolean {
  const second = p.peek();
  if (second.tag === "}" || second.tag === "...") return true;
  if (!second.word && second.tag !== "string" && second.tag !== "number") return false;
  const third = p.peek(second).tag;
  const afterArrow = p.previous.tag === "=>" && p.previous.end === p.end;
  return third === ":" || (second.tag === "name" && (third === "," || (third === "}" && !afterArrow)));
}

export function parseMap(p: Parser): MapExpr {
  const first = p.token;
  const entries = p.list("{", "}", parseEntry);
  return { kind: "map", at: p.span(first), entries };
}

function parseEntry(p: Parser): Entry | Spread {
  if (p.at("...")) return parseSpread(p);
  const key = parseKey(p);
  const isShorthand = key.tag === "name" && !p.at(":");
  if (!isShorthand) p.expect(":");
  const value = isShorthand ? nameOf(p, key) : parseExpr(p);
  return { kind: "entry", at: p.span(key), key: key.text, value };
}

export function parseKey(p: Parser): Token {
  if (p.token.word) return p.next();
  if (p.at("string")) return p.expectString();
  return p.unexpected(
    "a key",
    p.at("[") ? "for a computed key, write `set(m, key, value)`" : "a key is a word or a string",
  );
}

const BRACES_HINT =
  "`{` opens a hole even in `<style>` and `<script>`: put their text in a template, as in {css`...`} or {raw(`...`)}";

/** Parses the expression of a hole, which starts at `offset`. The parser stays on the `}`: raw text follows it. */
export function parseHole(p: Parser, offset: number): Expr {
  p.seek(offset);
  const expr = p.inside(true, () => parseExpr(p));
  if (!p.at("}")) p.unexpected("the `}` that ends the hole", p.at(":") || p.at(";") ? BRACES_HINT : undefined);
  return expr;
}

const TEMPLATE_TEXT = /[^`\\$]*/y;

function parseTemplate(p: Parser, tag: Name | null): Template {
  const { source, token: opener } = p;
  const texts: string[] = [];
  const holes: Expr[] = [];
  let text = "";
  let at = opener.end;
  for (;;) {
    const plain = source.match(TEMPLATE_TEXT, at);
    text += plain;
    at += plain.length;
    if (at >= source.text.length) p.fail(unclosed(p.spanOf(opener), "template", "a backtick"), at);
    if (source.text[at] === "`") break;
    if (source.text[at] === "\\") {
      const escaped = readEscape(source, at);
      if (escaped.problem) p.report(escaped.problem);
      text += escaped.value;
      at = escaped.end;
    } else if (source.text[at + 1] === "{") {
      texts.push(text);
      text = "";
      holes.push(parseHole(p, at + 2));
      at = p.token.end;
    } else {
      text += "$";
      at++;
    }
  }
  texts.push(text);
  p.seek(at + 1);
  return { kind: "template", at: p.span(tag?.at ?? opener), tag, texts, holes };
}
