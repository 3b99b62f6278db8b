import { errorSiftedBy, takesRestAsSaved } from "../analysis/guards/error-kinds.ts";
import { markedLookups, middlewareId } from "../analysis/guards/middleware.ts";
import { mayReturnEarly } from "../analysis/program/exits.ts";
import { ERROR, INT, isOnly, LIST, SMALL } from "../analysis/program/kinds.ts";
import { testsFor } from "../analysis/program/patterns.ts";
import type { Arm, Expr, For, If, Logical, Match, Span, Ternary, Try, While } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { emitBoxed, emitExpression } from "./expressions.ts";
import { refuseEmptyYes, refuseKeptNo, refuseUnlistedRole } from "./false-matches.ts";
import { boxed, literal, NEVER, NULL_OPERAND, type Operand, operand, truthOf, valueOperand } from "./operand.ts";
import { emitPattern, emitPatternOrFail } from "./patterns.ts";
import { emitScope, emitStatements } from "./statements.ts";
import { declarePatternVariables, storable, stored } from "./variables.ts";

/**
 * Emits what is done with the value of one branch. It gets null for a branch with no value, such as a missing `else`.
 */
export type Leaf = (expression: Expr | null) => void;

export const isBranching = (node: Expr): boolean => ["block", "if", "ternary", "match"].includes(node.kind);

/**
 * Emits the control flow of a block, `if` or `match`, and calls `leaf` in each branch. So
 * `return if a { x } else { y }` needs no temporary.
 */
export function emitBranches(body: Body, node: Expr | null, leaf: Leaf): void {
  switch (node?.kind) {
    case "block":
      body.block("", () => emitScope(body, node.body, () => emitStatements(body, node.body, leaf)));
      return;
    case "if":
    case "ternary":
      body.block(`if(${emitTest(body, node)})`, () => emitBranches(body, node.whenTrue, leaf));
      body.block("else", () => emitBranches(body, node.whenFalse, leaf));
      return;
    case "match":
      emitMatch(body, node, (arm) => emitBranches(body, arm, leaf));
      return;
    default:
      leaf(node);
  }
}

const emitLeaf = (body: Body, node: Expr | null): Operand => (node ? emitExpression(body, node) : NULL_OPERAND);

export function emitChoice(body: Body, node: Expr): Operand {
  const kinds = body.unit.analysis.kindsOf(node);
  const result = body.slot();
  emitBranches(body, node, (leaf) => body.line(`${result}=${storable(body, emitLeaf(body, leaf), kinds)};`));
  return stored(result, kinds);
}

export function emitCondition(body: Body, node: Expr): string {
  const value = emitExpression(body, node);
  refuseEmptyYes(body, node, value);
  return truthOf(body, value, node.at);
}

/** A test that is after only some errors leaves the others as unseen as they were. */
function emitTest(body: Body, node: If | Ternary): string {
  const sifted = body.unit.isForBrowser ? null : errorSiftedBy(body.unit.analysis, node);
  if (!sifted) return emitCondition(body, node.condition);
  const unseen = body.hold(body.call("unseenError", emitBoxed(body, sifted.read))).js;
  const holds = body.hold(emitCondition(body, node.condition)).js;
  body.line(`if(${unseen})${unseen}.isSeen=${sifted.picks ? holds : false};`);
  return holds;
}

/**
 * In `match db.one(sql) { null => reply 403, _ => page() }`, a failed query must not reach `page()`, so it is a
 * failure. An arm whose pattern or guard tests for errors may take it.
 */
function checkArmTakesError(body: Body, match: Match, { pattern, guard }: Arm, subject: Operand, at: Span): void {
  if (testsFor(pattern, "error")) return;
  const isError = `${subject.js} instanceof ${body.helper("ErrorValue")}${guard ? `&&!${subject.js}.isSeen` : ""}`;
  body.block(`if(${isError})`, () => {
    body.run(body.callAt(at, "refuseFault", subject.js));
    if (pattern.kind === "wildcardPattern" && !takesRestAsSaved(match)) body.line(`${subject.js}.isSeen=true;`);
  });
}

function emitMatch(body: Body, node: Match, emitArm: (value: Expr) => void): void {
  const subject = valueOperand(body, emitExpression(body, node.subject));
  refuseUnlistedRole(body, node, subject);
  const matched = body.unit.freshName("match");
  body.block(`${matched}:`, () => {
    for (const arm of node.arms) {
      const { pattern, guard, body: value } = arm;
      const label = body.unit.freshName("arm");
      body.block(`${label}:`, () => {
        declarePatternVariables(body, pattern);
        emitPattern(body, pattern, subject, { miss: () => `break ${label}` });
        if (guard) body.line(`if(!(${emitCondition(body, guard)}))break ${label};`);
        if (subject.kinds & ERROR) checkArmTakesError(body, node, arm, subject, node.at);
        emitArm(value);
        body.line(`break ${matched};`);
      });
    }
    body.run(body.callAt(node.at, "noMatch", literal("no arm of this `match` takes"), subject.js));
  });
}

export function emitWhile(body: Body, node: While, emitRound: () => void): void {
  body.block("for(;;)", () => {
    body.burn(node.at, 1);
    body.line(`if(!(${emitCondition(body, node.condition)}))break;`);
    emitRound();
  });
}

/** Writes the loop and binds its pattern; `emitRound` writes what is done with the body. */
export function emitRounds(body: Body, node: For, emitRound: () => void, onCount?: (js: string) => void): void {
  const round = (item: Operand) => {
    body.burn(node.at, 1);
    declarePatternVariables(body, node.pattern);
    emitPatternOrFail(body, node.pattern, item, "for");
    emitRound();
  };
  const { source } = node;
  const counter = body.unit.freshName("i");
  if (source.kind !== "binary" || source.operator !== "..") {
    const walked = boxed(body, emitExpression(body, source));
    const items = body.hold(body.callAt(source.at, "roundsOf", walked)).js;
    onCount?.(`${items}.length`);
    const head = `for(let ${counter}=0;${counter}<${items}.length;${counter}++)`;
    body.block(head, () => round(body.hold(`${items}[${counter}]`, body.unit.analysis.roundKinds(node))));
    return;
  }
  const [start, end] = [source.left, source.right].map((side) => valueOperand(body, emitExpression(body, side)));
  if (!isOnly(start.kinds | end.kinds, INT)) {
    body.run(body.callAt(source.operatorAt, "checkRangeEnds", start.js, end.js));
  }
  onCount?.(`typeof ${start.js}==="number"&&typeof ${end.js}==="number"?${end.js}-${start.js}:0`);
  const kinds = body.unit.analysis.roundKinds(node);
  const isSmall = `typeof ${counter}==="number"&&${counter}<${Number.MAX_SAFE_INTEGER}`;
  const step =
    kinds === SMALL ? `${counter}++` : `${counter}=${isSmall}?${counter}+1:${body.call("add", counter, "1")}`;
  body.block(`for(let ${counter}=${start.js};${counter}<${end.js};${step})`, () => round(operand(counter, kinds)));
}

export function emitFor(body: Body, node: For): Operand {
  const values = body.slot("[]");
  const count = body.slot("0");
  const mayLeave = mayReturnEarly(node.body);
  const collect = (leaf: Expr | null) => body.line(`${values}[${count}++]=${boxed(body, emitLeaf(body, leaf))};`);
  const makeRoom = (rounds: string) => mayLeave || body.line(`${values}=${body.call("roomFor", rounds)};`);
  emitRounds(body, node, () => emitBranches(body, node.body, collect), makeRoom);
  return operand(values, LIST);
}

/** JavaScript that tells whether `&&`, `||` or `??` must evaluate its right side. */
function takesRight(body: Body, { operator, operatorAt }: Logical, left: Operand): string {
  if (operator === "&&") return truthOf(body, left, operatorAt, "isTruthyInPassing");
  if (operator === "||") return `!(${truthOf(body, left, operatorAt)})`;
  return left.kinds & ERROR ? body.callAt(operatorAt, "isReplaced", left.js) : `${left.js}===null`;
}

export function emitLogical(body: Body, node: Logical): Operand {
  const left = valueOperand(body, emitExpression(body, node.left));
  refuseKeptNo(body, node, left);
  if (node.operator === "&&") refuseEmptyYes(body, node.left, left);
  const result = body.slot(left.js);
  body.block(`if(${takesRight(body, node, left)})`, () => {
    body.line(`${result}=${boxed(body, emitExpression(body, node.right))};`);
  });
  return operand(result, body.unit.analysis.kindsOf(node));
}

export function emitReturn(body: Body, value: Expr | null): Operand {
  emitBranches(body, value, (leaf) => {
    const result = emitLeaf(body, leaf);
    const middleware = leaf && markedLookups(body.unit.analysis).get(leaf);
    if (middleware) body.line(`if(c.request)c.request.lookedUpBy=${literal(middlewareId(middleware))};`);
    leave(body, result);
  });
  return NEVER;
}

export function leave(body: Body, result: Operand): void {
  body.returned |= result.kinds;
  body.line(`r=${boxed(body, result)};break body;`);
}

export function emitTry(body: Body, node: Try): Operand {
  const value = emitExpression(body, node.value);
  if (!(value.kinds & ERROR)) return value;
  body.block(`if(${value.js} instanceof ${body.helper("ErrorValue")})`, () => {
    if (body.isTopLevel) body.run(body.callAt(node.value.at, "errorAtTopLevel", value.js));
    else leave(body, operand(value.js, ERROR));
  });
  return operand(value.js, value.kinds & ~ERROR);
}
