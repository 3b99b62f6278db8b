import type { Context } from "../context/context.ts";
import { andThen, recovering } from "../context/waiting.ts";
import { ErrorValue, type Eventually, type Value, type ValueMap } from "../values/value.ts";
import { type Driver, ownRows } from "./driver.ts";
import { DatabaseError } from "./errors.ts";
import { currentDatabase } from "./program-database.ts";
import { fillPlaceholders } from "./sql/placeholders.ts";
import { scanSql } from "./sql/statement.ts";
import { transactionOn } from "./transaction.ts";

const PROGRAM_TABLES = /_quillo_(?:mcp_tokens|queue)\b/i;

/** For tests: one statement that may touch Quillo's own tables. Gives its rows, or an error value. */
export function systemSql(ctx: Context, sql: string, values: readonly Value[] = []): Eventually<Value> {
  const databases = ctx.program.db.databases;
  const tables = [...ctx.program.db.ownTables.opened.values()];
  const runOn = (driver: Driver) => {
    const statements = scanSql(sql, driver.dialect);
    if (statements.length !== 1) throw new DatabaseError("give exactly one statement");
    for (const access of tables) access.invalidate();
    return ownRows<ValueMap>(ctx, driver, sql, fillPlaceholders(statements[0], values), transactionOn(ctx, driver));
  };
  const run = () => {
    if (/_quillo_(?:migrations|answers)\b/i.test(sql)) return andThen(currentDatabase(ctx), runOn);
    const named = tables.find(({ table }) => new RegExp(`\\b${table.name}\\b`, "i").test(sql));
    return runOn(named?.driver() ?? (PROGRAM_TABLES.test(sql) ? databases.single() : databases.system().driver));
  };
  return recovering(run, (thrown) => {
    if (thrown instanceof ErrorValue) return thrown;
    throw thrown;
  });
}
