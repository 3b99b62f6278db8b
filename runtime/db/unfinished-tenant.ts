// While `new_tenant` sets up a database, that database holds a marker table. Dropping the marker completes the tenant.
// It is not kept in the system database, where restoring an old backup could make a finished tenant look half-made and
// get it removed.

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
