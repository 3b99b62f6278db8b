import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type BetterSqlite from "better-sqlite3";
import type { SqliteCell, SqliteConnection, SqliteHost, SqliteStatement } from "../../context/host-database.ts";
import { withRecursionWatched } from "../../db/sql/recursion.ts";
import type { SqlFunction } from "../common/pinned-sql-functions.ts";
import { loadBetterSqlite } from "./better-sqlite.ts";

/** better-sqlite3 can neither interrupt a statement nor report progress, so recursive queries call this function. */
const WATCHER = "_quillo_progress";
const ROWS_BETWEEN_REPORTS = 4096;

function statementOf(native: BetterSqlite.Statement, asWritten: BetterSqlite.Statement): SqliteStatement {
  if (native.reader) native.raw();
  return {
    columns: () => (asWritten.reader ? asWritten.columns() : []),
    all: (values) => native.all(values) as SqliteCell[][],
    first: (values) => native.get(values) as SqliteCell[] | undefined,
    run: (values) => native.run(values) as { changes: number; lastInsertRowid: bigint },
    // The library frees a statement when it is collected.
    close() {},
  };
}

function open(path: string, onProgress: (rows: number) => void, functions: readonly SqlFunction[]): SqliteConnection {
  const Database = loadBetterSqlite();
  if (!fs.existsSync(dirname(path)))
    throw Object.assign(new Error("unable to open database file"), { code: "SQLITE_CANTOPEN" });
  const database = new Database(path, { timeout: 0 }).defaultSafeIntegers();
  let rows = 0;
  database.function(WATCHER, () => {
    if (++rows % ROWS_BETWEEN_REPORTS === 0) onProgress(0);
    return 0;
  });
  for (const { name, deterministic, call } of functions) {
    database.function(name, { deterministic, varargs: true }, call as (...args: unknown[]) => unknown);
  }
  return {
    prepare(sql) {
      const asWritten = database.prepare(sql);
      const watchedSql = withRecursionWatched(sql, WATCHER);
      if (watchedSql === sql) return statementOf(asWritten, asWritten);
      const watched = database.prepare(watchedSql);
      const all = (values: SqliteCell[]) => {
        const found: SqliteCell[][] = [];
        for (const row of watched.iterate(values)) {
          if (found.push(row as SqliteCell[]) % ROWS_BETWEEN_REPORTS === 0) onProgress(found.length);
        }
        return found;
      };
      return { ...statementOf(watched, asWritten), all };
    },
    inTransaction: () => database.inTransaction,
    close: () => void database.close(),
  };
}

/** Follows links as far as the path exists. */
function realPath(path: string): string {
  if (fs.existsSync(path)) return fs.realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

function create(path: string): boolean {
  try {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.closeSync(fs.openSync(path, "wx"));
    return true;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === "EEXIST" && syscall === "open") return false;
    throw Object.assign(new Error(`the database file cannot be made (${code})`), { code: "SQLITE_CANTOPEN" });
  }
}

/** `functions` replace those of SQLite's that have their names. */
export function createSqliteHost(folder: string, functions: readonly SqlFunction[] = []): SqliteHost {
  const at = (path: string) => resolve(folder, path);
  return {
    open: (path, onProgress) => open(path === null ? ":memory:" : at(path), onProgress, functions),
    identify: (path) => realPath(at(path)),
    exists: (path) => fs.existsSync(at(path)),
    create: (path) => create(at(path)),
    remove(path) {
      for (const suffix of ["-wal", "-shm", "-journal", ""]) fs.rmSync(at(path) + suffix, { force: true });
    },
  };
}
