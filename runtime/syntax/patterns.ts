import type { EntryPattern, ListPattern, MapPattern, NamePattern, Pattern, WildcardPattern } from "./ast.ts";
import { reservedWord } from "./catalogue.ts";
import { parseExpr } from "./expressions.ts";
import type { Token } from "./lexer.ts";
import { parseKey, parseLiteral, parseNegativeNumber } from "./operands.ts";
import type { Parser } from "./parser.ts";
import { parseTypeName } from "./types.ts";
import { isTypeName } from "./words.ts";

/** The pattern of a `let` or `for`, where a lone type word such as `list` is a variable. `follower` is what ends it. */
export function parseBindingPattern(p: Parser, follower: "=" | "in"): Pattern {
  const { token } = p;
  if (token.word && !isTypeName(token.text) && p.peek().tag === follower) return variable(p, p.expectName("a name"));
  p.inBinding = true;
  try {
    return parsePattern(p);
  } finally {
    p.inBinding = false;
  }
}

function variable(p: Parser, token: Token): NamePattern | WildcardPattern {
  const at = p.spanOf(token);
  return token.text === "_"
    ? { kind: "wildcardPattern", at }
    : { kind: "namePattern", at, name: token.text, nameAt: at };
}

export function parsePattern(p: Parser): Pattern {
  p.descend();
  const first = p.token;
  const options = [parseAtom(p)];
  while (p.eat("|")) options.push(parseAtom(p));
  let pattern: Pattern = options.length === 1 ? options[0] : { kind: "orPattern", at: p.span(first), options };
  if (p.eat("as")) {
    const name = p.expectName("a name");
    pattern = { kind: "asPattern", at: p.span(first), pattern, name: name.text, nameAt: p.spanOf(name) };
  }
  p.depth--;
  return pattern;
}

function parseAtom(p: Parser): Pattern {
  const first = p.token;
  if (p.at("[")) return parseListPattern(p);
  if (p.at("{")) return parseMapPattern(p);
  const value = p.at("-") ? parseNegativeNumber(p) : parseLiteral(p);
  if (value) return { kind: "literalPattern", at: value.at, value };
  // In `let [name, bytes] = row`, `bytes` is far more likely a size than a test of the kind.
  const type = p.inBinding && first.text === "bytes" ? null : parseTypeName(p);
  if (type) {
    const optional = p.eat("?");
    return { kind: "typePattern", at: p.span(first), type, optional };
  }
  if (p.at("name")) return variable(p, p.next());
  if (first.word && !first.newline && !first.problem) p.fail(reservedWord(p.spanOf(first), first.text));
  return p.unexpected("a pattern", p.at("...") ? "the rest of a list is `..more`, with two dots" : undefined);
}

function parseListPattern(p: Parser): ListPattern {
  const first = p.token;
  const items: Pattern[] = [];
  let rest: ListPattern["rest"] = null;
  p.list("[", "]", () => {
    if (rest) p.unexpected("`]`", "`..` comes last in a list pattern");
    if (!p.at("..")) return items.push(parsePattern(p));
    const dots = p.next();
    rest = p.at("name") ? variable(p, p.next()) : { kind: "wildcardPattern", at: p.spanOf(dots) };
  });
  return { kind: "listPattern", at: p.span(first), items, rest };
}

export function parseMapPattern(p: Parser): MapPattern {
  const first = p.token;
  const entries = p.list("{", "}", parseEntry);
  return { kind: "mapPattern", at: p.span(first), entries };
}

function parseEntry(p: Parser): EntryPattern {
  const first = p.token;
  const keys: string[] = [];
  let last: Token;
  if (p.at("..") || p.at("...")) p.unexpected("a key", 'a map pattern has no rest: write `remove(map, "key")`');
  do {
    last = parseKey(p);
    keys.push(last.text);
  } while (p.eat("."));
  const pattern = p.eat(":") ? parsePattern(p) : null;
  const fallback = p.eat("=") ? parseExpr(p) : null;
  const binds = pattern === null || isOnlyTypes(pattern);
  return {
    kind: "entryPattern",
    at: p.span(first),
    name: last.text,
    nameAt: p.spanOf(last),
    keys,
    pattern,
    fallback,
    binds,
  };
}

/** `int`, `int | str`, and `int | null`, which is `int?` spelled out. */
export function isOnlyTypes(pattern: Pattern): boolean {
  if (pattern.kind !== "orPattern") return pattern.kind === "typePattern";
  const others = pattern.options.filter((option) => option.kind !== "literalPattern" || option.value.kind !== "null");
  return others.length > 0 && others.every(isOnlyTypes);
}
