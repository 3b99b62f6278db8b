// SQLite's clock writes "2027-01-04 09:30:00", and a program's dates are "2027-01-04T09:30:00Z". As texts, the second is
// the later for the whole day, so `expires > datetime('now')` would keep a link alive. Such a comparison is made of times.

import type { Operation } from "../syntax/tree.ts";
import { isDec, isPlainNumber, type Typed } from "./types.ts";

const MIRRORED: Readonly<Record<string, string>> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };

export const isClock = (sql: string): boolean => /^(?:datetime\s*\(.*\)|current_timestamp)$/is.test(sql);

/** Null unless one side is SQLite's clock and the other may be a date of the program's. */
export function comparedAsTimes({ operator }: Operation, operands: readonly Typed[]): string | null {
  const [first, second] = operands;
  if (!Object.hasOwn(MIRRORED, operator) || isClock(first.sql) === isClock(second.sql)) return null;
  const [time, order, clock] = isClock(second.sql) ? [first, operator, second] : [second, MIRRORED[operator], first];
  if (isPlainNumber(time.type) || isDec(time.type)) return null;
  // The bound by whole days is true of every spelling in every zone, and lets SQLite use an index on the column.
  const bound = order.startsWith(">") ? `>= date(${clock.sql}, '-1 day')` : `< date(${clock.sql}, '+2 day')`;
  return `((${time.sql}) ${bound} and coalesce(datetime(${time.sql}), ${time.sql}) ${order} ${clock.sql})`;
}
