import type BetterSqlite from "better-sqlite3";
import { loadBetterSqlite } from "../../runtime/hosts/node/better-sqlite.ts";

/** A test's own connection, through the binding that suits this Node. */
export const openSqlite = (path: string, options?: BetterSqlite.Options) => new (loadBetterSqlite())(path, options);
