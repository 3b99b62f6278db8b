import { INT, SMALL } from "../analysis/program/kinds.ts";
import type { Binary, Expr } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { emitValue } from "./expressions.ts";
import { boxed, type Operand, operand } from "./operand.ts";
import { allOf, emitBinary, smallIntTests } from "./operators.ts";

const binary = (node: Expr, operator: string) => (node.kind === "binary" && node.operator === operator ? node : null);

/** Reading it before the product is made changes nothing. */
const isPlain = (node: Expr) => node.kind === "int" || node.kind === "name";

export function modularParts(node: Binary): { product: Binary; sum: Binary | null } | null {
  const sum = binary(node.left, "+");
  const product = binary(sum?.left ?? node.left, "*");
  return node.operator === "%" && product && isPlain(node.right) && (!sum || isPlain(sum.right))
    ? { product, sum }
    : null;
}

/**
 * `a * b % m` and `(a * b + c) % m`, as in hashes and random generators, whose product often passes 2^53 on the way to
 * a small result. Null for any other expression.
 */
export function emitModularProduct(body: Body, node: Binary): Operand | null {
  const found = body.unit.overrides ? null : modularParts(node);
  if (!found) return null;
  const { product, sum } = found;
  const parts = [product.left, product.right, node.right, ...(sum ? [sum.right] : [])];
  const { analysis } = body.unit;
  if (!parts.every((part) => analysis.kindsOf(part) & INT)) return null;

  const [a, b, modulus, added = operand("0", SMALL)] = parts.map((part) => emitValue(body, part));
  const result = body.slot();
  const isWide = `${allOf(smallIntTests(a, b, modulus, added))}&&${a.js}*${b.js}>${Number.MAX_SAFE_INTEGER}`;
  body.line(`if(${isWide})${result}=${body.call("wideRemainder", a.js, b.js, added.js, modulus.js)};`);
  body.block(`if(${result}===undefined)`, () => {
    const multiplied = emitBinary(body, "*", a, b, product.operatorAt);
    const dividend = sum ? emitBinary(body, "+", multiplied, added, sum.operatorAt) : multiplied;
    body.line(`${result}=${boxed(body, emitBinary(body, "%", dividend, modulus, node.operatorAt))};`);
  });
  return operand(result, analysis.kindsOf(node));
}
