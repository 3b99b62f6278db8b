// Makes `link.expires_at > now() / 1000` a failure where the two times turn out to be in different units.

import { definitionOf, fixedValue } from "../analysis/graph/targets.ts";
import { findOwn } from "../analysis/program/exits.ts";
import type { Binary, Node } from "../syntax/ast.ts";
import { namesExpiry } from "../values/time-units.ts";
import type { Body } from "./body.ts";
import { boxed, literal, type Operand } from "./operand.ts";

interface Expiry {
  readonly name: string;
  readonly isLeft: boolean;
}

/** The field, if this orders one such as `expires_at` against another value. */
export function expiryComparedBy({ unit }: Body, { operator, left, right }: Binary): Expiry | null {
  if (unit.isForBrowser || !/^[<>]=?$/.test(operator)) return null;
  // A program tells one unit from another by a constant, as in `expires < 1e12`.
  const isVariable = ({ kind }: Node) => !["int", "float", "string", "binary"].includes(kind);
  if (findOwn(fixedValue(unit.analysis, right) ?? right, isVariable).length === 0) return null;
  for (const side of [left, right]) {
    const field = side.kind === "field" ? side : definitionOf(unit.analysis, side);
    if (field.kind === "field" && namesExpiry(field.name)) return { name: field.name, isLeft: side === left };
  }
  return null;
}

export function refuseMixedUnits(
  body: Body,
  node: Binary,
  { name, isLeft }: Expiry,
  left: Operand,
  right: Operand,
): void {
  const times = (isLeft ? [left, right] : [right, left]).map((time) => boxed(body, time));
  body.run(body.callAt(node.operatorAt, "refuseMixedUnits", literal(name), ...times));
}
