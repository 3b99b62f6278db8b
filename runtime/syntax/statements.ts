import type { Block, Invalid, Let, State, Stmt, Style, Taken, Test, TypeDef, Use, Visibility } from "./ast.ts";
import { foreignWord, notTopLevel, unexpected } from "./catalogue.ts";
import { parseAction, parseExpr } from "./expressions.ts";
import { handlerOf, parseDeclaredFunction } from "./functions.ts";
import { FOREIGN_WORDS } from "./habits.ts";
import type { Token } from "./lexer.ts";
import { nameOf } from "./operands.ts";
import type { Layout, Parser } from "./parser.ts";
import { parseBindingPattern } from "./patterns.ts";
import { recovering } from "./recovery.ts";
import { atGroup, parseGroup, parseRoute } from "./routes.ts";
import { parseType } from "./types.ts";
import { type ContextualWord, isTypeName } from "./words.ts";

const FILE = /[^\s;]+/y;
const IMPORT = /[ \t]+(?:"[^"\n]*"|'[^'\n]*'|\S+)[ \t]+use\b/y;
const IMPORT_JS = /[ \t]+js[ \t]+(?=read_only\b|["'\u201c\u2018]|(?!use\b)\S+[ \t]+use\b)/y;
const JAVASCRIPT_IMPORT = /[ \t]+[\w{*][^\n"']{0,200}?\bfrom[ \t]*["']/y;
const DECLARATIONS = new Set(["let", "fn", "view", "component"]);

export function parseFileBody(p: Parser): Stmt[] {
  return parseSequence(p, -1, (layout) => parseStatement(p, layout, true));
}

export function parseBlock(p: Parser): Block {
  const { token } = p;
  const body = parseBraced(p, (layout) => parseStatement(p, layout, false));
  return { kind: "block", at: p.span(token), body };
}

/** Parses `{ item NL item }`. */
export function parseBraced<T extends Stmt>(p: Parser, item: (layout: Layout | null) => T) {
  const opener = p.expect("{");
  const items = p.inside(false, () => parseSequence(p, p.layout?.indent ?? 0, item));
  p.close(opener, "}");
  return items;
}

function parseSequence<T extends Stmt>(p: Parser, outerIndent: number, item: (layout: Layout | null) => T) {
  const inBraces = outerIndent >= 0;
  const outer = p.layout;
  const items: (T | Invalid)[] = [];
  for (;;) {
    while (p.at(";")) p.next();
    if (p.at("end") || (inBraces && p.at("}"))) break;
    const { start, line, newline } = p.token;
    const indent = newline || !outer ? indentBefore(p, outer) : 0;
    const layout = newline || !inBraces ? { start, line, indent, outerIndent } : null;
    p.layout = layout ?? outer;
    items.push(recovering(p, layout, () => item(layout)));
    if (p.token.newline || p.at(";") || p.at("end") || (inBraces && p.at("}"))) continue;
    // The statement that was parsed may be only the start of what was meant, so it is replaced by an `invalid` node.
    items[items.length - 1] = {
      ...recovering(p, layout, () => failAfterStatement(p, items[items.length - 1])),
      at: p.span({ start, line }),
    };
  }
  p.layout = outer;
  return items;
}

function failAfterStatement(p: Parser, statement: Stmt): never {
  // `function (a) {` and `async (a) =>` have parsed as calls so far.
  const last = statement.kind === "let" ? statement.value : statement;
  const called = last.kind === "call" && last.callee.kind === "name" ? last.callee : null;
  const { name, at } = called && FOREIGN_WORDS.has(called.name) ? called : nameOf(p, p.token);
  const instead = p.at("string") ? undefined : FOREIGN_WORDS.get(name);
  if (instead && !p.token.problem) p.fail(foreignWord(at, name, instead));
  const hint = p.at(":")
    ? "these braces are a block; a body that is a map is `= { key: value }`"
    : "put each statement on its own line";
  p.unexpected("the end of the statement", hint);
}

/** Statements that share a line share its indent, which is then not measured again. */
function indentBefore(p: Parser, outer: Layout | null): number {
  const last = p.layout;
  return last && last !== outer && last.line === p.token.line ? last.indent : p.source.indentOf(p.token.line);
}

function parseStatement(p: Parser, layout: Layout | null, topLevel: boolean): Stmt {
  const first = p.token;
  const onlyAtTop = (form: string): void => {
    if (topLevel) return;
    // Giving up here keeps a route inside a route's header from being read twice at each level.
    if (p.trying) p.fail(notTopLevel(p.spanOf(first), form));
    p.report(notTopLevel(p.spanOf(first), form));
  };
  const declaration = (visibility: Visibility): Stmt => {
    if (p.at("let")) return parseLet(p, first, visibility, layout);
    const node = parseDeclaredFunction(p, first, visibility, layout);
    if (node.server || node.mcp) onlyAtTop(node.mcp ? `a ${node.mcp.kind}` : "a `server fn`");
    return node;
  };

  if (DECLARATIONS.has(first.tag)) return declaration("public");
  if (first.tag === "~") return parseState(p, layout);
  if (first.tag === "use") {
    onlyAtTop("`use`");
    return parseUse(p);
  }
  if (first.tag === "route") {
    onlyAtTop("a route");
    return parseRoute(p, layout);
  }
  if (first.tag !== "name") return parseAction(p);

  // The type makes sure that a new case is listed in CONTEXTUAL_WORDS, and so gets a reference page.
  const word = first.text as ContextualWord | "const" | "var" | "function";
  switch (word) {
    case "public":
    case "private": {
      const second = p.peek();
      if (second.newline || !(DECLARATIONS.has(second.tag) || isServerFn(p, second))) break;
      onlyAtTop(`\`${first.text}\``);
      p.next();
      return declaration(word);
    }
    case "server":
      if (isServerFn(p, first)) return declaration("public");
      break;
    case "type":
      if (!namesThenEquals(p)) break;
      onlyAtTop("a type");
      return parseTypeDef(p);
    case "state":
      if (namesThenEquals(p)) return parseState(p, layout);
      break;
    case "style":
      if (startsStyleText(p.peek())) return parseStyle(p);
      break;
    case "test": {
      const second = p.peek();
      if (second.tag !== "string" || second.newline) break;
      onlyAtTop("a test");
      return parseTest(p);
    }
    case "import":
      if (p.source.match(IMPORT_JS, first.end)) {
        onlyAtTop("`import js`");
        return parseJavaScriptImport(p);
      }
      if (p.source.match(IMPORT, first.end)) {
        onlyAtTop("`import`");
        return parseUse(p);
      }
      if (p.source.match(JAVASCRIPT_IMPORT, first.end)) {
        const instead = 'write `import FILE use a, b`, or `import js "package" use a, b`';
        p.fail(foreignWord(p.spanOf(first), "import ... from", instead));
      }
      break;
    case "routes":
      if (!atGroup(p)) break;
      onlyAtTop("a group of routes");
      return parseGroup(p);
    case "const":
    case "var":
    case "function": {
      const second = p.peek();
      const isFunction = first.text === "function";
      if (second.newline || !(second.tag === "name" || (second.tag === "{" && !isFunction))) break;
      // Read on as if it were written the Quillo way, so that the rest is checked too.
      p.report(foreignWord(p.spanOf(first), first.text, FOREIGN_WORDS.get(first.text) ?? ""));
      first.tag = isFunction ? "fn" : "let";
      return declaration("public");
    }
  }
  return parseAction(p);
}

function isServerFn(p: Parser, token: Token): boolean {
  if (token.tag !== "name" || token.text !== "server") return false;
  const after = p.peek(token);
  return after.tag === "fn" && !after.newline;
}

function namesThenEquals(p: Parser): boolean {
  const second = p.peek();
  return second.tag === "name" && !second.newline && p.peek(second).tag === "=";
}

const startsStyleText = ({ tag, newline }: Token): boolean =>
  !newline && (tag === "name" || tag === "string" || tag === "`");

function parseLet(p: Parser, first: Token, visibility: Visibility, layout: Layout | null): Let {
  p.next();
  const pattern = parseBindingPattern(p, "=");
  p.expect(
    "=",
    p.at(":")
      ? "a `let` takes no annotation: to check a record, build it, as in `Order(value)?`"
      : "a variable starts with a value, such as `= null`",
  );
  const value = recovering(p, layout, parseExpr);
  return { kind: "let", at: p.span(first), doc: first.doc, visibility, pattern, value };
}

function parseState(p: Parser, layout: Layout | null): State {
  const first = p.next();
  const name = p.expectName("a name for the state");
  p.expect("=");
  const value = recovering(p, layout, parseExpr);
  return { kind: "state", at: p.span(first), doc: first.doc, name: name.text, nameAt: p.spanOf(name), value };
}

function parseStyle(p: Parser): Style {
  const first = p.next();
  const global = p.atName("global") && startsStyleText(p.peek());
  if (global) p.next();
  const value = parseExpr(p);
  return { kind: "style", at: p.span(first), global, value };
}

function parseTypeDef(p: Parser): TypeDef {
  const first = p.next();
  const name = p.next();
  const nameAt = p.spanOf(name);
  if (!isTypeName(name.text)) {
    const hint = "a type's name starts with a capital and has a small letter, like `Box`";
    p.fail(unexpected(nameAt, "a type's name", `\`${name.text}\``, hint));
  }
  p.next();
  const type = parseType(p);
  return { kind: "typedef", at: p.span(first), doc: first.doc, name: name.text, nameAt, type };
}

function parseTest(p: Parser): Test {
  const first = p.next();
  const name = p.expectString().text;
  const body = parseBlock(p);
  return { kind: "test", at: p.span(first), name, handler: handlerOf(p, "test", first, null, body) };
}

function parseUse(p: Parser): Use {
  const first = p.token;
  const start = first.end + p.source.match(/[ \t]*/y, first.end).length;
  let path = p.source.match(FILE, start);
  if (path === "" || /^["'\u201c\u2018]/.test(path)) {
    p.next();
    if (!p.at("string") || p.token.newline) p.unexpected("a file's name");
    path = p.expectString().text;
  } else {
    p.seek(start + path.length);
  }
  const pathAt = p.span({ start, line: first.line });
  const taken = first.tag === "use" ? null : parseTakenNames(p);
  return { kind: "use", at: p.span(first), path, pathAt, taken };
}

function parseJavaScriptImport(p: Parser): Use {
  const first = p.next();
  p.next();
  const marks = p.atName("read_only") ? { isReadOnly: true as const } : {};
  if (marks.isReadOnly) p.next();
  if (!p.at("string")) p.unexpected("a module's name in quotes");
  const module = p.expectString();
  const taken = parseTakenNames(p, true);
  return {
    kind: "use",
    at: p.span(first),
    path: module.text,
    pathAt: p.spanOf(module),
    taken,
    isJavaScript: true,
    ...marks,
  };
}

function parseTakenNames(p: Parser, isJavaScript = false): Taken[] {
  p.expect("use");
  const taken: Taken[] = [];
  do taken.push(parseTaken(p, isJavaScript));
  while (p.eat(","));
  return taken;
}

function parseTaken(p: Parser, isJavaScript: boolean): Taken {
  // A module may export a word that Quillo reserves, as in `match as find_match`.
  const isRenamed = isJavaScript && /^[\w$]+$/.test(p.token.text) && p.peek().tag === "as";
  const original = isRenamed ? p.next() : p.expectName("a name to take");
  const name = p.eat("as") ? p.expectName("a new name") : original;
  return { kind: "taken", at: p.span(original), original: original.text, name: name.text, nameAt: p.spanOf(name) };
}
