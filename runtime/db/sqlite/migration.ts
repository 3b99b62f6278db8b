import { type Steps, settle, wait } from "../../context/waiting.ts";
import { type Connection, type Driver, type MigrationRun, ownQuery, type Query, type Runner } from "../driver.ts";
import { DatabaseError } from "../errors.ts";
import type { Statement } from "../sql/statement.ts";
import { keywordAt, tokenize } from "../sql/tokens.ts";
import { transactionOn } from "../transaction.ts";
import { sqliteDialect } from "./dialect.ts";

// SQLite changes most things about a table by making a new one, copying the rows, and dropping the old one. With foreign
// keys on, that `drop table` would fire `on delete cascade`. So this follows https://www.sqlite.org/lang_altertable.html:
// the keys are off while such a migration runs, and are checked before it commits.

const turnsForeignKeysOff = ({ verb, sql }: Statement) =>
  verb === "pragma" && /\bforeign_keys\s*[=(]\s*['"]?(off|0|false|no)\b/i.test(sql);

/** The table name that a statement frees, and the one that it brings into use. */
function namesChangedBy({ verb, sql, tablesWritten: [table] }: Statement): { freed?: string; taken?: string } {
  if (verb !== "drop" && verb !== "create" && verb !== "alter") return {};
  const tokens = tokenize(sql, sqliteDialect);
  if (keywordAt(tokens, 1) !== "table") return {};
  if (verb !== "alter") return verb === "drop" ? { freed: table } : { taken: table };
  const renames = keywordAt(tokens, tokens.length - 3) === "rename" && keywordAt(tokens, tokens.length - 2) === "to";
  return renames ? { freed: table, taken: tokens[tokens.length - 1].text.toLowerCase() } : {};
}

export function findRebuilds(statements: readonly Statement[]) {
  const changes = statements.map(namesChangedBy);
  const isReplaced = (index: number) =>
    changes.slice(index + 1).some(({ taken }) => taken !== undefined && taken === changes[index].freed);
  const isDropped = (name?: string) =>
    statements.some(({ verb }, index) => verb === "drop" && changes[index].freed === name);
  const drops = statements.filter(({ verb }, index) => verb === "drop" && changes[index].freed !== undefined);
  /** The renames that move an old table out of the way, so that it can be copied from and dropped. */
  const puttingAside = statements.filter(
    ({ verb }, index) => verb === "alter" && isReplaced(index) && isDropped(changes[index].taken),
  );
  const rebuilds = puttingAside.length > 0 || drops.some((drop) => isReplaced(statements.indexOf(drop)));
  return { drops: drops.length > 0, rebuilds, puttingAside };
}

export function* wrapMigration(driver: Driver, migration: MigrationRun): Steps<boolean> {
  const { ctx, statements } = migration;
  const { drops, rebuilds, puttingAside } = findRebuilds(statements);
  const isNested = transactionOn(ctx, driver) !== null;
  const needsKeysOff = rebuilds || statements.some(turnsForeignKeysOff);
  if (needsKeysOff && isNested) {
    throw new DatabaseError("foreign keys cannot be turned off inside `db.transaction`, as rebuilding a table needs");
  }
  // A table that is only dropped may come back in the next file. But a `delete` may be counting on its cascade.
  const deletes = statements.some(({ verb }) => verb === "delete");
  if (!needsKeysOff && (!drops || deletes || isNested)) return yield* migration.inTransaction();
  const own = (sql: string) => ownQuery(ctx, driver.dialect, sql);

  function* beforeCommit(transaction: Runner): Steps<void> {
    const { rows } = yield* wait(transaction.run({ ...own("pragma foreign_key_check"), wanted: "first" }));
    const orphan = rows[0] as { table: string; parent: string } | undefined;
    if (orphan === undefined) return;
    const advice = deletes ? ": a delete does not cascade while a table is rebuilt, so give it a file of its own" : "";
    throw new DatabaseError(
      `it leaves a row of ${orphan.table} that breaks a foreign key to ${orphan.parent}${advice}`,
    );
  }

  const reserved = yield* wait(driver.reserve());

  /** Otherwise the other tables' references would follow the old table to its new name, and be dropped with it. */
  function* keepingReferences(query: Query) {
    yield* wait(reserved.run(own("pragma legacy_alter_table = on")));
    try {
      return yield* wait(reserved.run(query));
    } finally {
      yield* wait(reserved.run(own("pragma legacy_alter_table = off")));
    }
  }

  const connection: Connection = {
    ...reserved,
    run: (query) => (puttingAside.includes(query.statement) ? settle(keepingReferences(query)) : reserved.run(query)),
  };
  try {
    // SQLite ignores this inside a transaction.
    yield* wait(reserved.run(own("pragma foreign_keys = off")));
    return yield* migration.inTransaction({ connection, beforeCommit });
  } finally {
    try {
      yield* wait(reserved.run(own("pragma foreign_keys = on")));
    } finally {
      reserved.release();
    }
  }
}
