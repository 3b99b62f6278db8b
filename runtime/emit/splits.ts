import { BOOL, binaryKinds, FLOAT, INT, isOnly, type Kinds, NUM, SMALL, STR } from "../analysis/program/kinds.ts";
import type { Binding } from "../analysis/resolve/names.ts";
import type { Binary, Expr } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { emitExpression } from "./expressions.ts";
import { bareFloat, type Operand, operand, valueOperand } from "./operand.ts";
import { generalArithmetic, isArithmetic, isOrder, orderOfNumbers } from "./operators.ts";
import type { Unit } from "./unit.ts";
import { checkIsSet, variableName } from "./variables.ts";

// A run of arithmetic on numbers that may be ints or floats, such as fields of records, keeps each step's result split
// in two JavaScript variables. V8 then holds the number in a register, and a whole float is not boxed between steps.
// Without this, summing `row.price * row.count` over a list takes about four times as long.

export interface Split {
  readonly number: string;
  /**
   * Holds 0 if `number` is an int, and 1 if it is a float. If the value is no number at all, this holds the value
   * itself.
   */
  readonly tag: string;
  readonly kinds: Kinds;
  /** The value that it was split from, if any. */
  readonly original?: string;
}

export const tagName = (binding: Binding): string => `${variableName(binding)}$tag`;

/** Whether the node is arithmetic that may give an int or a float, and the inferred kinds do not tell which. */
function isUnsettled({ analysis }: Unit, node: Expr): boolean {
  if (node.kind !== "binary" || !isArithmetic(node.operator)) return false;
  const sides = [node.left, node.right].map((side) => analysis.kindsOf(side));
  const isSettled = isOnly(sides[0] | sides[1], INT) || sides.every((kinds) => kinds === FLOAT || kinds === SMALL);
  return !isSettled && !sides.includes(STR) && (binaryKinds(node.operator, sides[0], sides[1]) & FLOAT) !== 0;
}

/** Whether the variable is stored as a number and a tag. It never is in a page, where small code matters more. */
export function isSplitVariable(unit: Unit, binding: Binding | null): boolean {
  const { analysis } = unit;
  if (
    !binding ||
    unit.isForBrowser ||
    binding.declaration.kind !== "namePattern" ||
    binding.owner?.form === "component"
  )
    return false;
  if (
    binding.captured ||
    binding.cell ||
    analysis.facts.shared.has(binding) ||
    analysis.isLive(binding) ||
    analysis.isEdited(binding)
  )
    return false;
  const kinds = analysis.variableKinds(binding);
  return kinds !== FLOAT && binding.values.slice(0, 2).some((value) => isUnsettled(unit, value));
}

const givesSplit = (unit: Unit, node: Expr) =>
  isUnsettled(unit, node) || isSplitVariable(unit, unit.analysis.variableOf(node));

export function splitOf(body: Body, one: Operand): Split {
  if (one.kinds === SMALL) return { number: one.js, tag: "0", kinds: SMALL };
  if (one.kinds === FLOAT && one.bare) return { number: one.js, tag: "1", kinds: FLOAT };
  const { js, kinds } = valueOperand(body, one);
  const [number, tag] = [body.slot("0"), body.slot()];
  // Measured to be quicker than `Number.isSafeInteger` when the number is a fraction.
  const numberTag = isOnly(kinds, INT)
    ? "0"
    : `Math.trunc(${number})===${number}&&Math.abs(${number})<=${Number.MAX_SAFE_INTEGER}?0:1`;
  body.line(`if(typeof ${js}==="number"){${number}=+${js};${tag}=${numberTag}}`);
  if (kinds & FLOAT)
    body.line(`else if(${js} instanceof ${body.helper("WholeFloat")}){${number}=+${js}.value;${tag}=1}`);
  // While this call has never run, V8 compiles the branch away, and with it every later test of the tag.
  body.line(`else ${tag}=${body.call("itself", js)};`);
  return { number, tag, kinds, original: js };
}

const boxedSplit = (body: Body, { number, tag, original }: Split) =>
  original ?? (tag === "0" ? number : `(${tag}===0?${number}:${tag}===1?${body.call("float", number)}:${tag})`);

export const joined = (body: Body, split: Split): Operand =>
  split.kinds === FLOAT ? bareFloat(split.number) : body.hold(boxedSplit(body, split), split.kinds);

export function readSplit(body: Body, binding: Binding): Split {
  const [number, tag] = [variableName(binding), tagName(binding)].map((name) =>
    binding.reassigned ? body.hold(name).js : name,
  );
  return { number, tag, kinds: body.unit.analysis.variableKinds(binding) };
}

export function storeSplit(body: Body, binding: Binding, { number, tag }: Split): void {
  body.line(`${variableName(binding)}=${number};${tagName(binding)}=${tag};`);
}

export function emitSplit(body: Body, node: Expr): Split {
  const binding = body.unit.analysis.variableOf(node);
  if (node.kind === "name" && binding && isSplitVariable(body.unit, binding)) {
    checkIsSet(body, node, binding);
    return readSplit(body, binding);
  }
  return node.kind === "binary" && isUnsettled(body.unit, node)
    ? arithmetic(body, node)
    : splitOf(body, emitExpression(body, node));
}

export const areNumbers = (...splits: Split[]): string =>
  splits.map(({ tag }) => `typeof ${tag}==="number"`).join("&&");

function arithmetic(body: Body, { operator, left, right, operatorAt }: Binary): Split {
  const [a, b] = [emitSplit(body, left), emitSplit(body, right)];
  const [number, tag] = [body.slot(), body.slot()];
  // Adding 0 turns -0, which is no int, into 0.
  const isGoodInt =
    operator === "/"
      ? `${b.number}!==0&&(${tag}=Number.isInteger(${number}+=0)?0:1,true)`
      : `Number.isSafeInteger(${number}${"+-".includes(operator) ? "" : "+=0"})`;
  const inPlace = `${areNumbers(a, b)}&&(${number}=${a.number}${operator}${b.number},(${tag}=${a.tag}|${b.tag})===1||${isGoodInt})`;
  body.block(`if(!(${inPlace}))`, () => {
    const [first, second] = [a, b].map((one) => operand(boxedSplit(body, one), one.kinds));
    const result = splitOf(body, body.hold(generalArithmetic(body, operator, first, second, operatorAt)));
    body.line(`${number}=${result.number};${tag}=${result.tag};`);
  });
  return { number, tag, kinds: binaryKinds(operator, a.kinds, b.kinds) };
}

/**
 * Emits arithmetic or a comparison on split operands. Gives null if neither side is split, since nothing would be
 * gained.
 */
export function emitOnSplits(body: Body, node: Binary): Operand | null {
  const { unit } = body;
  const { operator, left, right, operatorAt } = node;
  if (unit.isForBrowser || !(givesSplit(unit, left) || givesSplit(unit, right))) return null;
  if (isUnsettled(unit, node)) return joined(body, arithmetic(body, node));
  if (!isOrder(operator) || !(unit.analysis.kindsOf(left) & NUM && unit.analysis.kindsOf(right) & NUM)) return null;
  const [a, b] = [emitSplit(body, left), emitSplit(body, right)];
  const general = body.at(operatorAt, `${body.call("compare", boxedSplit(body, a), boxedSplit(body, b))}${operator}0`);
  return body.hold(`${areNumbers(a, b)}?${orderOfNumbers(operator, a.number, b.number, general)}:${general}`, BOOL);
}
