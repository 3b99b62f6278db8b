import type { Context } from "../../context/context.ts";
import type { Host } from "../../context/host.ts";
import type { Program } from "../../context/program.ts";
import { utf8Length } from "../../values/text.ts";
import { DatabaseError } from "../errors.ts";
import { MAX_NAME_BYTES } from "../sql/names.ts";
import type { Engine, Purpose, Target } from "../target.ts";
import { namesFitting, TENANT_HOLE } from "../tenant-name.ts";
import { postgresDialect } from "./dialect.ts";
import { PostgresDriver } from "./driver.ts";
import { Pool } from "./pool.ts";

const DEFAULT_POOL_SIZE = 8;
const MAX_POOL_SIZE = 1000;

const SERVER_SCHEMAS = /^(public$|information_schema$|pg_)/;
const SERVER_DATABASES = /^(postgres|template[01])$/;

class PostgresTarget implements Target {
  readonly dialect = postgresDialect;
  readonly file = null;
  readonly isOnServer = true;

  constructor(
    /** Without `schema` and `pool_size`. It may hold a password, so it is never shown. */
    private readonly url: string,
    private readonly schema: string | null,
    private readonly poolSize: number,
  ) {}

  get canRest(): boolean {
    return this.schema === null;
  }

  identify(_: Host, purpose: Purpose): string {
    return `${purpose} ${this.url} ${this.schema ?? ""}`;
  }

  newDriver(program: Program, purpose: Purpose): PostgresDriver {
    const newPool = () => new Pool(program.host, this.url, this.poolSize);
    // The schemas of one database share a pool.
    const pool = this.schema === null ? newPool() : program.db.registry.sharedPool(`${purpose} ${this.url}`, newPool);
    return new PostgresDriver(program, pool, this.schema);
  }

  cannotOpen(_: Host, reason: string): string {
    return `cannot open the database: ${reason}`;
  }

  /**
   * A tenant's name must not select one of the server's own schemas or databases, nor be so long that truncation makes
   * it another tenant's.
   */
  suitsTenant(template: Target | null): boolean {
    const database = /\/\/[^/]*\/([^?]*)/.exec(this.url)?.[1] ?? "";
    if ([database, this.schema ?? ""].some((name) => utf8Length(name) > MAX_NAME_BYTES)) return false;
    if (!(template instanceof PostgresTarget)) return true;
    return template.schema?.includes(TENANT_HOLE)
      ? !SERVER_SCHEMAS.test(this.schema ?? "")
      : !SERVER_DATABASES.test(database);
  }

  async tenantNames(ctx: Context): Promise<string[] | null> {
    if (this.url.includes(TENANT_HOLE) || this.schema === null) return null;
    const catalog = new PostgresTarget(this.url, "pg_catalog", this.poolSize).newDriver(ctx.program, "program");
    return namesFitting(this.schema, await catalog.schemaNames(ctx));
  }
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new DatabaseError("the database URL has a `%` that starts no escape: write it as %25");
  }
}

/** Takes out Quillo's own two parameters. The host reads the rest of the URL. */
function parseTarget(text: string): Target {
  const [address, query = ""] = text.trim().split(/\?(.*)/s);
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
  return new PostgresTarget(others.length > 0 ? `${address}?${others.join("&")}` : address, schema, poolSize);
}

export const postgres: Engine = { dialect: postgresDialect, scheme: /^postgres(ql)?$/i, parseTarget };
