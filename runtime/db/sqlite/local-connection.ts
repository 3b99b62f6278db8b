import type { Context } from "../../context/context.ts";
import type { SqliteHelpers } from "../../context/host-database.ts";
import type { Program } from "../../context/program.ts";
import type { Wanted } from "../driver.ts";
import { metered } from "../metered.ts";
import type { Statement } from "../sql/statement.ts";
import { type Cost, Costs } from "./cost/costs.ts";
import { throwTranslated } from "./errors.ts";
import { type Prepared, type Reply, SqliteHandle } from "./handle.ts";
import { HelperSession } from "./helper-session.ts";
import { SharedCommit } from "./shared-commit.ts";
import type { Bound } from "./values.ts";

/** The pragmas that last as long as a connection and change what statements do, so that a helper needs them too. */
const SETTING =
  /^pragma\s+(?:main\.)?(foreign_keys|recursive_triggers|case_sensitive_like|ignore_check_constraints|legacy_alter_table|query_only|secure_delete|automatic_index|reverse_unordered_selects|temp_store|cache_size)\s*[=(]/i;

/** A statement that is ready to run on the serving thread. */
export interface Job {
  readonly prepared: Prepared;
  readonly bound: Bound;
  readonly wanted: Wanted;
  /** Null where there is no choice of where to run it. */
  readonly cost: Cost | null;
}

/** A connection on the serving thread, and what it knows about which statements should not run there. */
export class LocalConnection {
  readonly handle: SqliteHandle;
  /** Null where writes are not to share commits. */
  readonly sharedCommit: SharedCommit | null;
  private readonly costs: Costs;
  private readonly settings = new Map<string, string>();
  private isLax = false;
  /** Set once a statement may have made something that no other connection sees, such as a temporary table. */
  mayHaveLocalState = false;

  /** A null path is a database in memory. */
  constructor(
    private readonly program: Program,
    private readonly path: string | null,
  ) {
    const { sqlite } = program.host;
    this.handle = new SqliteHandle(sqlite.open(path), path !== null);
    this.costs = new Costs(this.handle);
    const { afterThisTurn } = sqlite;
    this.sharedCommit = afterThisTurn && path !== null ? new SharedCommit(this.handle, afterThisTurn) : null;
  }

  prepareToWrite(): void {
    const { handle } = this;
    this.set("foreign_keys", "on");
    if (this.path === null) return;
    handle.command("pragma journal_mode = wal", true);
    this.set("synchronous", "full");
    // On macOS, a plain fsync leaves the data in the drive's cache. Other systems ignore this.
    this.set("fullfsync", "on");
  }

  private set(name: string, value: string): void {
    this.handle.command(`pragma ${name} = ${value}`);
    this.settings.set(name, `pragma ${name} = ${value}`);
  }

  /** Only between transactions. A helper's writes are always durable. */
  setLax(isLax: boolean): void {
    if (isLax === this.isLax || this.path === null) return;
    this.handle.command(`pragma synchronous = ${isLax ? "normal" : "full"}`);
    this.isLax = isLax;
  }

  get isFile(): boolean {
    return this.path !== null;
  }

  /** While the top level runs, nobody else is waiting for the thread. */
  get isServing(): boolean {
    return this.program.phase !== "loading" && this.handle.native.helpers !== undefined;
  }

  job(statement: Statement, bound: Bound, wanted: Wanted): Job {
    const prepared = this.handle.prepare(statement, bound.kinds);
    return { prepared, bound, wanted, cost: this.isServing ? this.costs.of(prepared, bound) : null };
  }

  belongsInHelper({ prepared, bound, cost }: Job, repeats = 1, evenIfCheap = false): boolean {
    return cost !== null && (evenIfCheap || !cost.isCheap(bound, repeats)) && this.canHandOver(prepared.statement);
  }

  /**
   * Whether a helper can run the statement. It sees neither temporary nor attached tables, and any write might reach
   * one through a trigger.
   */
  private canHandOver(statement: Statement): boolean {
    if (!this.mayHaveLocalState) return true;
    const sql = `select lower(name) from pragma_table_list where schema <> 'main' and name not glob 'sqlite_*'
      union select lower(name) from temp.sqlite_schema`;
    const local = this.handle.lookUp(sql).flat();
    if (local.length === 0) return true;
    const isPlainRead = statement.reads && this.path !== null && !this.handle.native.inTransaction();
    return isPlainRead && !statement.tablesRead.some((table) => local.includes(table));
  }

  run({ prepared, bound, wanted, cost }: Job): Reply {
    const { statement } = prepared;
    if (!statement.reads && !statement.changesRows) this.noteLocalState(statement);
    if (cost === null) return this.handle.run(prepared, bound, wanted);
    const { host } = this.program;
    // A write that commits by itself spends its time waiting for the disk, which says nothing about the statement.
    const isTimed = statement.reads || this.handle.native.inTransaction();
    const start = host.monotonic();
    const reply = this.handle.run(prepared, bound, wanted);
    if (isTimed) cost.record(host.monotonic() - start);
    return reply;
  }

  private noteLocalState({ isLocal, verb, sql }: Statement): void {
    this.mayHaveLocalState ||= isLocal && verb !== "pragma";
    const name = SETTING.exec(sql)?.[1].toLowerCase();
    const isIgnored = name === "foreign_keys" && this.handle.native.inTransaction();
    if (name !== undefined && !isIgnored) this.settings.set(name, sql);
  }

  /** Gives this connection the settings that the program gave another. */
  copySettings({ settings }: LocalConnection): void {
    for (const [name, sql] of settings) {
      if (this.settings.get(name) !== sql) this.handle.command(sql);
      this.settings.set(name, sql);
    }
  }

  /** Makes the database reachable by a helper, by moving one in memory to a file. Call it outside any transaction. */
  share(): void {
    if (this.handle.native.helpers?.moveToFile()) {
      this.handle.reopened();
      for (const sql of this.settings.values()) this.handle.command(sql);
    }
  }

  async borrowHelper(ctx: Context, replaysChance = false): Promise<HelperSession> {
    const helpers = this.handle.native.helpers as SqliteHelpers;
    const borrowed = helpers.borrow({ settings: [...this.settings.values()], replaysChance }).catch(throwTranslated);
    return new HelperSession(await metered(ctx, borrowed));
  }

  /** For a statement outside any transaction. */
  async runInHelper(ctx: Context, { prepared: { statement }, bound, wanted, cost }: Job): Promise<Reply> {
    if (!statement.reads) this.sharedCommit?.commit();
    this.share();
    const helper = await this.borrowHelper(ctx);
    try {
      const run = () => helper.run(ctx, { sql: statement.sql, runs: [bound], wanted }, cost);
      if (statement.reads || statement.verb === "vacuum") return await run();
      // The commit is sent separately, so that a write which is stopped at the time limit is sure not to be kept.
      await metered(ctx, helper.command("begin immediate"));
      try {
        const reply = await run();
        await metered(ctx, helper.command("commit"));
        return reply;
      } finally {
        if (helper.inTransaction) await helper.command("rollback");
      }
    } finally {
      helper.release();
    }
  }

  close(): void {
    this.sharedCommit?.commit();
    this.handle.native.close();
  }
}
