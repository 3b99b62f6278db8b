import type { Context } from "../../context/context.ts";
import type { PostgresQuery, PostgresResult } from "../../context/host-database.ts";
import type { Value } from "../../values/value.ts";
import type { Beginning, Connection, Outcome, Query } from "../driver.ts";
import { metered } from "../metered.ts";
import { type RowReader, rowReader } from "../rows.ts";
import { quotedName } from "../sql/names.ts";
import { isWorthKeeping, type Statement } from "../sql/statement.ts";
import { sqlStateOf, throwTranslated } from "./errors.ts";
import { findParameterTypes, type ParameterTypes } from "./parameter-types.ts";
import type { Pool, Pooled } from "./pool.ts";
import { cellReader, ownType, toText } from "./values.ts";

/** What has been learnt of a statement, for all the connections to one database. */
interface Plan {
  /** By the values' own types. */
  readonly parameters: Map<string, ParameterTypes>;
  columns: PostgresResult["columns"];
  readRow: RowReader<string | null> | null;
}

export type Plans = WeakMap<Statement, Plan>;

const kept = (sql: string): PostgresQuery => ({ sql, keep: true });

// A refused statement would spoil the whole transaction, so each runs inside a savepoint.
const MARK = kept("savepoint _quillo_statement");
const UNMARK = kept("release _quillo_statement");
const BACK_TO_MARK = [{ sql: "rollback to _quillo_statement" }, { sql: "release _quillo_statement" }];

const READ_ONLY = kept("select set_config('transaction_read_only', 'on', true)");
const LAX = kept("select set_config('synchronous_commit', 'off', true)");
const LOCK = kept("select pg_advisory_xact_lock(hashtextextended($1, 0))");
/** One tenant's temporary table would hide the next tenant's table of that name. */
const DISCARD_TEMPORARY = { sql: "discard temp" };
const ITEM_TYPES = `select t.oid, coalesce(nullif(item.typbasetype, 0), item.oid) from pg_type t
  join pg_type item on item.oid = t.typelem where t.typcategory = 'A' and t.oid = any($1)`;

/** The schema has changed under a prepared statement, which the host has now dropped. */
const STALE = /^(0A000|26000|42883|42804)$/;

const ROWS_IN_A_TRIP = 1000;
const MAX_SIGNATURES = 64;

const changesOf = (statement: Statement, { tag }: PostgresResult) =>
  statement.changesRows ? Number(tag.slice(tag.lastIndexOf(" "))) : 0;

export class PostgresConnection implements Connection {
  private depth = 0;
  /** Whether a script may have left a transaction of its own open. */
  private hasRunControl = false;
  private hasChangedSetting = false;

  constructor(
    private readonly pool: Pool,
    private readonly pooled: Pooled,
    private readonly schema: string | null,
    private readonly plans: Plans,
  ) {}

  private async send(ctx: Context, queries: readonly PostgresQuery[]): Promise<PostgresResult[]> {
    const { pooled, schema } = this;
    const timeoutMs = ctx.meter?.limitMs ?? Number.POSITIVE_INFINITY;
    try {
      if (pooled.schema !== schema) {
        // On its own, since a refusal later in the same trip would undo it.
        const path = schema === null ? "default" : quotedName(schema);
        await metered(ctx, pooled.client.send([DISCARD_TEMPORARY, { sql: `set search_path to ${path}` }], timeoutMs));
        pooled.schema = schema;
      }
      return await metered(ctx, pooled.client.send(queries, timeoutMs));
    } catch (thrown) {
      return throwTranslated(thrown);
    }
  }

  private async sendGuarded(ctx: Context, queries: readonly PostgresQuery[]): Promise<PostgresResult[]> {
    if (this.depth === 0) return this.send(ctx, queries);
    try {
      return (await this.send(ctx, [MARK, ...queries, UNMARK])).slice(1, -1);
    } catch (thrown) {
      await this.undo(ctx, BACK_TO_MARK);
      throw thrown;
    }
  }

  async run(query: Query): Promise<Outcome> {
    const { ctx, statement, wanted } = query;
    this.hasRunControl ||= statement.control !== null && this.depth === 0;
    this.hasChangedSetting ||= statement.changesSetting;
    // Leaving the guard's savepoint would also end one that the statement makes.
    const [result] = await (statement.control
      ? this.send(ctx, [{ sql: statement.sql }])
      : this.execute(query, [query.values]));
    const changes = changesOf(statement, result);
    if (wanted === "count" || result.rows.length === 0) return { rows: [], changes, lastId: null };
    const plan = this.planOf(statement);
    const { columns } = result;
    const isKnown =
      plan.columns.length === columns.length &&
      plan.columns.every(
        (old, index) => old.name === columns[index].name && old.dataTypeID === columns[index].dataTypeID,
      );
    let readRow = isKnown ? plan.readRow : null;
    if (readRow === null) {
      const types = columns.map((column) => column.dataTypeID);
      await this.learnTypes(ctx, types);
      const readers = types.map((type) => cellReader(type, this.pool.itemTypes));
      readRow = rowReader(
        ctx.program,
        statement.sql,
        columns.map((column) => column.name),
        readers,
      );
      Object.assign(plan, { columns, readRow });
    }
    return { rows: (wanted === "first" ? result.rows.slice(0, 1) : result.rows).map(readRow), changes, lastId: null };
  }

  async runMany(query: Query, rows: readonly (readonly Value[])[]): Promise<number> {
    let changes = 0;
    for (let start = 0; start < rows.length; start += ROWS_IN_A_TRIP) {
      const results = await this.execute(query, rows.slice(start, start + ROWS_IN_A_TRIP));
      for (const result of results) changes += changesOf(query.statement, result);
    }
    return changes;
  }

  private async execute(
    query: Query,
    rows: readonly (readonly Value[])[],
    mayRepeat = true,
  ): Promise<PostgresResult[]> {
    const { ctx, statement, mode, wanted } = query;
    const plan = this.planOf(statement);
    const keep = (statement.reads || statement.changesRows) && isWorthKeeping(statement);
    const queries = mode === "read" ? [READ_ONLY] : [];
    for (const row of rows) {
      const own = row.map(ownType);
      const { declared, actual } = plan.parameters.get(own.join()) ?? (await this.describe(ctx, statement, own));
      const values = row.map((value, index) => toText(value, actual[index], this.pool.itemTypes, ctx.mask));
      queries.push({
        sql: statement.sql,
        values,
        types: declared,
        keep,
        firstOnly: wanted === "first" && statement.reads,
      });
    }
    try {
      return (await this.sendGuarded(ctx, queries)).slice(-rows.length);
    } catch (thrown) {
      const state = sqlStateOf(thrown);
      if (/^(0A|22|26|42)/.test(state)) this.plans.delete(statement);
      if (keep && mayRepeat && STALE.test(state) && !this.hasRunControl) return this.execute(query, rows, false);
      throw thrown;
    }
  }

  private planOf(statement: Statement): Plan {
    let plan = this.plans.get(statement);
    if (plan === undefined) {
      plan = { parameters: new Map([["", { declared: [], actual: [] }]]), columns: [], readRow: null };
      this.plans.set(statement, plan);
    }
    return plan;
  }

  private async describe(ctx: Context, statement: Statement, own: readonly number[]): Promise<ParameterTypes> {
    const ask = async (types: readonly number[]) =>
      (await this.sendGuarded(ctx, [{ sql: statement.sql, types, describeOnly: true }]))[0].types;
    const found = await findParameterTypes(ask, own);
    await this.learnTypes(ctx, found.actual);
    const { parameters } = this.planOf(statement);
    if (parameters.size >= MAX_SIGNATURES) parameters.clear();
    parameters.set(own.join(), found);
    return found;
  }

  /** Finds out which of the types are arrays. Those of enums and domains have no fixed numbers. */
  private async learnTypes(ctx: Context, types: readonly number[]): Promise<void> {
    const { itemTypes } = this.pool;
    const unknown = types.filter((type) => !itemTypes.has(type));
    if (unknown.length === 0) return;
    const [{ rows }] = await this.sendGuarded(ctx, [{ sql: ITEM_TYPES, values: [`{${unknown}}`] }]);
    for (const type of unknown) itemTypes.set(type, 0);
    for (const [type, itemType] of rows) itemTypes.set(Number(type), Number(itemType));
  }

  async begin(ctx: Context, { isolation, lax, lock }: Beginning): Promise<void> {
    const level = isolation ? ` isolation level ${isolation.replace("_", " ")}` : "";
    const queries = [kept(this.depth === 0 ? `begin${level}` : "savepoint _quillo")];
    if (lax && this.depth === 0) queries.push(LAX);
    if (lock !== undefined) queries.push({ ...LOCK, values: [`quillo ${this.schema ?? ""} ${lock}`] });
    this.depth++;
    try {
      await this.send(ctx, queries);
    } catch (thrown) {
      await this.rollback(ctx);
      throw thrown;
    }
  }

  async commit(ctx: Context): Promise<void> {
    await this.send(ctx, [kept(this.depth === 1 ? "commit" : "release _quillo")]);
    this.depth--;
  }

  rollback(ctx: Context): Promise<void> {
    const commands = --this.depth === 0 ? ["rollback"] : ["rollback to _quillo", "release _quillo"];
    return this.undo(
      ctx,
      commands.map((sql) => ({ sql })),
    );
  }

  private async undo(ctx: Context, queries: readonly PostgresQuery[]): Promise<void> {
    try {
      await this.send(ctx, queries);
    } catch {
      // The server rolls back when the connection ends.
      this.pooled.isLost = true;
      await this.pooled.client.close();
    }
  }

  hasLostTransaction(): boolean {
    return this.pooled.isLost;
  }

  release(): void {
    // Both are rare, and closing is the surest way to hand none of their state to the next request or tenant.
    this.pooled.isLost ||= this.hasRunControl || this.hasChangedSetting;
    this.pool.giveBack(this.pooled);
  }
}
