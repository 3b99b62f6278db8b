import { driverError, type SqliteHost } from "../context/host-database.ts";
import { type MemoryFolder, parentOf, plainPath, SQLITE_HEADER } from "./memory-folder.ts";

/**
 * Makes SQLite files appear in an in-memory folder. The folder holds only a marker for each, and `store` has the data.
 */
export function sqliteInFolder(folder: MemoryFolder, store: Pick<SqliteHost, "open" | "remove">): SqliteHost {
  const { resolvePath, fileInfo } = folder.files;
  const exists = (path: string) => folder.content(path) !== null;
  const canHold = (path: string) =>
    resolvePath(path) === null || (fileInfo(parentOf(path))?.kind === "folder" && fileInfo(path)?.kind !== "folder");
  return {
    identify: plainPath,
    exists,
    open(path) {
      if (path === null) return store.open(null);
      if (!canHold(plainPath(path))) throw driverError("unable to open database file", "SQLITE_CANTOPEN");
      if (!exists(path)) folder.write(path, SQLITE_HEADER);
      if (folder.content(path) !== SQLITE_HEADER) throw driverError("file is not a database", "SQLITE_NOTADB");
      return store.open(plainPath(path));
    },
    create(path) {
      if (exists(path)) return false;
      folder.write(path, SQLITE_HEADER);
      return true;
    },
    remove(path) {
      folder.delete(path);
      store.remove(plainPath(path));
    },
  };
}
