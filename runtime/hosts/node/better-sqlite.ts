import { createRequire } from "node:module";
import type BetterSqlite from "better-sqlite3";
import { driverError } from "../../context/host-database.ts";

/**
 * Version 13 ships its binaries, which npm 12 needs because it runs no install scripts, but it crashes Node 20. Version
 * 12 gets its binary from an install script, which every npm that runs on Node 20 allows. Both are optional
 * dependencies, so that the one that does not suit a machine cannot stop the install.
 */
export const BINDING_VERSION = Number.parseInt(process.versions.node, 10) >= 22 ? 13 : 12;

/** Required rather than imported, so that it loads on first use and yet opening a database never waits. */
export function loadBetterSqlite(): typeof BetterSqlite {
  const name = BINDING_VERSION === 13 ? "better-sqlite3-13" : "better-sqlite3";
  try {
    return createRequire(import.meta.url)(name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") throw error;
    const remedy = "install Quillo again with this version of Node, and with its optional dependencies";
    throw driverError(`SQLite's package ${name} is missing: ${remedy}`, "SQLITE_CANTOPEN");
  }
}
