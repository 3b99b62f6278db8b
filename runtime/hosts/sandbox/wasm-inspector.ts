import type { InspectSql } from "../../context/sql-inspection.ts";
import { sqliteInspector } from "../../db/sqlite/inspect.ts";
import { openSqlite } from "./lent-sqlite.ts";

/** Only a `create table ... as` with an endless query takes this long. */
const LIMIT_MS = 2000;

/** For a checker that runs in a browser. It downloads SQLite, so call it only for a program that has SQL. */
export async function loadSqlInspector(): Promise<InspectSql> {
  let deadline = 0;
  const { services } = await (await import("./wasm-sqlite.ts")).WasmSqlite.load(() => Date.now() > deadline);
  return sqliteInspector(() => {
    deadline = Date.now() + LIMIT_MS;
    return openSqlite(services, null, { now: Date.now() });
  });
}
