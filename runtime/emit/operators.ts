import {
  BOOL,
  BYTES,
  binaryKinds,
  ERROR,
  FLOAT,
  FN,
  INT,
  isOnly,
  type Kinds,
  LIST,
  MAP,
  NULL,
  NUM,
  negatedKinds,
  SMALL,
  STR,
} from "../analysis/program/kinds.ts";
import type { BinaryOperator, Span } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import type { HelperName } from "./helpers.ts";
import { bareFloat, boxed, literal, numberOf, type Operand, operand, textOf, valueOperand } from "./operand.ts";

// Arithmetic on two JavaScript numbers is inlined, so that V8 can specialise each use. A shared helper would see every
// type in the program, and would box every float.

const ARITHMETIC = { "+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder" } as const;
type Arithmetic = keyof typeof ARITHMETIC;

export const isArithmetic = (operator: BinaryOperator): operator is Arithmetic => operator in ARITHMETIC;

/** The call of the helper that handles operands of any kind. */
export function generalArithmetic(
  body: Body,
  operator: BinaryOperator,
  left: Operand,
  right: Operand,
  at: Span,
): string {
  const name = ARITHMETIC[operator as Arithmetic];
  const mayJoin = left.kinds & right.kinds & (LIST | MAP | BYTES);
  const helper: HelperName = !mayJoin && (name === "add" || name === "subtract") ? `${name}Scalars` : name;
  const call = body.call(helper, left.js, right.js, ...(operator === "+" ? ["c.mask"] : []));
  const mayGrow = operator === "+" && body.unit.isMetered && (mayJoin || (left.kinds | right.kinds) & STR);
  return body.at(at, mayGrow ? body.call("weigh", "c", call) : call);
}

const isBareNumber = (one: Operand) => one.kinds === SMALL || (one.kinds === FLOAT && one.bare === true);

/** The JavaScript conditions under which every operand is a JavaScript number. */
const numberTests = (...operands: Operand[]) =>
  operands.filter((one) => !isBareNumber(one)).map((one) => `typeof ${one.js}==="number"`);

/** The JavaScript conditions under which every operand is a safe integer. */
export const smallIntTests = (...operands: Operand[]): string[] =>
  operands.flatMap((one) => (isOnly(one.kinds, INT) ? numberTests(one) : [`Number.isSafeInteger(${boxedOrNaN(one)})`]));

const boxedOrNaN = (one: Operand) => (one.bare ? "NaN" : one.js);

export const allOf = (conditions: string[]): string => conditions.join("&&") || "true";

export function emitBinary(body: Body, operator: BinaryOperator, left: Operand, right: Operand, at: Span): Operand {
  if (operator === "==" || operator === "!=") {
    for (const side of [left, right]) refuseFault(body, side, at);
    const same = equality(body, left, right);
    return body.hold(operator === "==" ? same : `!(${same})`, BOOL);
  }
  if (operator === "..") return body.hold(body.callAt(at, "range", boxed(body, left), boxed(body, right)), LIST);
  if (isArithmetic(operator)) return arithmetic(body, operator, left, right, at);
  return body.hold(order(body, operator, left, right, at), BOOL);
}

/** Makes `db.one(sql) == null` fail if the query failed, since neither true nor false would be right. */
function refuseFault(body: Body, { js, kinds }: Operand, at: Span): void {
  if (!(kinds & ERROR && body.unit.usesDatabase)) return;
  body.line(`if(${js} instanceof ${body.helper("ErrorValue")})${body.callAt(at, "refuseFault", js)};`);
}

export function equality(body: Body, left: Operand, right: Operand): string {
  const both = left.kinds | right.kinds;
  if (isBareNumber(left) && isBareNumber(right)) return `${left.js}===${right.js}`;
  const [a, b] = [boxed(body, left), boxed(body, right)];
  const byIdentity = STR | NULL | BOOL | FN;
  if (isOnly(left.kinds, byIdentity) || isOnly(right.kinds, byIdentity) || isOnly(both, byIdentity | INT)) {
    return `${a}===${b}`;
  }
  const general = body.call("equals", a, b);
  if (!(left.kinds & NUM && right.kinds & NUM)) return general;
  return `${allOf(numberTests(left, right))}?${left.js}===${right.js}:${general}`;
}

const OPPOSITE: Record<string, string> = { "<": ">=", "<=": ">", ">": "<=", ">=": "<" };

export const isOrder = (operator: BinaryOperator): boolean => operator in OPPOSITE;

/** If neither `a < b` nor `a >= b` holds, one side is NaN, and `general` reports that failure. */
export const orderOfNumbers = (operator: string, a: string, b: string, general: string): string =>
  `${a}${operator}${b}||!(${a}${OPPOSITE[operator]}${b})&&${general}`;

function order(body: Body, operator: string, left: Operand, right: Operand, at: Span): string {
  const native = `${left.js}${operator}${right.js}`;
  if (isOnly(left.kinds | right.kinds, INT)) return native;
  const general = body.at(at, `${body.call("compare", boxed(body, left), boxed(body, right))}${operator}0`);
  if (!(left.kinds & NUM && right.kinds & NUM)) return general;
  return `${allOf(numberTests(left, right))}?${orderOfNumbers(operator, left.js, right.js, general)}:${general}`;
}

function arithmetic(body: Body, operator: Arithmetic, left: Operand, right: Operand, at: Span): Operand {
  const kinds = binaryKinds(operator, left.kinds, right.kinds);
  if (operator === "+" && (left.kinds === STR || right.kinds === STR)) {
    return body.weighed(body.hold(body.callAt(at, "joinTexts", textOf(body, left, at), textOf(body, right, at)), STR));
  }
  if (kinds === FLOAT && (left.kinds === FLOAT || right.kinds === FLOAT)) {
    const [a, b] = [left, right].map((one) => floatSide(body, one, operator, at));
    return bareFloat(body.hold(`${a}${operator}${b}`).js);
  }
  const [a, b] = [valueOperand(body, left), valueOperand(body, right)];
  const general = generalArithmetic(body, operator, a, b, at);
  if (!(a.kinds & NUM && b.kinds & NUM)) return body.hold(general, kinds);
  const result = body.slot();
  body.line(`if(!(${allOf([...numberTests(a, b), isRight(operator, a, b, result)])}))${result}=${general};`);
  return operand(result, kinds);
}

function floatSide(body: Body, one: Operand, operator: string, at: Span): string {
  if (isBareNumber(one)) return one.js;
  if (isOnly(one.kinds, NUM)) return numberOf(body, one);
  const general = body.callAt(at, "besideFloat", boxed(body, one), literal(operator));
  return `(typeof ${one.js}==="number"?${one.js}:${general})`;
}

/**
 * JavaScript that assigns the native result to `result`, and is true if that is also Quillo's result: no overflow, no
 * whole float, no division by 0.
 */
function isRight(operator: Arithmetic, a: Operand, b: Operand, result: string): string {
  // Adding 0 turns -0, which is no int, into 0.
  const assign = `${result}=${a.js}${operator}${b.js}${"+-".includes(operator) ? "" : "+0"}`;
  const bothInts = isOnly(a.kinds | b.kinds, INT);
  if (bothInts) return operator === "/" ? `(${assign},${b.js}!==0)` : `Number.isSafeInteger(${assign})`;
  const unsure = [a, b].filter((one) => !isOnly(one.kinds, INT)).map((one) => one.js);
  const allInts = [result, ...unsure].map((js) => `Number.isSafeInteger(${js})`).join("&&");
  const isFraction = `Math.trunc(${assign})!==${result}${"/%".includes(operator) ? `&&${b.js}!==0` : ""}`;
  return `(${isFraction}||${allInts})`;
}

export function emitNegation(body: Body, one: Operand, at: Span): Operand {
  if (one.kinds === FLOAT) return bareFloat(body.hold(`-${numberOf(body, one)}`).js);
  const kinds: Kinds = negatedKinds(one.kinds);
  const general = body.callAt(at, "negate", boxed(body, one));
  return body.hold(`typeof ${one.js}==="number"?0-${one.js}:${general}`, kinds);
}
