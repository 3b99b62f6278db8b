import { DatabaseError } from "./errors.ts";
import { postgres } from "./postgres/engine.ts";
import { sqlite } from "./sqlite/engine.ts";
import type { Engine, Target } from "./target.ts";

/** The rest of `db/` reaches the engines only through this list. */
export const ENGINES: readonly Engine[] = [sqlite, postgres];

const ADVICE = "give a file name or a postgres:// URL";

export function parseTarget(text: string): Target {
  if (text.trim() === "") throw new DatabaseError(`the database's name is empty: ${ADVICE}`);
  // A URL that was pasted with its quotes must not become the name of a file, password and all.
  const [, before = "", scheme = ""] = /^(.*?)([a-z][a-z\d+.:-]*):\/\//is.exec(text) ?? [];
  if (before.trim() !== "") throw new DatabaseError(`the database URL has something in front of ${scheme}://`);
  const engine = ENGINES.find((each) => each.scheme.test(scheme));
  if (engine) return engine.parseTarget(text);
  if (/^(mysql|mariadb)$/i.test(scheme)) {
    throw new DatabaseError("MySQL and MariaDB are not supported: use a SQLite file or a postgres:// URL");
  }
  throw new DatabaseError(`${scheme}:// is no kind of database that Quillo knows: ${ADVICE}`);
}
