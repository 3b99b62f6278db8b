import { FN, MAP, NULL } from "../analysis/program/kinds.ts";
import type { Field, Name } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { builtinValue } from "./builtin-calls.ts";
import { emitField } from "./collections.ts";
import { typeAsFunction } from "./functions.ts";
import { mapLiteral } from "./literals.ts";
import { literal, type Operand, operand } from "./operand.ts";
import { namedData } from "./type-data.ts";
import type { Unit } from "./unit.ts";
import { readVariable } from "./variables.ts";

/** The function carries its type, for builtins such as `validate(Order, data)`. */
function typeAsValue(unit: Unit, type: Name): string {
  const builder = typeAsFunction(unit, type);
  return unit.constant(`Object.assign(${builder},{type:${namedData(unit, type.name)}})`);
}

export const unknownName = (body: Body, { name, at }: Name): Operand => body.fail(at, `unknown name \`${name}\``);

export function emitName(body: Body, node: Name): Operand {
  const { unit } = body;
  const meaning = unit.analysis.meaningOf(node);
  switch (meaning.kind) {
    case "binding":
      return readVariable(body, node, meaning.binding);
    case "builtin":
      if (!meaning.builtin.imported) return builtinValue(unit, meaning.builtin);
      return body.hold(
        body.at(node.at, `${unit.builtin(meaning.builtin)}.read(c,${builtinValue(unit, meaning.builtin).js})`),
      );
    case "module": {
      const members = unit.analysis.membersOf(node.name);
      const entries = members.map(
        (member) => [member.name.slice(node.name.length + 1), builtinValue(unit, member).js] as const,
      );
      return operand(unit.constant(mapLiteral(unit, entries)), MAP);
    }
    case "type":
      return operand(typeAsValue(unit, node), FN);
    case "request":
      return body.hold("request?.whole()??null", MAP | NULL);
    case "unknown":
      return unknownName(body, node);
  }
}

/**
 * Emits `math.pi`, `request.query` or a field of a live variable without building the whole map. Null for any other
 * field.
 */
export function emitFieldOfName(body: Body, { target, name, nameAt }: Field): Operand | null {
  if (target.kind !== "name") return null;
  const { unit } = body;
  const meaning = unit.analysis.meaningOf(target);
  if (meaning.kind === "request" && name !== "len")
    return body.hold(body.at(nameAt, `request?.field(${literal(name)})??null`));
  if (meaning.kind === "binding" && unit.analysis.isLive(meaning.binding) && name !== "len") {
    return emitField(body, readVariable(body, target, meaning.binding, name), name, nameAt);
  }
  if (meaning.kind !== "module") return null;
  const member = unit.analysis.memberOf(target.name, name);
  return member ? builtinValue(unit, member) : body.fail(nameAt, `\`${target.name}\` has no \`${name}\``);
}
