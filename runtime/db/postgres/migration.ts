import type { Context } from "../../context/context.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import { type Driver, type MigrationRun, ownQuery, type Runner } from "../driver.ts";
import { DatabaseError } from "../errors.ts";
import type { Statement } from "../sql/statement.ts";
import { keywordAt, keywordsOf, tokenize } from "../sql/tokens.ts";
import { transactionOn } from "../transaction.ts";
import { postgresDialect } from "./dialect.ts";
import { sessionUseOf } from "./session.ts";

const INVALID_INDEX =
  "select indexrelid::regclass::text as name from pg_index where not indisvalid and indexrelid = to_regclass(?)";

/** The name, as it is written, in `create index concurrently NAME on ...`. */
function createdIndex({ verb, sql }: Statement): string | null {
  const tokens = tokenize(sql, postgresDialect);
  const on = keywordsOf(tokens).indexOf("on");
  if (verb !== "create" || on < 1 || keywordAt(tokens, on - 1) === "concurrently") return null;
  return sql.slice(tokens[on - 1].start, tokens[on - 1].end);
}

/** A concurrent build that fails or is killed leaves an unusable index, which `if not exists` would take for done. */
function* dropInvalidIndexes(ctx: Context, runner: Runner, statements: readonly Statement[]): Steps<void> {
  for (const written of statements.flatMap((statement) => createdIndex(statement) ?? [])) {
    const { rows } = yield* wait(runner.run(ownQuery(ctx, postgresDialect, INVALID_INDEX, [written])));
    for (const { name } of rows as { name: string }[])
      yield* wait(runner.run(ownQuery(ctx, postgresDialect, `drop index concurrently ${name}`)));
  }
}

/** A file of statements such as `create index concurrently` runs beside the transaction that locks and records it. */
export function* wrapMigration(driver: Driver, migration: MigrationRun): Steps<boolean> {
  const { ctx, statements } = migration;
  const standsAlone = (statement: Statement) => sessionUseOf(statement).standsAlone;
  if (!statements.some(standsAlone)) return yield* migration.inTransaction();
  const reason = "`concurrently` and `vacuum` cannot run in a transaction";
  if (transactionOn(ctx, driver)) throw new DatabaseError(`${reason}, and this is inside \`db.transaction\``);
  if (!statements.every((statement) => standsAlone(statement) || statement.verb === "set"))
    throw new DatabaseError(`${reason}: give such statements a file of their own, so that the rest is all or nothing`);

  function* runOutside(inner: Context, runStatements: (runner: Runner) => Steps<void>): Steps<void> {
    const connection = yield* wait(driver.reserve(inner));
    try {
      yield* dropInvalidIndexes(ctx, connection, statements);
      yield* runStatements(connection);
    } catch (thrown) {
      if (!connection.hasLostTransaction()) yield* dropInvalidIndexes(ctx, connection, statements);
      throw thrown;
    } finally {
      connection.release();
    }
  }
  return yield* migration.inTransaction({ runOutside });
}
