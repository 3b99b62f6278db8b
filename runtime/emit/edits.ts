import type { CallShape } from "../analysis/program/calls.ts";
import type { Edit } from "../analysis/program/edits.ts";
import { LIST, MAP, NUM } from "../analysis/program/kinds.ts";
import type { Body } from "./body.ts";
import { callBuiltin } from "./builtin-calls.ts";
import { emitValue } from "./expressions.ts";
import { boxed, type Operand, operand, valueOperand } from "./operand.ts";
import { becomingPrivate, editCount, emitBorrowed, privateRows, variableName } from "./variables.ts";

// Emits `xs = push(xs, v)` and `m = set(m, k, v)`. They change the value in place while it is private, which means that
// only this variable refers to it. See values/owned.ts.

/** `onceEvaluated` emits the code that runs after the arguments are evaluated and before the variable changes. */
export function emitEdit(body: Body, edit: Edit, onceEvaluated: () => void): void {
  if (edit.ofRow) {
    emitRowEdit(body, edit, edit.ofRow, onceEvaluated);
    return;
  }
  const values = edit.calls.map(({ args }) => args.slice(1).map((arg) => emitValue(body, arg)));
  onceEvaluated();
  apply(body, edit, values);
}

function apply(body: Body, { binding, builtin, calls }: Edit, values: Operand[][]): void {
  const variable = operand(variableName(binding), body.unit.analysis.variableKinds(binding));
  const edits = editCount(binding);
  body.block(`if(!(${edits}<0&&${inPlace(body, variable, builtin.name, values)}))`, () => {
    const step = (whole: Operand, call: CallShape, index: number) =>
      callBuiltin(body, builtin, [whole, ...values[index]], call);
    const edited = boxed(body, calls.reduce(step, variable));
    body.line(`${edits}=Math.max(${edits},0)+1;`);
    const copy = body.hold(body.call("privateCopy", edited, edits)).js;
    body.line(
      `if(${copy}===undefined)${variable.js}=${edited};else{${variable.js}=${copy};${becomingPrivate(body.unit, binding)}}`,
    );
  });
}

const isIndexOf = (list: string, { js }: Operand) => `typeof ${js}==="number"&&${js}>>>0===${js}&&${js}<${list}.length`;

/** JavaScript that makes either all of the edits in place or none, and is truthy if it made them. */
function inPlace(body: Body, { js, kinds }: Operand, builtin: string, edits: Operand[][]): string {
  if (builtin === "push") return `Array.isArray(${js})&&${js}.push(${edits.map(([item]) => item.js)})`;
  const inMap =
    kinds & MAP && edits.length === 1 ? body.call("setInPlace", js, ...edits[0].map((one) => one.js)) : "false";
  if (!(kinds & LIST && edits.every(([index]) => index.kinds & NUM))) return inMap;
  const writes = edits.map(([index, item]) => `${js}[${index.js}]=${item.js}`);
  return `(Array.isArray(${js})?${edits.map(([index]) => isIndexOf(js, index)).join("&&")}&&(${writes},true):${inMap})`;
}

function emitRowEdit(body: Body, edit: Edit, inner: CallShape, onceEvaluated: () => void): void {
  const { binding, builtin, calls } = edit;
  const [grid, rows] = [variableName(binding), privateRows(binding)];
  const index = emitValue(body, calls[0].args[1]);
  const row = valueOperand(body, emitBorrowed(body, inner.args[0], inner.args.slice(1)));
  const [column, item] = inner.args.slice(1).map((arg) => emitValue(body, arg));
  onceEvaluated();
  const isPrivate = `${editCount(binding)}<0&&Array.isArray(${grid})&&${isIndexOf(grid, index)}`;
  const isOwnRow = `${rows}[${index.js}]===${row.js}&&${grid}[${index.js}]===${row.js}`;
  body.line(`if(${isPrivate}&&${isOwnRow}&&${isIndexOf(row.js, column)})${row.js}[${column.js}]=${item.js};`);
  body.block("else", () => {
    const edited = callBuiltin(body, builtin, [row, column, item], inner);
    const copy = body.hold(`${isPrivate}?${body.call("privateRow", edited.js)}:undefined`).js;
    body.line(`if(${copy}!==undefined)${grid}[${index.js}]=${rows}[${index.js}]=${copy};`);
    body.block("else", () => apply(body, edit, [[index, edited]]));
  });
}
