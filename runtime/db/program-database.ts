import type { Context } from "../context/context.ts";
import { getOrAdd } from "../context/maps.ts";
import type { Program } from "../context/program.ts";
import type { Eventually } from "../values/value.ts";
import type { Driver } from "./driver.ts";
import { TenantDatabases } from "./tenant-databases.ts";
import type { TenantTargets } from "./tenant-targets.ts";

const opened = new WeakMap<TenantTargets, TenantDatabases>();

/** Null unless each tenant has a database. */
export function tenantDatabasesOf(program: Program): TenantDatabases | null {
  const targets = program.db.databases.tenantTargets;
  if (targets === null) return null;
  return getOrAdd(opened, targets, () => new TenantDatabases(program, targets));
}

/** The database that `db.*` means here. */
export const currentDatabase = (ctx: Context): Eventually<Driver> =>
  tenantDatabasesOf(ctx.program)?.current(ctx) ?? ctx.program.db.databases.opened(ctx);
