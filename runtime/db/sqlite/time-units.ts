import type { SqliteCell } from "../../context/host-database.ts";
import { mixedUnits } from "../../values/time-units.ts";

/** The SQL function `(name, stored, other)`, which gives 1 unless the two times are in different units. */
export const SAME_TIME_UNIT = {
  name: "_quillo_same_time_unit",
  deterministic: true,
  call(column: SqliteCell, stored: SqliteCell, other: SqliteCell): SqliteCell {
    const problem = mixedUnits(column, stored, other);
    if (problem) throw new Error(problem);
    return 1;
  },
};
