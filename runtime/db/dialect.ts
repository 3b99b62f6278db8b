import type { DatabaseError } from "./errors.ts";
import { quotedName } from "./sql/names.ts";
import type { Grammar } from "./sql/tokens.ts";

export interface Upsert {
  readonly table: string;
  /** Each takes one `?`, in this order. */
  readonly columns: readonly string[];
  /** The columns of the unique index that an existing row would clash on. */
  readonly key: readonly string[];
  /** The columns of an existing row that take the new values. With none, that row is left as it is. */
  readonly update?: readonly string[];
}

/** How one engine's SQL is read and written. What an engine does, such as locking and notifying, is on its `Driver`. */
export interface Dialect extends Grammar {
  /** For messages, such as "SQLite". */
  readonly name: string;
  /** The folder, inside a folder of migrations, whose files run on this engine alone. */
  readonly migrationsFolder: string;
  quote(name: string): string;
  upsert(upsert: Upsert): string;
  /** Takes a table's name. Gives no row if there is none, else `definition`: text that holds its constraints' names. */
  readonly definitionSql: string;
  /** Gives a `name` for each of the database's tables. */
  readonly tableNamesSql: string;
  /**
   * Gives a row wherever a write to the table `source` may change the table or view `target`, both in lower case, or
   * "*" for any. A null `source` stands for what the SQL in `definition` reads, and a null `target` for what it writes.
   */
  readonly dependenciesSql: string;
  /**
   * SQL that gives each table's `name` in lower case, and a `mark` that changes soon after any write. Absent if the
   * engine keeps no such counters.
   */
  readonly writeMarksSql?: string;
  /** Ends a `select` so that it locks its rows, and passes over those that another transaction has locked. */
  readonly skipLocked?: string;
  isMissingTable(error: DatabaseError): boolean;
  /** Whether a table or a column that was to be added is there already. Only for an engine whose writers overlap. */
  isAlreadyThere?(error: DatabaseError): boolean;
  /** Whether a "conflict" came of a race with another transaction, so that trying again soon may succeed. */
  isLostRace(error: DatabaseError): boolean;
}

/** `insert ... on conflict`, for the engines that have it. */
export function upsertOnConflict({ table, columns, key, update = [] }: Upsert): string {
  const list = (names: readonly string[]) => names.map(quotedName).join(", ");
  const assignments = update.map(quotedName).map((name) => `${name} = excluded.${name}`);
  const action = update.length === 0 ? "nothing" : `update set ${assignments.join(", ")}`;
  const marks = columns.map(() => "?").join(", ");
  return `insert into ${quotedName(table)} (${list(columns)}) values (${marks}) on conflict (${list(key)}) do ${action}`;
}
