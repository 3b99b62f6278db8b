import QuickLRU from "quick-lru";
import type { Context } from "../../context/context.ts";
import type { PostgresQuery, PostgresResult } from "../../context/host-database.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { Value } from "../../values/value.ts";
import { type Beginning, type Connection, type Outcome, type Query, WAIT_LIMIT_MS } from "../driver.ts";
import { metered } from "../metered.ts";
import { type RowReader, refuseRepeatedColumns, rowReader } from "../rows.ts";
import { quotedName } from "../sql/names.ts";
import { isWorthKeeping, type Statement } from "../sql/statement.ts";
import { asFaultOfRead, mayFollowSchemaChange, sqlStateOf, throwTranslated } from "./errors.ts";
import { findParameterTypes, type ParameterTypes } from "./parameter-types.ts";
import type { Borrower, Pool, Pooled } from "./pool.ts";
import { CLEAN_SESSION, checkForPooler, DISCARD_TEMPORARY, sessionUseOf, settingsForTransaction } from "./session.ts";
import { cellReader, ownType, toText } from "./values.ts";

/** What is known of one statement. All connections to a database share it. */
interface Plan {
  /** The parameter types to send, for each combination of Quillo types that the statement has been given. */
  readonly parameters: Map<string, ParameterTypes>;
  columns: PostgresResult["columns"];
  readRow: RowReader<string | null> | null;
}

export type Plans = WeakMap<Statement, Plan>;

const newPlan = (): Plan => ({ parameters: new QuickLRU({ maxSize: MAX_SIGNATURES }), columns: [], readRow: null });

const kept = (sql: string): PostgresQuery => ({ sql, keep: true });

// A refused statement aborts the whole transaction, so one that the program may survive runs inside a savepoint.
const MARK = kept("savepoint _quillo_statement");
const UNMARK = kept("release _quillo_statement");
const BACK_TO_MARK = [{ sql: "rollback to _quillo_statement" }, { sql: "release _quillo_statement" }];

const READ_ONLY = kept("select set_config('transaction_read_only', 'on', true)");
const LAX = kept("select set_config('synchronous_commit', 'off', true)");
const LOCK = kept("select pg_advisory_xact_lock(hashtextextended($1, 0))");
/**
 * Limits the wait for a lock. A waiter holds a snapshot, so it would deadlock with a `create index concurrently` in the
 * lock's holder.
 */
const LIMIT_WAIT = { sql: `set local lock_timeout = ${WAIT_LIMIT_MS}` };
const END_LIMIT = { sql: "set local lock_timeout to default" };
const ITEM_TYPES = `select t.oid, coalesce(nullif(item.typbasetype, 0), item.oid) from pg_type t
  join pg_type item on item.oid = t.typelem where t.typcategory = 'A' and t.oid = any($1)`;

/** The schema has changed under a prepared statement, which the host has now dropped. */
const STALE = /^(0A000|26000|42883|42804)$/;

const NO_PARAMETERS: ParameterTypes = { declared: [], actual: [] };

const ROWS_IN_A_TRIP = 1000;
const MAX_SIGNATURES = 64;

const changesOf = (statement: Statement, { tag }: PostgresResult) =>
  statement.changesRows ? Number(tag.slice(tag.lastIndexOf(" "))) : 0;

export class PostgresConnection implements Connection {
  private depth = 0;
  /** Whether a script may have left a transaction of its own open. */
  private hasRunControl = false;
  private hasChangedSession = false;
  private hasAborted = false;

  constructor(
    private readonly pool: Pool,
    private readonly pooled: Pooled,
    private readonly borrower: Borrower,
    private readonly schema: string | null,
    private readonly plans: Plans,
  ) {}

  private async send(ctx: Context, queries: readonly PostgresQuery[]): Promise<PostgresResult[]> {
    const { client, ownsSession } = this.pooled;
    // A named statement would stay behind in a session that the pooler passes on.
    const sent = ownsSession ? queries : queries.map((query) => ({ ...query, keep: false }));
    try {
      return await metered(ctx, client.send(sent, ctx.meter?.limitMs ?? Number.POSITIVE_INFINITY));
    } catch (thrown) {
      return throwTranslated(thrown);
    }
  }

  private opening(): PostgresQuery[] {
    const { pooled, schema } = this;
    const settings = settingsForTransaction(schema, pooled.ownsSession);
    return pooled.ownsSession && pooled.schema !== schema ? [DISCARD_TEMPORARY, ...settings] : settings;
  }

  /**
   * Sends queries outside a transaction. One round trip is an implicit transaction, so the settings sent before them
   * apply to them.
   */
  private async sendAlone(ctx: Context, queries: readonly PostgresQuery[]): Promise<PostgresResult[]> {
    const opening = this.opening();
    const results = await this.send(ctx, opening.length === 0 ? queries : [...opening, ...queries]);
    if (!this.hasRunControl) this.pooled.schema = this.schema;
    return results.slice(opening.length);
  }

  private async sendGuarded(ctx: Context, queries: readonly PostgresQuery[]): Promise<PostgresResult[]> {
    if (this.depth === 0) return this.sendAlone(ctx, queries);
    try {
      return (await this.send(ctx, [MARK, ...queries, UNMARK])).slice(1, -1);
    } catch (thrown) {
      await this.undo(ctx, BACK_TO_MARK);
      throw thrown;
    }
  }

  private async sendUnguarded(ctx: Context, queries: readonly PostgresQuery[]): Promise<PostgresResult[]> {
    try {
      return await this.send(ctx, queries);
    } catch (thrown) {
      this.hasAborted = true;
      throw thrown;
    }
  }

  /** Sends a statement such as `vacuum` or `call`, which must be alone in its round trip, or may commit half-way. */
  private async sendUtility({ ctx, statement }: Query, queries: readonly PostgresQuery[]): Promise<PostgresResult[]> {
    const { pooled, schema } = this;
    if (pooled.ownsSession) {
      if (schema !== null) {
        const discard = pooled.schema === schema ? [] : [DISCARD_TEMPORARY];
        await this.send(ctx, [...discard, { sql: `set search_path to ${quotedName(schema)}` }]);
        pooled.schema = schema;
      }
      return this.send(ctx, queries);
    }
    if (statement.verb === "set" || sessionUseOf(statement).standsAlone) return this.send(ctx, queries);
    if (schema === null || this.hasRunControl) return this.sendAlone(ctx, queries);
    // A procedure that committed would lose its `search_path`. Inside a transaction it cannot commit.
    await this.begin(ctx, {});
    try {
      const results = await this.send(ctx, queries);
      await this.commit(ctx);
      return results;
    } catch (thrown) {
      await this.rollback(ctx);
      throw thrown;
    }
  }

  private sendQuery(query: Query, queries: readonly PostgresQuery[]): Promise<PostgresResult[]> {
    const { ctx, statement, mode, mayAbort } = query;
    if (this.depth > 0) return mayAbort ? this.sendUnguarded(ctx, queries) : this.sendGuarded(ctx, queries);
    const isPlain = statement.reads || statement.changesRows || statement.verb === "select" || mode === "read";
    return isPlain ? this.sendAlone(ctx, queries) : this.sendUtility(query, queries);
  }

  private admit(statement: Statement): void {
    const { ownsSession } = this.pooled;
    if (!ownsSession) checkForPooler(statement, this.depth > 0, this.schema);
    this.hasRunControl ||= statement.control !== null && this.depth === 0;
    this.hasChangedSession ||= ownsSession ? statement.changesSetting : sessionUseOf(statement).leaves === "setting";
  }

  async run(query: Query): Promise<Outcome> {
    const { ctx, statement, wanted } = query;
    this.admit(statement);
    // A statement such as `savepoint` is sent without our own savepoint around it, since releasing ours would release
    // its one too.
    const [result] = await (statement.control
      ? this.send(ctx, [{ sql: statement.sql }])
      : this.execute(query, [query.values]));
    const changes = changesOf(statement, result);
    if (wanted === "count") return { rows: [], changes, lastId: null };
    const plan = getOrAdd(this.plans, statement, newPlan);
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
      readRow = rowReader(ctx.program, columns, ({ dataTypeID }) => cellReader(dataTypeID, this.pool.itemTypes));
      Object.assign(plan, { columns, readRow });
    }
    return { rows: (wanted === "first" ? result.rows.slice(0, 1) : result.rows).map(readRow), changes, lastId: null };
  }

  async runMany(query: Query, rows: readonly (readonly Value[])[]): Promise<number> {
    this.admit(query.statement);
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
    const plan = getOrAdd(this.plans, statement, newPlan);
    const keep = (statement.reads || statement.changesRows) && isWorthKeeping(statement);
    const queries = mode === "read" ? [READ_ONLY] : [];
    for (const row of rows) {
      const own = row.map(ownType);
      const known = plan.parameters.get(own.join());
      const needsDescribing = own.length > 0 || (statement.changesRows && wanted !== "count");
      const { declared, actual } = known ?? (needsDescribing ? await this.describe(query, own) : NO_PARAMETERS);
      const values = row.map((value, index) => toText(value, actual[index], this.pool.itemTypes, ctx.mask));
      queries.push({
        sql: statement.sql,
        values,
        types: declared,
        keep,
        firstOnly: wanted === "first" && statement.reads,
        dropsRows: wanted === "count",
      });
    }
    try {
      return (await this.sendQuery(query, queries)).slice(-rows.length);
    } catch (thrown) {
      const state = sqlStateOf(thrown);
      if (mayFollowSchemaChange(state)) this.plans.delete(statement);
      if (!(keep && mayRepeat && STALE.test(state)) || this.hasRunControl || this.hasAborted)
        throw statement.reads ? asFaultOfRead(thrown) : thrown;
      return this.execute(query, rows, false);
    }
  }

  private async describe({ ctx, statement, wanted }: Query, own: readonly number[]): Promise<ParameterTypes> {
    const ask = async (types: readonly number[]) => {
      const [described] = await this.sendGuarded(ctx, [{ sql: statement.sql, types, describeOnly: true }]);
      // A write must be refused before it is made.
      if (wanted !== "count") refuseRepeatedColumns(described.columns.map(({ name }) => name));
      return described.types;
    };
    const found = await findParameterTypes(ask, own);
    await this.learnTypes(ctx, found.actual);
    getOrAdd(this.plans, statement, newPlan).parameters.set(own.join(), found);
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

  async begin(ctx: Context, { isolation = "read_committed", lax, lock }: Beginning): Promise<void> {
    const queries =
      this.depth === 0
        ? [kept(`begin isolation level ${isolation.replace("_", " ")}`), ...this.opening(), ...(lax ? [LAX] : [])]
        : [kept("savepoint _quillo")];
    if (lock !== undefined) {
      const locking = { ...LOCK, values: [`quillo ${this.schema ?? ""} ${lock}`] };
      queries.push(...(ctx.meter ? [locking] : [LIMIT_WAIT, locking, END_LIMIT]));
    }
    this.depth++;
    try {
      await this.send(ctx, queries);
    } catch (thrown) {
      await this.rollback(ctx);
      throw thrown;
    }
  }

  async commit(ctx: Context): Promise<void> {
    if (this.depth > 1) await this.send(ctx, [kept("release _quillo")]);
    else {
      const cleaning = this.hasChangedSession && !this.pooled.ownsSession ? CLEAN_SESSION : [];
      await this.send(ctx, [...cleaning, kept("commit")]);
      this.pooled.schema = this.schema;
    }
    this.depth--;
  }

  rollback(ctx: Context): Promise<void> {
    this.hasAborted = false;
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

  isAborted(): boolean {
    return this.hasAborted && !this.pooled.isLost;
  }

  release(): void {
    // After a script's own `begin` or `set`, close the connection, so that no state reaches the next request or tenant.
    // Both are rare.
    this.pooled.isLost ||= this.hasRunControl || (this.hasChangedSession && this.pooled.ownsSession);
    this.pool.giveBack(this.pooled, this.borrower);
  }
}
