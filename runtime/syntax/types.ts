import type { Expr, KindType, ListType, NamedType, RecordField, Type } from "./ast.ts";
import { parseExpr, parsePostfix } from "./expressions.ts";
import { parseKey, parseMap } from "./operands.ts";
import type { Parser } from "./parser.ts";
import { isTypeName, isTypeWord } from "./words.ts";

const FOREIGN_TYPES: ReadonlyMap<string, string> = new Map([
  ["string", "str"],
  ["text", "str"],
  ["number", "num"],
  ["integer", "int"],
  ["boolean", "bool"],
  ["array", "list"],
  ["object", "map"],
  ["dict", "map"],
  ["void", "null"],
]);

/** Whether a type lets `null` through by saying so: `T?`, `T | null` or `null`. */
export function isOptional(type: Type | null): boolean {
  if (type?.kind === "unionType") return type.options.some(isOptional);
  return type?.kind === "kindType" && type.name === "null";
}

export function parseType(p: Parser): Type {
  p.descend();
  const first = p.token;
  const options: Type[] = [];
  let question: Type | null = null;
  do {
    options.push(parseTypeAtom(p));
    if (p.at("?") && !p.token.newline) question = { kind: "kindType", at: p.spanOf(p.next()), name: "null" };
  } while (p.eat("|"));
  if (question && !options.some(isOptional)) options.push(question);
  p.depth--;
  return options.length === 1 ? options[0] : { kind: "unionType", at: p.span(first), options };
}

function parseTypeAtom(p: Parser): Type {
  const first = p.token;
  const at = p.spanOf(first);
  if (p.eat("null")) return { kind: "kindType", at, name: "null" };
  if (p.at("string")) return { kind: "stringType", at, value: p.expectString().text };
  if (p.at("{")) {
    const fields = p.list("{", "}", parseField);
    return { kind: "recordType", at: p.span(first), fields };
  }
  const meant = p.at("[") ? "list<T>" : FOREIGN_TYPES.get(first.text);
  const hint = meant
    ? `write \`${meant}\``
    : "a type is a kind, such as `int` or `str`, or a declared name, such as `Box`";
  return parseTypeName(p) ?? p.unexpected("a type", hint);
}

/** The types that a pattern can name too. */
export function parseTypeName(p: Parser): KindType | NamedType | ListType | null {
  const first = p.token;
  const name = first.text;
  if (!first.word || !(isTypeWord(name) || isTypeName(name))) return null;
  const at = p.spanOf(p.next());
  if (!isTypeWord(name)) return { kind: "namedType", at, name };
  if (name === "list" && p.at("<") && !p.token.newline) {
    p.next();
    const item = parseType(p);
    // In `list<int>= []`, the lexer took the `=` along.
    if (p.at(">=")) p.seek(p.token.start + 1);
    else p.expect(">");
    return { kind: "listType", at: p.span(first), item };
  }
  if (name === "error" && p.inDeclaration && p.eat("(")) {
    const payload = parseType(p);
    p.expect(")");
    return { kind: "kindType", at: p.span(first), name, payload };
  }
  return { kind: "kindType", at, name };
}

function parseField(p: Parser): RecordField {
  const key = parseKey(p);
  p.expect(":", p.at("?") ? "the `?` goes after the type: `note: str?`" : "each field has a type: `name: str`");
  const type = parseType(p);
  const fallback = p.eat("=") ? parseExpr(p) : null;
  const constraints: Expr[] = [];
  while (p.atName("where")) {
    p.next();
    constraints.push(p.at("{") ? parseMap(p) : parsePostfix(p));
  }
  if (constraints.length > 0 && p.at("="))
    p.unexpected("`,`", "the default comes first: `qty: int = 1 where { min: 1 }`");
  return {
    kind: "recordField",
    at: p.span(key),
    doc: key.doc,
    name: key.text,
    nameAt: p.spanOf(key),
    type,
    fallback,
    constraints,
  };
}
