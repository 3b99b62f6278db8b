// SQLite's clock writes "2027-01-04 09:30:00", and a program's dates are "2027-01-04T09:30:00Z". As texts, the second is
// the later for the whole day, so `expires > datetime('now')` would keep a link alive. So it is respelled first.

import { namesExpiry } from "../../../values/time-units.ts";
import type { Operation } from "../syntax/tree.ts";
import { SAME_TIME_UNIT } from "../time-units.ts";
import { exactSql } from "./dec-sql.ts";
import { type Edit, edited, type Scope, textOf } from "./scope.ts";
import { isDec, isPlainNumber, type Typed } from "./types.ts";

const ORDERINGS = ["<", "<=", ">", ">=", "between"];
const CLOCK = /^[(\s]*(?:select\s+)?(?:datetime\s*\(|current_timestamp\b)(?!.*subsec)/is;

/** A trigger or a `check` is left as it was written, since its text is stored, and quoted in errors. */
export const ordersByClock = (scope: Scope, { operator, operands }: Operation): boolean =>
  scope.decs === exactSql && ORDERINGS.includes(operator) && operands.some((one) => CLOCK.test(textOf(scope, one)));

const respelled = (sql: string) => `iif((${sql}) glob '????-??-??T*', coalesce(datetime(${sql}), ${sql}), ${sql})`;

/** Null if an operand is a number, which no date is. */
export function comparedAsTimes(scope: Scope, node: Operation, operands: readonly Typed[]): string | null {
  if (operands.some(({ type }) => isPlainNumber(type) || isDec(type))) return null;
  const edits = operands.map(({ sql }, index): Edit => [node.operands[index], CLOCK.test(sql) ? sql : respelled(sql)]);
  const exact = edited(scope, node, edits);
  const column = node.operands.findIndex(({ kind }, index) => kind === "column" && !CLOCK.test(operands[index].sql));
  if (node.operator === "between" || column < 0) return exact;
  // No zone is more than a day from UTC. So a bound by whole days drops no row, and lets SQLite use an index.
  const clock = operands[1 - column].sql;
  const isLater = node.operator.startsWith(">") === (column === 0);
  const bound = isLater ? `>= coalesce(date(${clock}, '-1 day'), '')` : `< coalesce(date(${clock}, '+2 day'), ':')`;
  return `(${operands[column].sql} ${bound} and ${exact})`;
}

const LOCK = /lock|ban|suspend|mute/;

/** Makes a comparison with an expiry fail where the two times are in different units. */
export function withUnitsChecked(scope: Scope, { operator, operands }: Operation, comparison: string): string {
  const column = operands.find((one) => one.kind === "column" && (namesExpiry(one.name) || one.name.endsWith("_at")));
  if (column?.kind !== "column" || scope.decs !== exactSql || !/^[<>]=?$/.test(operator)) return comparison;
  const other = operands[operands[0] === column ? 1 : 0];
  // A migration from one unit to another tells them apart by a literal.
  if (other.kind === "number" || other.kind === "string") return comparison;
  const [held, given] = [textOf(scope, column), textOf(scope, other)];
  const check = `${SAME_TIME_UNIT.name}('${column.name.replaceAll("'", "''")}', ${held}, ${given})`;
  // The comparison stays a term of its own, so that SQLite can still use an index for it. The check is slow, so it runs
  // only on rows that pass, except for a lock: there the danger is that no row does.
  if (namesExpiry(column.name))
    return LOCK.test(column.name) ? `(${check} and ${comparison})` : `(${comparison} and ${check})`;
  // Large ranges are read by columns such as `created_at`, so these are checked only where a text meets a bound number.
  if (other.kind !== "placeholder") return comparison;
  return `(${comparison} and (typeof(${held}) <> 'text' or typeof(${given}) = 'text' or ${check}))`;
}
