import type { Assign, BinaryOperator, Expr, Logical, Stage } from "./ast.ts";
import { badTarget, chainedOperator } from "./catalogue.ts";
import type { Token } from "./lexer.ts";
import { parseNegativeNumber, parsePrimary } from "./operands.ts";
import type { Parser } from "./parser.ts";

const PIPE = 2;
const COMPARISON = 5;
const RANGE = 6;

const PRECEDENCE: ReadonlyMap<string, number> = new Map(
  ["??", "|", "||", "&&", "== != < <= > >=", "..", "+ -", "* / %"].flatMap((operators, index) =>
    operators.split(" ").map((operator): [string, number] => [operator, index + 1]),
  ),
);

/** The operators that carry on an expression from the start of a line. `+` and `-` do if a space follows. */
const LEADING = new Set(["|", "||", "&&", "??", "*", "%", "==", "!="]);

/** If one of these follows a `?` with no space before it, that is a ternary and not the postfix `?`. */
const OPERAND_STARTS = new Set(["name", "number", "string", "`", "true", "false", "null"]);

/** An expression or an assignment. */
export function parseAction(p: Parser): Expr {
  const first = p.token;
  const target = parseExpr(p);
  const operator = p.token.tag;
  if ((operator !== "=" && operator !== "+=" && operator !== "-=") || !p.sameLine) return target;
  if (target.kind !== "name" && target.kind !== "field" && target.kind !== "index") p.fail(badTarget(target.at));
  p.next();
  const value = parseExpr(p);
  return { kind: "assign", at: p.span(first), operator, target, value } satisfies Assign;
}

export function parseExpr(p: Parser): Expr {
  p.descend();
  const first = p.token;
  let expr = parseBinary(p, 1);
  if (p.eat("?")) {
    const whenTrue = parseExpr(p);
    p.expect(":", "a `?` after a space opens `test ? a : b`; to pass an error on, let it touch: `f()?`");
    const whenFalse = parseExpr(p);
    expr = { kind: "ternary", at: p.span(first), condition: expr, whenTrue, whenFalse };
  }
  p.depth--;
  return expr;
}

/** The precedence of the token as an operator here, or 0. */
function precedence(p: Parser): number {
  const { tag, end } = p.token;
  const level = PRECEDENCE.get(tag) ?? 0;
  if (level === 0 || p.sameLine || LEADING.has(tag)) return level;
  return (tag === "+" || tag === "-") && /\s/.test(p.source.text.charAt(end)) ? level : 0;
}

function parseBinary(p: Parser, lowest: number): Expr {
  const outerChain = p.chain;
  p.chain = 0;
  const first = p.token;
  let left = parseUnary(p);
  for (let level = precedence(p); level >= lowest; level = precedence(p)) {
    const token = p.next();
    const rightStart = p.token;
    const right = parseBinary(p, level + 1);
    p.link();
    const operatorAt = p.spanOf(token);
    if (level === PIPE) {
      left = pipe(p, first, left, rightStart, right);
    } else if (level < COMPARISON) {
      left = {
        kind: "logical",
        at: p.span(first),
        operator: token.tag as Logical["operator"],
        operatorAt,
        left,
        right,
      };
    } else {
      left = { kind: "binary", at: p.span(first), operator: token.tag as BinaryOperator, operatorAt, left, right };
      if (level <= RANGE && precedence(p) === level) p.fail(chainedOperator(p.spanOf(p.token), p.token.tag));
    }
  }
  p.chain = Math.max(outerChain, p.chain);
  return left;
}

function pipe(p: Parser, first: Token, input: Expr, stageStart: Token, written: Expr): Expr {
  const at = p.span(first);
  if (written.kind === "try" && written.at.start === stageStart.start) {
    return { kind: "try", at, value: { kind: "pipe", at, input, stage: asStage(stageStart, written.value) } };
  }
  return { kind: "pipe", at, input, stage: asStage(stageStart, written) };
}

/**
 * Turns what follows a `|` into a stage. In `x | (f(a))`, the brackets make `f(a)` a value, whose result is then
 * called.
 */
export function asStage(first: Token, written: Expr): Stage {
  if ((written.kind === "call" || written.kind === "method") && written.at.start === first.start) return written;
  return { kind: "call", at: written.at, callee: written, args: [] };
}

function parseUnary(p: Parser): Expr {
  const first = p.token;
  const operator = first.tag;
  if (operator !== "-" && operator !== "!") return parsePostfix(p);
  if (operator === "-") {
    const second = p.peek();
    if (second.tag === "number" && p.peek(second).tag !== ".") return parseNegativeNumber(p);
  }
  p.descend();
  p.next();
  const operand = parseUnary(p);
  p.depth--;
  return { kind: "unary", at: p.span(first), operator, operand };
}

export function parsePostfix(p: Parser): Expr {
  const first = p.token;
  let expr = parsePrimary(p);
  for (;;) {
    const { token } = p;
    if (token.tag === "(" && p.sameLine) {
      const args = p.list("(", ")", parseExpr);
      expr = { kind: "call", at: p.span(first), callee: expr, args };
    } else if (token.tag === ".") {
      expr = parseMember(p, first, expr);
    } else if (token.tag === "[" && p.sameLine) {
      p.next();
      const index = p.inside(true, () => parseExpr(p));
      p.close(token, "]");
      expr = { kind: "index", at: p.span(first), target: expr, index };
    } else if (token.tag === "?" && !token.spaced && !opensTernary(p.peek())) {
      p.next();
      expr = { kind: "try", at: p.span(first), value: expr };
    } else {
      return expr;
    }
    p.link();
  }
}

const opensTernary = (after: Token): boolean => !after.newline && OPERAND_STARTS.has(after.tag);

function parseMember(p: Parser, first: Token, target: Expr): Expr {
  p.next();
  if (!p.token.word) p.unexpected("a field's name", p.at("[") ? "write `x[i]`, which gives null on null" : undefined);
  const word = p.next();
  const nameAt = p.spanOf(word);
  if (!p.at("(") || !p.sameLine) return { kind: "field", at: p.span(first), target, name: word.text, nameAt };
  const args = p.list("(", ")", parseExpr);
  return {
    kind: "method",
    at: p.span(first),
    receiver: target,
    name: { kind: "name", at: nameAt, name: word.text },
    args,
  };
}
