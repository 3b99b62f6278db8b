import { type Steps, wait } from "../../context/waiting.ts";
import { type Driver, type MigrationRun, ownQuery, type Runner } from "../driver.ts";
import { DatabaseError } from "../errors.ts";
import type { Statement } from "../sql/statement.ts";
import { transactionOn } from "../transaction.ts";

const turnsForeignKeysOff = ({ verb, sql }: Statement) =>
  verb === "pragma" && /\bforeign_keys\s*[=(]\s*['"]?(off|0|false|no)\b/i.test(sql);

/** Rebuilding a table needs foreign keys off, or its `drop table` would cascade. SQLite ignores that inside a transaction. */
export function* wrapMigration(driver: Driver, migration: MigrationRun): Steps<boolean> {
  const { ctx, statements } = migration;
  if (!statements.some(turnsForeignKeysOff)) return yield* migration.inTransaction();
  if (transactionOn(ctx, driver)) throw new DatabaseError("foreign keys cannot be turned off inside `db.transaction`");
  const own = (sql: string) => ownQuery(ctx, driver.dialect, sql);

  function* beforeCommit(transaction: Runner): Steps<void> {
    const [orphan] = (yield* wait(transaction.run(own("pragma foreign_key_check")))).rows;
    if (orphan === undefined) return;
    throw new DatabaseError(`it leaves a row of ${(orphan as { table?: string }).table} that breaks a foreign key`);
  }

  const connection = yield* wait(driver.reserve());
  try {
    yield* wait(connection.run(own("pragma foreign_keys = off")));
    return yield* migration.inTransaction({ connection, beforeCommit });
  } finally {
    try {
      yield* wait(connection.run(own("pragma foreign_keys = on")));
    } finally {
      connection.release();
    }
  }
}
