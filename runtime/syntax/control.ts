import type { Arm, Block, Expr, For, If, Match, Reply, Return, While } from "./ast.ts";
import { parseAction, parseExpr } from "./expressions.ts";
import { atMap, parseLiteral, parseMap } from "./operands.ts";
import type { Parser } from "./parser.ts";
import { parseBindingPattern, parsePattern } from "./patterns.ts";
import { parseBlock } from "./statements.ts";

/** A `return` or `reply` before one of these has no value. */
const VALUE_ENDS = new Set([")", "]", "}", ",", ";", ":", "end"]);

export function parseIf(p: Parser): If {
  const branches: If[] = [];
  let last: Block | null = null;
  // A loop, so that a long run of `else if` does not count as nesting.
  for (;;) {
    const at = p.spanOf(p.next());
    const condition = parseExpr(p);
    branches.push({ kind: "if", at, condition, whenTrue: parseHeadedBlock(p), whenFalse: null });
    if (!p.eat("else")) break;
    p.link();
    if (p.at("if")) continue;
    last = parseHeadedBlock(p);
    break;
  }
  branches.forEach((branch, index) => {
    branch.at.end = p.end;
    branch.whenFalse = branches[index + 1] ?? last;
  });
  return branches[0];
}

function parseHeadedBlock(p: Parser): Block {
  if (!p.at("{")) p.unexpected("`{`", p.at("=") ? "to compare, write `==`" : "the body always goes in braces");
  return parseBlock(p);
}

export function parseWhile(p: Parser): While {
  const first = p.next();
  const condition = parseExpr(p);
  const body = parseHeadedBlock(p);
  return { kind: "while", at: p.span(first), condition, body };
}

export function parseFor(p: Parser): For {
  const first = p.next();
  const shape = "write `for x in xs { ... }`, or `for i in 0..n { ... }`";
  if (p.at("(")) p.unexpected("a name or a pattern", shape);
  const pattern = parseBindingPattern(p, "in");
  p.expect("in", p.at(",") ? "to take each item apart, write `for [a, b] in ...`" : shape);
  const source = parseBeforeArrow(p);
  const body = p.eat("=>") ? parseArrowBody(p, "for") : parseHeadedBlock(p);
  return { kind: "for", at: p.span(first), pattern, source, body };
}

function parseBeforeArrow(p: Parser): Expr {
  const outer = p.arrowEnds;
  p.arrowEnds = true;
  const expr = parseExpr(p);
  p.arrowEnds = outer;
  return expr;
}

/** What follows `=>` reaches as far right as it can, except for a block, and for a `for`'s map. */
export function parseArrowBody(p: Parser, owner: "lambda" | "for"): Expr {
  if (!p.at("{")) return parseAction(p);
  if (!atMap(p)) return parseBlock(p);
  return owner === "for" ? parseMap(p) : parseAction(p);
}

export function parseMatch(p: Parser): Match {
  const first = p.next();
  const subject = parseExpr(p);
  const opener = p.expect("{");
  const arms = p.inside(false, () => {
    const found: Arm[] = [];
    while (!p.at("}") && !p.at("end")) if (!p.eat(",")) found.push(parseArm(p));
    return found;
  });
  p.close(opener, "}");
  return { kind: "match", at: p.span(first), subject, arms };
}

function parseArm(p: Parser): Arm {
  const first = p.token;
  if (p.at("else")) p.unexpected("a pattern", "the arm that takes the rest is `_ => ...`");
  const pattern = parsePattern(p);
  const guard = p.eat("if") ? parseBeforeArrow(p) : null;
  p.expect("=>", p.at(",") ? "join alternatives with `|`" : undefined);
  const body = parseAction(p);
  return { kind: "arm", at: p.span(first), pattern, guard, body };
}

function parseOptionalValue(p: Parser): Expr | null {
  return p.token.newline || VALUE_ENDS.has(p.token.tag) ? null : parseExpr(p);
}

export function parseReturn(p: Parser): Return {
  const first = p.next();
  const value = parseOptionalValue(p);
  return { kind: "return", at: p.span(first), value };
}

export function parseReply(p: Parser): Reply {
  const first = p.next();
  const status = p.token.number;
  if (status?.kind !== "int") {
    return p.unexpected("a status, such as `404`", "for a computed status, return `respond(status, body)`");
  }
  parseLiteral(p);
  const value = parseOptionalValue(p);
  return { kind: "reply", at: p.span(first), status: Number(status.value), value };
}
