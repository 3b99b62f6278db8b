import type { Binding } from "../analysis/resolve/names.ts";
import type { Assign, Name } from "../syntax/ast.ts";
import { arithmeticOf, assignedValue } from "../syntax/nodes.ts";
import type { Body } from "./body.ts";
import { emitEdit } from "./edits.ts";
import { emitExpression } from "./expressions.ts";
import { unknownName } from "./names.ts";
import { literal, type Operand } from "./operand.ts";
import { emitBinary } from "./operators.ts";
import { emitSplit, isSplitVariable, storeSplit } from "./splits.ts";
import { checkIsSet, store, variableName } from "./variables.ts";
import { waitFirst } from "./wait-first.ts";

export function emitAssignment(body: Body, node: Assign): void {
  const { target, operator } = node;
  const { analysis, names } = body.unit;
  if (target.kind !== "name") {
    body.fail(node.at, "values never change, so a field or an item cannot be assigned: write `x = set(x, key, value)`");
    return;
  }
  const binding = analysis.variableOf(target);
  if (!binding) {
    if (names.meaningOf(target).kind === "unknown") unknownName(body, target);
    else body.fail(node.at, `\`${target.name}\` is not a variable, so it cannot be assigned`);
    return;
  }
  const edit = analysis.editOf(node);
  if (edit) {
    checkIsSet(body, target, binding);
    emitEdit(body, edit, () => noteChange(body, target, binding));
    return;
  }
  if (isSplitVariable(body.unit, binding)) {
    const split = emitSplit(body, assignedValue(node));
    checkIsSet(body, target, binding);
    noteChange(body, target, binding);
    storeSplit(body, binding, split);
    return;
  }
  if (operator === "=") waitFirst(body, node.value, binding);
  const value = emitNewValue(body, node);
  checkIsSet(body, target, binding);
  noteChange(body, target, binding);
  const before = analysis.isLive(binding) ? body.hold(variableName(binding)) : null;
  store(body, binding, value);
  if (!before) return;
  const fields = literal([...(analysis.facts.fieldsRead.get(binding) ?? [])]);
  body.run(body.call("announceVariable", "c", literal(binding.name), fields, before.js, variableName(binding)));
}

/** `hits += slow()` reads `hits` last, so that what other requests added during the wait is kept. */
function emitNewValue(body: Body, { target, operator, value, at }: Assign): Operand {
  const right = emitExpression(body, value);
  return operator === "=" ? right : emitBinary(body, arithmeticOf(operator), emitExpression(body, target), right, at);
}

function noteChange(body: Body, target: Name, binding: Binding): void {
  const { analysis } = body.unit;
  if (body.unit.usesDatabase && analysis.facts.assignedFromInside.has(target))
    body.line("c.transaction?.noteOutsideEffect();");
  if (!analysis.facts.hasTools || body.isTopLevel || binding.owner !== null) return;
  body.run(body.at(target.at, `c.toolCall?.noteChange(${literal(`assigning \`${binding.name}\``)})`));
}
