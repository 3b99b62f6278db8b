import type { EffectName, Expr, FunctionForm, FunctionNode, McpMarker, Param, Type, Visibility } from "./ast.ts";
import { privateEndpoint } from "./catalogue.ts";
import { parseArrowBody } from "./control.ts";
import { parseExpr } from "./expressions.ts";
import type { Token } from "./lexer.ts";
import type { Layout, Parser } from "./parser.ts";
import { recovering } from "./recovery.ts";
import { parseBlock } from "./statements.ts";
import { parseType } from "./types.ts";

/** A function with no name and no parameters, which ends where the parser is. */
export function handlerOf(
  p: Parser,
  form: FunctionForm,
  first: Token,
  effects: EffectName[] | null,
  body: Expr,
): FunctionNode {
  return {
    kind: "function",
    at: p.span(first),
    doc: null,
    form,
    name: null,
    nameAt: p.spanOf(first),
    visibility: "public",
    server: false,
    mcp: null,
    params: [],
    result: null,
    error: null,
    effects,
    body,
  };
}

/** `first` is the statement's first token, which may be `public` or `private`. */
export function parseDeclaredFunction(
  p: Parser,
  first: Token,
  visibility: Visibility,
  layout: Layout | null,
): FunctionNode {
  p.descend();
  const server = p.eat("name");
  const form = p.next().tag as "fn" | "view" | "component";
  const mcp = form === "fn" ? parseMcpMarker(p) : null;
  if (p.at("(")) p.unexpected("a name", "a function without a name is a lambda: `(a) => ...`");
  const name = p.expectName("a name");
  if (visibility === "private" && (server || mcp)) {
    p.report(privateEndpoint(p.spanOf(first), mcp?.kind ?? "`server fn`", name.text));
  }
  const params = p.list("(", ")", parseParam);
  const result = form === "fn" && p.eat("->") ? parseType(p) : null;
  const error = form === "fn" && p.eat("!") ? parseType(p) : null;
  const effects = parseEffects(p);
  const body = parseBody(p, layout);
  p.depth--;

  return {
    ...handlerOf(p, form, first, effects, body),
    doc: first.doc,
    name: name.text,
    nameAt: p.spanOf(name),
    visibility,
    server,
    mcp,
    params,
    result,
    error,
  };
}

/** None of these words is reserved: `fn mcp()` is a function named `mcp`, and `fn mcp prompt()` a tool named `prompt`. */
function parseMcpMarker(p: Parser): McpMarker | null {
  if (!p.atName("mcp") || p.peek().tag !== "name") return null;
  p.next();
  if (!(p.atName("prompt") || p.atName("resource")) || p.peek().tag === "(") return { kind: "tool" };
  if (p.next().text === "prompt") return { kind: "prompt" };
  if (!p.at("string"))
    p.unexpected("the resource's URI", 'write it in quotes: `fn mcp resource "note://{id}" note(id: int)`');
  const uri = p.next();
  return { kind: "resource", uri: uri.text, uriAt: p.spanOf(uri) };
}

function parseParam(p: Parser): Param {
  if (p.at("...")) p.unexpected("a parameter's name", "there are no rest parameters: take a list");
  if (p.at("{") || p.at("[")) p.unexpected("a parameter's name", "name it, then take it apart with `let`");
  const name = p.expectName("a parameter's name");
  const type = p.eat(":") ? parseType(p) : null;
  const fallback = p.eat("=") ? parseExpr(p) : null;
  return { kind: "param", at: p.span(name), doc: name.doc, name: name.text, nameAt: p.spanOf(name), type, fallback };
}

export function parseEffects(p: Parser): EffectName[] | null {
  if (!p.atName("with")) return null;
  p.next();
  const effects: EffectName[] = [];
  do {
    const name = p.expectName("an effect, such as `db`");
    effects.push({ name: name.text, at: p.spanOf(name) });
  } while (p.eat(","));
  return effects;
}

export function parseBody(p: Parser, layout: Layout | null): Expr {
  if (p.at("{")) return recovering(p, layout, parseBlock);
  const misplaced = p.at("->")
    ? "only a function declares its result, before any `with`: a route can call one that does"
    : undefined;
  if (!p.eat("=")) p.unexpected("`=` or `{`", p.at(":") ? "a result's type follows `->`" : misplaced);
  return recovering(p, layout, parseExpr);
}

/** At a `(`: parses a lambda, or gives null if the bracket only groups. */
export function parseBracketedLambda(p: Parser): FunctionNode | null {
  const first = p.token;
  const second = p.peek();
  if (second.tag !== ")") {
    if (second.tag !== "name") return null;
    const third = p.peek(second);
    if (third.tag === ")") {
      const after = p.peek(third).tag;
      if (after !== "=>" && after !== ":") return null;
    }
    if (third.tag === ")" || third.tag === "=") {
      // `(a) :` may be the middle of a ternary, and `(a = 1)` is more often a slip for `==`.
      const header = third.tag === "=" && p.trying ? parseLambdaHeader(p) : p.attempt(() => parseLambdaHeader(p));
      return header && finishLambda(p, first, header.params, header.result);
    }
    if (third.tag !== "," && third.tag !== ":") return null;
  }
  const { params, result } = parseLambdaHeader(p);
  return finishLambda(p, first, params, result);
}

function parseLambdaHeader(p: Parser): { params: Param[]; result: Type | null } {
  const params = p.list("(", ")", parseParam);
  const result = p.eat(":") ? parseType(p) : null;
  p.expect("=>", "a lambda is `(a, b) => ...`, and a list is `[a, b]`");
  return { params, result };
}

/** At the `=>` after a lone parameter. */
export function parseBareLambda(p: Parser, name: Token): FunctionNode {
  const at = p.spanOf(name);
  p.next();
  const param: Param = { kind: "param", at, doc: null, name: name.text, nameAt: at, type: null, fallback: null };
  return finishLambda(p, name, [param], null);
}

function finishLambda(p: Parser, first: Token, params: Param[], result: Type | null): FunctionNode {
  const node = handlerOf(p, "lambda", first, null, parseArrowBody(p, "lambda"));
  node.params = params;
  node.result = result;
  return node;
}
