import type { Context } from "../context/context.ts";
import { recovering, type Steps, settle, wait } from "../context/waiting.ts";
import { fail } from "../values/failure.ts";
import type { Dialect } from "./dialect.ts";
import { type Driver, type MigrationRun, ownQuery, ownRows, type Runner } from "./driver.ts";
import { DatabaseError } from "./errors.ts";
import { type MigrationFile, migrationFiles, migrationsFor, runnableStatements } from "./migration-files.ts";
import { createTable, hasTable } from "./own-migrations.ts";
import { MIGRATIONS } from "./own-schema.ts";
import { refuseReserved } from "./sql/scripts.ts";
import type { Statement } from "./sql/statement.ts";
import { noteWritten, type Transaction, transact, transactionOn } from "./transaction.ts";

export interface Migration extends MigrationFile {
  readonly sql: string;
  readonly sha256: string;
}

/** How many times a server waits the usual 5 s for another that is migrating: ten minutes in all. */
const MOST_TURNS_WAITED = 120;

/**
 * Reads the folder. A byte order mark and Windows line ends are removed, since they depend on who checked the file out.
 */
export function* readMigrations(ctx: Context, folder: string, dialects: readonly Dialect[]): Steps<Migration[]> {
  const { host } = ctx.program;
  const files = migrationFiles(host, folder, dialects) ?? fail(`there is no folder \`${folder}\` of migrations`);
  ctx.program.db.hasReadMigrations = true;
  const migrations: Migration[] = [];
  for (const { name, path, dialect } of files) {
    if (host.fileInfo(path)?.kind !== "file") continue;
    const sql = (yield* wait(host.readFile(path))).replace(/\r\n?/g, "\n");
    if (/[\0\ufffd]/.test(sql)) fail(`${path} is not UTF-8 text: save it as UTF-8`);
    migrations.push({ name, path, dialect, sql, sha256: host.sha256(sql, "hex") });
  }
  return migrations;
}

function statementsOf({ sql }: Migration, driver: Driver): Statement[] {
  const statements = runnableStatements(sql, driver.dialect);
  for (const statement of statements) {
    refuseReserved(statement);
    if (statement.slots.length > 0) throw new DatabaseError("a migration cannot hold placeholders");
    if (statement.control?.action === "end") throw new DatabaseError("a migration cannot end its own transaction");
  }
  return statements;
}

function throwWithLine(thrown: unknown, { sql }: Migration, { start }: Statement, dialect: Dialect): never {
  if (!(thrown instanceof DatabaseError)) throw thrown;
  // A statement that was stopped for being too slow would be stopped again, so it does not count as a conflict to
  // retry.
  const kind = thrown.kind === "conflict" && !dialect.isLostRace(thrown) ? null : thrown.kind;
  const line = sql.slice(0, start).split("\n").length;
  throw new DatabaseError(`${thrown.payload}, in the statement at line ${line}`, kind);
}

/** Whether this call applied it, rather than another server. */
function apply(ctx: Context, driver: Driver, migration: Migration): Steps<boolean> {
  const { dialect } = driver;
  const statements = statementsOf(migration, driver);
  const recordSql = dialect.upsert({ table: MIGRATIONS.name, columns: ["name", "sha256"], key: ["name"] });
  const record = ownQuery(ctx, dialect, recordSql, [migration.name, migration.sha256]);

  function* runStatements(runner: Runner): Steps<void> {
    for (const statement of statements) {
      const running = () =>
        runner.run({ ctx, statement, values: [], wanted: "count", mode: "durable", mayAbort: true });
      yield* wait(recovering(running, (thrown) => throwWithLine(thrown, migration, statement, dialect)));
    }
  }

  const inTransaction: MigrationRun["inTransaction"] = ({ connection, beforeCommit, runOutside } = {}) => {
    function* work(inner: Context, transaction: Transaction): Steps<boolean> {
      if ((yield* wait(transaction.run(record))).changes === 0) return false;
      yield* runOutside ? runOutside(inner, runStatements) : runStatements(transaction);
      for (const { tablesWritten } of statements) noteWritten(ctx, transaction, tablesWritten);
      if (beforeCommit) yield* beforeCommit(transaction);
      return true;
    }
    return transact(ctx, driver, { lock: "migrations" }, (inner, open) => settle(work(inner, open)), connection);
  };
  return driver.wrapMigration({ ctx, statements, inTransaction });
}

function* inTurn<T>(ctx: Context, driver: Driver, attempt: () => Steps<T>): Steps<T> {
  for (let turn = 1; ; turn++) {
    try {
      return yield* attempt();
    } catch (thrown) {
      const isLocked = thrown instanceof DatabaseError && thrown.kind === "conflict";
      if (!isLocked || turn === MOST_TURNS_WAITED || transactionOn(ctx, driver)) throw thrown;
    }
  }
}

function* recordedHashes(ctx: Context, driver: Driver): Steps<Map<string, string>> {
  if (!(yield* hasTable(ctx, driver, MIGRATIONS))) yield* createTable(ctx, driver, MIGRATIONS);
  const sql = "select name, sha256 from _quillo_migrations";
  const rows = yield* wait(ownRows<Migration>(ctx, driver, sql, [], transactionOn(ctx, driver)));
  return new Map(rows.map(({ name, sha256 }) => [name, sha256]));
}

/** Gives the names that it applied. A refused file is a failure; a database out of reach throws its error value. */
export function* migrate(caller: Context, driver: Driver, files: readonly Migration[]): Steps<string[]> {
  const { dialect } = driver;
  // macOS spells an accented name differently, and the record must match on every system.
  const migrations = migrationsFor(dialect, files).map((file) => ({ ...file, name: file.name.normalize() }));
  if (migrations.length === 0 && files.length > 0) {
    fail(
      `${files[0].path} is for another engine: put ${dialect.name}'s in a folder \`${dialect.migrationsFolder}\` beside its own`,
    );
  }
  // Migrations have no compute limit: if one were stopped, the next request would only start it again.
  const ctx = caller.child();
  ctx.meter = null;
  const recorded = yield* inTurn(ctx, driver, () => recordedHashes(ctx, driver));
  const applied: string[] = [];
  for (const migration of migrations) {
    const { name, path, sha256 } = migration;
    const hash = recorded.get(name);
    if (hash !== undefined) {
      if (hash !== sha256)
        ctx.program.log(ctx, `warning: ${path} has changed since it was applied, and is not run again`);
      continue;
    }
    try {
      if (!(yield* inTurn(ctx, driver, () => apply(ctx, driver, migration)))) continue;
      applied.push(name);
      ctx.program.db.onMigrated?.(ctx, path);
    } catch (thrown) {
      if (thrown instanceof DatabaseError) fail(`${path} was refused, and rolled back: ${thrown.payload}`);
      throw thrown;
    }
  }
  return applied;
}
