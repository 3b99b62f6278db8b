import type { SqliteCell, SqliteConnection } from "../../context/host-database.ts";
import type { SqlServices } from "./protocol.ts";

/** A connection to SQLite, which runs outside QuickJS and is reached through `services`. */
export function openSqlite(
  services: SqlServices,
  path: string | null,
  clock: { readonly now: number },
): SqliteConnection {
  const connection = services.sqlOpen(path);
  return {
    inTransaction: () => services.sqlInTransaction(connection),
    close: () => services.sqlClose(connection),
    prepare(sql) {
      const send = (values: SqliteCell[] | null, firstOnly = false) =>
        services.sqlRun({ connection, sql, values, firstOnly, now: clock.now });
      let last = send(null);
      const run = (values: SqliteCell[], firstOnly = false) => {
        last = send(values, firstOnly);
        return last;
      };
      return {
        columns: () => last.columns,
        all: (values) => run(values).rows,
        first: (values) => run(values, true).rows[0],
        run: (values) => run(values),
      };
    },
  };
}
