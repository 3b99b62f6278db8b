// While `new_tenant` sets up a database, that database holds a marker table. Dropping the marker completes the tenant.
// It is not kept in the system database, where restoring an old backup could make a finished tenant look half-made and
// get it removed.

import type { Context } from "../context/context.ts";
import { type Steps, wait } from "../context/waiting.ts";
import { type Driver, ownRows } from "./driver.ts";

const MARKER = "_quillo_tenants_unfinished";

export const markUnfinished = (ctx: Context, driver: Driver): Steps<unknown> =>
  wait(ownRows(ctx, driver, `create table ${MARKER} (unused integer)`));

export const markFinished = (ctx: Context, driver: Driver): Steps<unknown> =>
  wait(ownRows(ctx, driver, `drop table ${MARKER}`));

/** For a name whose claim has lapsed. A database with no table at all was left before it got its marker. */
export function* isUnfinished(ctx: Context, driver: Driver): Steps<boolean> {
  if (!(yield* wait(driver.exists(ctx)))) return false;
  const tables = yield* wait(ownRows<{ name: string }>(ctx, driver, driver.dialect.tableNamesSql));
  return tables.length === 0 || tables.some(({ name }) => name === MARKER);
}
