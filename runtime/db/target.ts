import { DatabaseError } from "./errors.ts";

export interface PostgresTarget {
  readonly kind: "postgres";
  /** Without `schema` and `pool_size`. It may hold a password, so it is never shown. */
  readonly url: string;
  readonly schema: string | null;
  readonly poolSize: number;
}

export type Target = { readonly kind: "memory" } | { readonly kind: "file"; readonly path: string } | PostgresTarget;

export const TENANT_HOLE = "{tenant}";

const DEFAULT_POOL_SIZE = 8;
const MAX_POOL_SIZE = 1000;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new DatabaseError("the database URL has a `%` that starts no escape: write it as %25");
  }
}

function postgresTarget(text: string): PostgresTarget {
  const [address, query = ""] = text.split(/\?(.*)/s);
  const others: string[] = [];
  let schema: string | null = null;
  let poolSize = DEFAULT_POOL_SIZE;
  for (const parameter of query.split("&").filter(Boolean)) {
    const [name, value = ""] = parameter.split(/=(.*)/s);
    if (name === "schema") schema = decoded(value);
    else if (name === "pool_size") poolSize = /^\d+$/.test(value) ? Number(value) : 0;
    else others.push(parameter);
  }
  if (poolSize < 1 || poolSize > MAX_POOL_SIZE) throw new DatabaseError(`pool_size must be from 1 to ${MAX_POOL_SIZE}`);
  if (schema === "") throw new DatabaseError("`schema=` in the database URL needs a name");
  return { kind: "postgres", url: others.length > 0 ? `${address}?${others.join("&")}` : address, schema, poolSize };
}

export function parseTarget(text: string): Target {
  if (text === ":memory:") return { kind: "memory" };
  if (text.trim() === "")
    throw new DatabaseError("the database's name is empty: give a file name or a postgres:// URL");
  // A URL that was pasted with its quotes must not become the name of a file, password and all.
  const [, before, scheme] = /^(.*?)([a-z][a-z\d+.:-]*):\/\//is.exec(text) ?? [];
  if (scheme === undefined) return { kind: "file", path: text };
  if (before.trim() !== "") throw new DatabaseError(`the database URL has something in front of ${scheme}://`);
  if (/^postgres(ql)?$/i.test(scheme)) return postgresTarget(text.trim());
  if (/^(mysql|mariadb)$/i.test(scheme)) {
    throw new DatabaseError("MySQL and MariaDB are not supported: use a SQLite file or a postgres:// URL");
  }
  throw new DatabaseError(
    `${scheme}:// is no kind of database that Quillo knows: give a file name or a postgres:// URL`,
  );
}
