// A time may be a date's text, milliseconds (as `now()` gives) or seconds (as `unixepoch()` does). SQLite compares any two
// of them without complaint, and always one way: `expires_at > ?` is true of every date if it is given `now()`.

import type { SqliteCell } from "../../context/host-database.ts";

/** Null for a value that is no time of this century, such as the 0 or the run of nines that stands for "never". */
function unitOf(cell: SqliteCell): string | null {
  if (typeof cell === "string" && /^20\d\d-\d\d-\d\d/.test(cell)) return "a date's text";
  const isInCentury = (seconds: number) => seconds >= Date.UTC(2000, 0) / 1000 && seconds < Date.UTC(2100, 0) / 1000;
  return isInCentury(Number(cell)) ? "seconds" : isInCentury(Number(cell) / 1000) ? "milliseconds" : null;
}

/** The SQL function `(name, stored, other)`, which gives 1 unless the two times are in different units. */
export const SAME_TIME_UNIT = {
  name: "_quillo_same_time_unit",
  deterministic: true,
  call(column: SqliteCell, stored: SqliteCell, other: SqliteCell): SqliteCell {
    const [held, given] = [unitOf(stored), unitOf(other)];
    if (held === given || held === null || given === null) return 1;
    throw new Error(`${column} holds ${held}, and is compared with ${given}: write both in one way`);
  },
};
