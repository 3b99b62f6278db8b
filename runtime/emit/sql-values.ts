// What a call's SQL shows about the values that are passed with it.

import { optionalFieldsInserted } from "../analysis/database/optional-fields.ts";
import { transferredAmounts } from "../analysis/guards/transactions.ts";
import type { CallShape } from "../analysis/program/calls.ts";
import { declaredType } from "../db/sqlite/typing/types.ts";
import type { Body } from "./body.ts";
import { boxed, literal, type Operand } from "./operand.ts";

/** A record leaves out an optional field that has no value, and a placeholder needs a key. */
export function withOptionalFields(body: Body, { node }: CallShape, args: Operand[]): Operand[] {
  const keys = body.unit.usesDatabase && optionalFieldsInserted(body.unit.analysis).get(node);
  if (!keys) return args;
  const filled = body.call("withNulls", boxed(body, args[1]), body.unit.constant(literal(keys)));
  return args.with(1, body.hold(filled, args[1].kinds));
}

/** A column rounds a half up. To move 0.005 between two balances of 10.00 would leave 10.00 and 10.01, and so make a cent. */
export function refuseUnevenTransfer(body: Body, { node, at }: CallShape, args: readonly Operand[]): void {
  const { analysis, tables } = body.unit;
  for (const move of (tables.length > 0 && transferredAmounts(analysis).get(node)) || []) {
    const table = tables.find(({ name }) => name.toLowerCase() === move.table);
    const type = declaredType(table?.columns.find(({ name }) => name.toLowerCase() === move.column)?.type ?? null);
    const given = args[typeof move.slot === "number" ? move.slot + 1 : 1];
    if (type.kind !== "stored" || type.scale === null || !given) continue;
    const place = [`${move.table}.${move.column}`, type.scale, move.slot].map((one) => literal(one));
    body.run(`c.transaction&&${body.callAt(at, "refuseHalfUnit", boxed(body, given), ...place)}`);
  }
}
