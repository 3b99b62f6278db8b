import type { Context } from "../context/context.ts";
import type { Host } from "../context/host.ts";
import type { Program } from "../context/program.ts";
import type { Eventually } from "../values/value.ts";
import type { Dialect } from "./dialect.ts";
import type { Driver } from "./driver.ts";

/** The system database has a pool of its own, so that it is within reach while the program's transactions fill theirs. */
export type Purpose = "program" | "system";

/** Where a database is: what the text given to `db.open` says. With `{tenant}` in it, it is a template for many. */
export interface Target {
  readonly dialect: Dialect;
  /** The database's file, if it is one. Other processes on this machine can open it too. */
  readonly file: string | null;
  /** Whether it is on a server, which other machines can reach and which can hold the system's tables as well. */
  readonly isOnServer: boolean;
  /** Whether its driver has connections of its own, which it can close and open again. */
  readonly canRest: boolean;
  /** The same text for every spelling of one database. Null if each opening makes a new one, as in memory. */
  identify(host: Host, purpose: Purpose): string | null;
  /** Makes no connection. */
  newDriver(program: Program, purpose: Purpose): Driver;
  /** The whole message for a database that would not open. It never shows a password. */
  cannotOpen(host: Host, reason: string): string;
  /** For a target made from `template` (null: by a function), whether it can be a tenant's and no other's. */
  suitsTenant(template: Target | null): boolean;
  /** For a template: the names that have a database, in any order. Null if they cannot be listed. */
  tenantNames(ctx: Context): Eventually<string[] | null>;
}

export interface Engine {
  readonly dialect: Dialect;
  /** Matches the scheme of its URLs. It is given "" for a text that is no URL. */
  readonly scheme: RegExp;
  parseTarget(text: string): Target;
}
