import type { Edit } from "../analysis/execution/edits.ts";
import { LIST, MAP, NUM } from "../analysis/execution/kinds.ts";
import type { Binding } from "../analysis/resolve/names.ts";
import type { Assign, Expr, Name } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { callBuiltin } from "./builtin-calls.ts";
import { emitExpression, emitValue } from "./expressions.ts";
import { unknownName } from "./names.ts";
import { boxed, literal, type Operand, operand } from "./operand.ts";
import { emitSplit, isSplitVariable, storeSplit } from "./splits.ts";
import { checkIsSet, editCount, store, variableName } from "./variables.ts";

export function emitAssignment(body: Body, node: Assign): void {
  const { target, operator } = node;
  const { execution, names } = body.unit;
  if (target.kind !== "name") {
    body.fail(node.at, "values never change, so a field or an item cannot be assigned: write `x = set(x, key, value)`");
    return;
  }
  const binding = execution.variableOf(target);
  if (!binding) {
    if (names.meaningOf(target).kind === "unknown") unknownName(body, target);
    else body.fail(node.at, `\`${target.name}\` is not a variable, so it cannot be assigned`);
    return;
  }
  const edit = execution.editOf(node);
  if (edit) {
    emitEdit(body, target, binding, edit);
    return;
  }
  const { at, value: right } = node;
  const source: Expr =
    operator === "="
      ? right
      : { kind: "binary", at, operatorAt: at, operator: operator === "+=" ? "+" : "-", left: target, right };
  if (isSplitVariable(body.unit, binding)) {
    const split = emitSplit(body, source);
    checkIsSet(body, target, binding);
    noteChange(body, target, binding);
    storeSplit(body, binding, split);
    return;
  }
  const value = emitExpression(body, source);
  checkIsSet(body, target, binding);
  noteChange(body, target, binding);
  const before = execution.isLive(binding) ? body.hold(variableName(binding)) : null;
  store(body, binding, value);
  if (!before) return;
  body.line(
    `${body.call("announceVariable", "c", literal(binding.name), literal([...(execution.facts.fieldsRead.get(binding) ?? [])]), before.js, variableName(binding))};`,
  );
}

function noteChange(body: Body, target: Name, binding: Binding): void {
  const { execution } = body.unit;
  if (!execution.facts.hasTools || body.isTopLevel || binding.owner !== null) return;
  body.line(`${body.at(target.at, `c.toolCall?.noteChange(${literal(`assigning \`${binding.name}\``)})`)};`);
}

/** `xs = push(xs, v)` and `m = set(m, k, v)`: in place while the value is private (values/owned.ts). */
function emitEdit(body: Body, target: Name, binding: Binding, { builtin, calls }: Edit): void {
  const variable = operand(variableName(binding), body.unit.execution.variableKinds(binding));
  const edits = editCount(binding);
  checkIsSet(body, target, binding);
  const values = calls.map(({ args }) => args.slice(1).map((arg) => emitValue(body, arg)));
  noteChange(body, target, binding);
  body.block(`if(!(${edits}<0&&${inPlace(body, variable, builtin.name, values)}))`, () => {
    const edited = boxed(
      body,
      calls.reduce((whole, call, index) => callBuiltin(body, builtin, [whole, ...values[index]], call), variable),
    );
    body.line(`${edits}=Math.max(${edits},0)+1;`);
    const copy = body.hold(body.call("privateCopy", edited, edits)).js;
    body.line(`if(${copy}===undefined)${variable.js}=${edited};else{${variable.js}=${copy};${edits}=-1}`);
  });
}

/** Makes all the edits or none, and tells whether it did. */
function inPlace(body: Body, { js, kinds }: Operand, builtin: string, edits: Operand[][]): string {
  if (builtin === "push") return `Array.isArray(${js})&&${js}.push(${edits.map(([item]) => item.js)})`;
  const inMap =
    kinds & MAP && edits.length === 1 ? body.call("setInPlace", js, ...edits[0].map((one) => one.js)) : "false";
  if (!(kinds & LIST && edits.every(([index]) => index.kinds & NUM))) return inMap;
  const areIndexes = edits.map(
    ([{ js: index }]) => `typeof ${index}==="number"&&${index}>>>0===${index}&&${index}<${js}.length`,
  );
  const writes = edits.map(([index, item]) => `${js}[${index.js}]=${item.js}`);
  return `(Array.isArray(${js})?${areIndexes.join("&&")}&&(${writes},true):${inMap})`;
}
