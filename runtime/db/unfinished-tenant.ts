// A database that `new_tenant` is setting up holds a marker table, and dropping that is what makes the tenant real.
// The marker is in the database itself so that no accident to the system database, such as restoring an old backup,
// can have a finished tenant taken for a half-made one and removed.

import type { Context } from "../context/context.ts";
import { type Steps, wait } from "../context/waiting.ts";
import { type Driver, ownQuery } from "./driver.ts";

const MARKER = "_quillo_tenants_unfinished";

const run = (ctx: Context, driver: Driver, sql: string) => wait(driver.run(ownQuery(ctx, driver.dialect, sql)));

export function* markUnfinished(ctx: Context, driver: Driver): Steps<void> {
  yield* run(ctx, driver, `create table ${MARKER} (unused integer)`);
}

export function* markFinished(ctx: Context, driver: Driver): Steps<void> {
  yield* run(ctx, driver, `drop table ${MARKER}`);
}

/** For a name whose claim has lapsed. A database with no table at all was left before it got its marker. */
export function* isUnfinished(ctx: Context, driver: Driver): Steps<boolean> {
  if (!(yield* wait(driver.exists(ctx)))) return false;
  const tables = (yield* run(ctx, driver, driver.dialect.tableNamesSql)).rows as { name: string }[];
  return tables.length === 0 || tables.some(({ name }) => name === MARKER);
}
