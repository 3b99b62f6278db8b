import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { andThen, type Steps } from "../../context/waiting.ts";
import type { Eventually } from "../../values/value.ts";
import {
  type Broadcast,
  type BroadcastListener,
  type Connection,
  type Driver,
  type MigrationRun,
  type Outcome,
  ownRows,
  type Query,
} from "../driver.ts";
import { metered } from "../metered.ts";
import { quotedName } from "../sql/names.ts";
import type { Transaction } from "../transaction.ts";
import { openBroadcast } from "./broadcast.ts";
import { type Plans, PostgresConnection } from "./connection.ts";
import { postgresDialect } from "./dialect.ts";
import { sqlStateOf } from "./errors.ts";
import { wrapMigration } from "./migration.ts";
import type { Pool } from "./pool.ts";

const NO_SUCH_DATABASE = "3D000";
/** SQLSTATEs for a schema that exists already. The second is what the loser of a race to create it gets. */
const SCHEMA_EXISTS = ["42P06", "23505"];

/** A PostgreSQL database, or one schema of it. */
export class PostgresDriver implements Driver {
  readonly dialect = postgresDialect;
  private readonly plans: Plans = new WeakMap();

  constructor(
    private readonly program: Program,
    private readonly pool: Pool,
    private readonly schema: string | null,
  ) {}

  async run(query: Query): Promise<Outcome> {
    const connection = await metered(query.ctx, this.reserve(query.ctx));
    try {
      return await connection.run(query);
    } finally {
      connection.release();
    }
  }

  reserve(ctx?: Context): Eventually<Connection> {
    const { pool, schema, plans } = this;
    const borrower = { tenant: ctx?.tenant ?? null, holding: ctx ? this.connectionsHeld(ctx) : 0 };
    return andThen(pool.take(borrower), (pooled) => new PostgresConnection(pool, pooled, borrower, schema, plans));
  }

  /**
   * How many connections the caller holds. Setting up a tenant counts as one, since open transactions may be waiting
   * for it.
   */
  private connectionsHeld(ctx: Context): number {
    let held = ctx.tenantSetup ? 1 : 0;
    for (let open = ctx.transaction as Transaction | null; open; open = open.parent) {
      const { driver, outer, outcome } = open;
      if (outer === null && outcome === "open" && driver instanceof PostgresDriver && driver.pool === this.pool) held++;
    }
    return held;
  }

  async exists(ctx: Context): Promise<boolean> {
    try {
      const rows = await ownRows(ctx, this, "select 1 from pg_namespace where nspname = ?", [this.schema]);
      return rows.length > 0 || this.schema === null;
    } catch (thrown) {
      if (this.schema === null && sqlStateOf(thrown) === NO_SUCH_DATABASE) return false;
      throw thrown;
    }
  }

  mayExist(): boolean {
    return true;
  }

  async schemaNames(ctx: Context): Promise<string[]> {
    const rows = await ownRows<{ nspname: string }>(ctx, this, "select nspname from pg_namespace");
    return rows.map((row) => row.nspname);
  }

  prepareForWrites(ctx: Context): Promise<boolean> {
    return this.create(ctx);
  }

  wrapMigration(migration: MigrationRun): Steps<boolean> {
    return wrapMigration(this, migration);
  }

  /** A pooler passes a session on after each transaction, so nothing can `listen` through one. */
  async openBroadcast(listener: BroadcastListener): Promise<Broadcast | null> {
    if (!(await this.pool.ownsSessions())) return null;
    return openBroadcast(this.program, { url: this.pool.url, schema: this.schema, runner: this }, listener);
  }

  async create(ctx: Context): Promise<boolean> {
    // Check first: a user who may not create schemas would be refused even if this one exists.
    if (this.schema === null || (await this.exists(ctx))) return false;
    try {
      await ownRows(ctx, this, `create schema ${quotedName(this.schema)}`);
      return true;
    } catch (thrown) {
      if (SCHEMA_EXISTS.includes(sqlStateOf(thrown))) return false;
      throw thrown;
    }
  }

  async remove(ctx: Context): Promise<void> {
    if (this.schema !== null) await ownRows(ctx, this, `drop schema ${quotedName(this.schema)} cascade`);
  }

  foreignWrites(): null {
    return null;
  }

  /** 0 for a schema, since its pool is shared with the other schemas. */
  get idleConnections(): number {
    return this.schema === null ? this.pool.idleCount : 0;
  }

  rest(): Promise<void> {
    return this.pool.rest();
  }
}
