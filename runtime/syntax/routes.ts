import type { Group, HttpMethod, MapPattern, PathParam, PathSegment, Route, RoutePath, Span, Stage } from "./ast.ts";
import { badPath } from "./catalogue.ts";
import { asStage, parsePostfix } from "./expressions.ts";
import { handlerOf, parseBody, parseEffects } from "./functions.ts";
import type { Layout, Parser } from "./parser.ts";
import { isOnlyTypes, parseMapPattern } from "./patterns.ts";
import { parseBraced } from "./statements.ts";
import { HTTP_METHODS } from "./words.ts";

const PATH = /\/[^\s=?{]*/y;
const GROUP = /[ \t]+\/[^\s=?{]*(?:\s*\|(?!\|)|[ \t]*\{|\s+with\b)/y;
const PARAMETER = /^:([\p{L}_][\p{L}\p{Nd}_]*)(?:\((int|float|dec|num|str|date)\))?$/u;
const REST = /^\*([\p{L}_][\p{L}\p{Nd}_]*)?$/u;
/** The parts of a request that can hold several values under one name. */
const REPEATABLE = new Set(["query", "form", "files"]);

export const atGroup = (p: Parser): boolean => p.atName("routes") && p.source.match(GROUP, p.token.end) !== "";

export function parseRoute(p: Parser, layout: Layout | null): Route {
  const first = p.next();
  if (!p.at("name") || !HTTP_METHODS.has(p.token.text)) {
    p.unexpected("a method", "write one of GET, POST, PUT, PATCH, DELETE, OPTIONS or ANY, in capitals");
  }
  const method = p.token.text as HttpMethod;
  const path = parsePath(p, "route");
  const query = p.eat("?") ? markRepeated(parseMapPattern(p), ["query"]) : null;
  const request = parseRequestPattern(p);
  if (p.at("|")) p.unexpected("the route's body", "middleware goes on a group: `routes /path | check { route ... }`");
  const effects = parseEffects(p);
  const handler = handlerOf(p, "route", first, effects, parseBody(p, layout));
  return { kind: "route", at: p.span(first), doc: first.doc, method, path, query, request, handler };
}

export function parseGroup(p: Parser): Group {
  p.descend();
  const first = p.token;
  const path = parsePath(p, "group");
  const middleware: Stage[] = [];
  p.chain = 0;
  while (p.eat("|")) middleware.push(asStage(p.token, parsePostfix(p)));
  const request = parseRequestPattern(p);
  const effects = parseEffects(p);
  const members = parseBraced(p, (layout) => {
    if (p.at("route")) return parseRoute(p, layout);
    return atGroup(p) ? parseGroup(p) : p.unexpected("`route` or `routes`", "a group holds only routes and groups");
  }).filter((member) => member.kind !== "invalid");
  p.depth--;
  return { kind: "group", at: p.span(first), doc: first.doc, path, middleware, request, effects, members };
}

/** A `{` here opens a pattern only if a body or a `with` follows it on the same line. */
function parseRequestPattern(p: Parser): MapPattern | null {
  if (!p.at("{")) return null;
  return p.attempt(() => {
    const pattern = parseMapPattern(p);
    const goesOn = p.at("=") || p.at("{") || p.at("|") || p.atName("with");
    return goesOn && !p.token.newline ? markRepeated(pattern, []) : null;
  });
}

/** Gives `[T]` its meaning in a route's header. `outer` holds the keys that lead from `request` to `pattern`. */
function markRepeated(pattern: MapPattern, outer: string[]): MapPattern {
  for (const entry of pattern.entries) {
    const keys = [...outer, ...entry.keys];
    const holder = entry.pattern?.kind === "asPattern" ? entry.pattern : entry;
    const inner = holder.pattern;
    if (inner?.kind === "mapPattern" && keys.length === 1) markRepeated(inner, keys);
    if (inner?.kind !== "listPattern" || keys.length !== 2 || !REPEATABLE.has(keys[0])) continue;
    if (inner.items.length !== 1 || inner.rest || !isOnlyTypes(inner.items[0])) continue;
    holder.pattern = { kind: "repeatedPattern", at: inner.at, item: inner.items[0] };
    entry.binds = holder === entry;
  }
  return pattern;
}

/** The path follows the current token, and is not made of tokens: a `/*` in it opens no comment. */
function parsePath(p: Parser, owner: "route" | "group"): RoutePath {
  const start = p.token.end + p.source.match(/[ \t]*/y, p.token.end).length;
  const text = p.source.match(PATH, start);
  if (text === "") {
    p.next();
    p.unexpected("a path", "a path starts with `/` and has no quotes: `route GET /notes/:id`");
  }
  const segments: PathSegment[] = [];
  const written = [...text.matchAll(/[^/]+/g)];
  for (const match of written) {
    const at = p.source.span(start + match.index, start + match.index + match[0].length);
    const segment = readSegment(p, match[0], at);
    if (segment.kind === "pathRest" && (owner === "group" || match !== written.at(-1))) {
      p.report(badPath(at, match[0], "`*` takes the rest of the path, so it comes last in a route"));
    }
    segments.push(segment);
  }
  p.seek(start + text.length);
  return { at: p.source.span(start, p.end), text, segments };
}

function readSegment(p: Parser, text: string, at: Span): PathSegment {
  const nameAt = (name = ""): Span => ({ ...at, start: at.start + (name ? 1 : 0), end: at.start + 1 + name.length });
  const parameter = PARAMETER.exec(text);
  if (parameter) {
    const [, name, type = "str"] = parameter;
    return { kind: "pathParam", at, name, nameAt: nameAt(name), type: type as PathParam["type"] };
  }
  const rest = REST.exec(text);
  if (rest) return { kind: "pathRest", at, name: rest[1] ?? "rest", nameAt: nameAt(rest[1]) };
  if (text[0] === ":" || text[0] === "*") {
    p.fail(badPath(at, text, "write `:name`, `*name`, or `:name(T)` with int, float, dec, num, str or date"));
  }
  return { kind: "pathText", at, text: percentDecoded(text) };
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
