import type { Context } from "../context/context.ts";
import { andThen } from "../context/waiting.ts";
import type { Eventually, Value } from "../values/value.ts";
import { type Driver, ownQuery } from "./driver.ts";
import { DatabaseError, orErrorValue } from "./errors.ts";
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
    const query = ownQuery(ctx, driver.dialect, sql, fillPlaceholders(statements[0], values));
    return andThen((transactionOn(ctx, driver) ?? driver).run(query), ({ rows }) => rows);
  };
  return orErrorValue(() => {
    if (/_quillo_(?:migrations|answers)\b/i.test(sql)) return andThen(currentDatabase(ctx), runOn);
    const named = tables.find(({ table }) => new RegExp(`\\b${table.name}\\b`, "i").test(sql));
    return runOn(named?.driver() ?? (PROGRAM_TABLES.test(sql) ? databases.single() : databases.system().driver));
  });
}
