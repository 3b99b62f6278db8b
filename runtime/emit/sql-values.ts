// Adjusts a value on its way into an SQL statement, where the statement shows what it is for.

import { optionalFieldsInserted } from "../analysis/database/optional-fields.ts";
import { movedAmounts } from "../analysis/guards/transactions.ts";
import { DEC } from "../analysis/program/kinds.ts";
import { declaredType } from "../db/sqlite/typing/types.ts";
import type { Expr } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { boxed, literal, type Operand } from "./operand.ts";

export const adjustedForSql = (body: Body, node: Expr, value: Operand): Operand =>
  body.unit.usesDatabase ? withOptionalFields(body, node, roundIfMoved(body, node, value)) : value;

/** A record leaves out an optional field that has no value, and a placeholder needs a key. */
function withOptionalFields(body: Body, node: Expr, value: Operand): Operand {
  const keys = optionalFieldsInserted(body.unit.analysis).get(node);
  if (!keys) return value;
  return body.hold(body.call("withNulls", boxed(body, value), body.unit.constant(literal(keys))), value.kinds);
}

/**
 * A column rounds what is stored in it. To move 0.005 between two balances of 10.00 would then leave 10.00 and 10.01, and so
 * make a cent. In a transaction, the amount itself is rounded first, and both balances change by the same.
 */
function roundIfMoved(body: Body, node: Expr, value: Operand): Operand {
  const { analysis, tables } = body.unit;
  const place = tables.length > 0 ? movedAmounts(analysis).get(node) : undefined;
  if (!place) return value;
  const table = tables.find(({ name }) => name.toLowerCase() === place.table);
  const column = table?.columns.find(({ name }) => name.toLowerCase() === place.column);
  const type = declaredType(column?.type ?? null);
  if (type.kind !== "stored" || type.scale === null) return value;
  return body.hold(body.call("roundedAmount", boxed(body, value), `${type.scale}`), value.kinds | DEC);
}
