import { joinedTextOf } from "../analysis/flow/joined-text.ts";
import { BOOL, STR } from "../analysis/program/kinds.ts";
import type { Binary, Expr, Template } from "../syntax/ast.ts";
import { emitAssignment } from "./assignments.ts";
import type { Body } from "./body.ts";
import { emitCall } from "./calls.ts";
import { emitField, emitIndex, emitList, emitMap } from "./collections.ts";
import { emitChoice, emitFor, emitLogical, emitReturn, emitTry, emitWhile } from "./control.ts";
import { emitErrorUse } from "./error-uses.ts";
import { expiryComparedBy, refuseMixedUnits } from "./expiries.ts";
import { refuseEmptyYes, refuseFalseComparison } from "./false-matches.ts";
import { emitLambda } from "./functions.ts";
import { cutIfLeaving } from "./hidden-fields.ts";
import { emitLiteral } from "./literals.ts";
import { emitElement } from "./markup.ts";
import { emitFieldOfName, emitName } from "./names.ts";
import {
  boxed,
  literal,
  NEVER,
  NULL_OPERAND,
  type Operand,
  operand,
  textOf,
  truthOf,
  valueOperand,
} from "./operand.ts";
import { emitBinary, emitNegation } from "./operators.ts";
import { emitOnSplits } from "./splits.ts";
import { emitUnused } from "./statements.ts";
import { refuseMatchWithUnset } from "./unset-secrets.ts";
import { emitBorrowed } from "./variables.ts";

/** Writes the statements that evaluate `node`, and gives its value. */
export function emitExpression(body: Body, node: Expr): Operand {
  const value = emitUnguarded(body, node);
  emitErrorUse(body, node, value);
  const { ownPaths, cssValues } = joinedTextOf(body.unit.analysis);
  if (ownPaths.has(node)) return body.hold(body.call("ownPath", value.js), STR);
  const inCss = cssValues.get(node);
  if (!inCss) return value;
  return body.hold(body.call("cssValue", boxed(body, value), "c.mask", `${inCss.isAfterColon}`), value.kinds | STR);
}

function emitUnguarded(body: Body, node: Expr): Operand {
  const overridden = body.unit.evaluated.get(node) ?? body.unit.overrides?.expression(body, node);
  if (overridden) return overridden;
  switch (node.kind) {
    case "null":
    case "bool":
    case "int":
    case "float":
    case "dec":
    case "string":
      return emitLiteral(body.unit, node);
    case "name":
      return emitName(body, node);
    case "template":
      return node.tag ? emitCall(body, node) : emitTemplate(body, node, (hole) => textOf(body, hole, node.at));
    case "list":
      return emitList(body, node);
    case "map":
      return emitMap(body, node);
    case "function":
      return emitLambda(body, node);
    case "unary": {
      const value = emitExpression(body, node.operand);
      if (node.operator === "!") refuseEmptyYes(body, node.operand, value);
      return node.operator === "-"
        ? emitNegation(body, value, node.at)
        : body.hold(`!(${truthOf(body, value, node.at)})`, BOOL);
    }
    case "binary":
      return emitOperation(body, node);
    case "logical":
      return emitLogical(body, node);
    case "call":
    case "method":
    case "pipe":
      return emitCall(body, node);
    case "index":
      return emitIndex(
        body,
        emitBorrowed(body, node.target, [node.index]),
        emitExpression(body, node.index),
        node.index.at,
      );
    case "field":
      return (
        emitFieldOfName(body, node) ?? emitField(body, emitBorrowed(body, node.target, []), node.name, node.nameAt)
      );
    case "try":
      return emitTry(body, node);
    case "assign":
      emitAssignment(body, node);
      return NULL_OPERAND;
    case "block":
    case "if":
    case "ternary":
    case "match":
      return emitChoice(body, node);
    case "while":
      emitWhile(body, node, () => emitUnused(body, node.body));
      return NULL_OPERAND;
    case "for":
      return emitFor(body, node);
    case "return":
      return emitReturn(body, node.value);
    case "reply": {
      const sent = node.value && cutIfLeaving(body, node, emitExpression(body, node.value));
      const value = sent ? [boxed(body, sent)] : [];
      body.run(body.callAt(node.at, "reply", "c", `${node.status}`, ...value));
      return NEVER;
    }
    case "element":
      return emitElement(body, node);
    case "invalid":
      return body.fail(node.at, "this code has a syntax error");
  }
}

function emitOperation(body: Body, node: Binary): Operand {
  const expiry = expiryComparedBy(body, node);
  const onSplits = !expiry && emitOnSplits(body, node);
  if (onSplits) return onSplits;
  const [left, right] = [emitExpression(body, node.left), emitExpression(body, node.right)];
  const result = emitBinary(body, node.operator, left, right, node.operatorAt);
  if (expiry) refuseMixedUnits(body, node, expiry, left, right);
  refuseMatchWithUnset(body, node, result);
  refuseFalseComparison(body, node, left, right);
  return result;
}

export const emitValue = (body: Body, node: Expr): Operand => valueOperand(body, emitExpression(body, node));

export const emitBoxed = (body: Body, node: Expr): string => boxed(body, emitExpression(body, node));

export function emitTemplate(
  body: Body,
  { texts, holes, at }: Template,
  holeText: (hole: Operand, index: number) => string,
): Operand {
  if (holes.length === 0) return operand(literal(texts[0]), STR);
  const parts = holes.flatMap((hole, index) => [
    holeText(emitExpression(body, hole), index),
    literal(texts[index + 1]),
  ]);
  const [first = '""', ...rest] = [literal(texts[0]), ...parts].filter((part) => part !== '""');
  // A template that opens with a hole may be adding to a long text, as `+` does.
  const isAdding = texts[0] === "" && rest.length > 0;
  const joined = isAdding ? body.call("joinTexts", first, rest.join("+")) : [first, ...rest].join("+");
  return body.weighed(body.hold(body.at(at, joined), STR));
}
