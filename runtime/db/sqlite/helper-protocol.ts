import type { Chance } from "../../context/host-database.ts";
import type { Wanted } from "../driver.ts";
import { scanSql } from "../sql/statement.ts";
import { sqliteDialect } from "./dialect.ts";
import { EMPTY_REPLY, type Reply, type SqliteHandle } from "./handle.ts";
import type { Bound } from "./values.ts";

/** One statement for a helper process, to run once for each list of values. */
export interface Step {
  readonly sql: string;
  readonly runs: readonly Bound[];
  readonly wanted: Wanted;
  /** Set when the step is a replay, which must see the same time and random numbers as its first run. */
  readonly chance?: Chance;
  /** Whether SQLite refused it then, as it will again. */
  readonly isRefused?: boolean;
}

export const commandStep = (sql: string): Step => ({ sql, runs: [{ cells: [], kinds: "" }], wanted: "first" });

/** Gives the reply of the last run, with the changes of them all. */
export function runStep(handle: SqliteHandle, { sql, runs, wanted }: Step): Reply {
  const [statement] = scanSql(sql, sqliteDialect);
  let changes = 0;
  let reply = EMPTY_REPLY;
  for (const bound of runs) {
    reply = handle.run(handle.prepare(statement, bound.kinds), bound, wanted);
    changes += reply.changes;
  }
  return { ...reply, changes };
}
