import type { Context } from "../../context/context.ts";
import type { Eventually } from "../../values/value.ts";
import type { Wanted } from "../driver.ts";
import { DatabaseError } from "../errors.ts";
import type { Statement } from "../sql/statement.ts";
import type { Cost } from "./cost/costs.ts";
import { OVERTAKEN } from "./errors.ts";
import type { Reply } from "./handle.ts";
import { commandStep, runStep, type Step } from "./helper-protocol.ts";
import type { HelperSession } from "./helper-session.ts";
import type { Job, LocalConnection } from "./local-connection.ts";
import { retried } from "./retries.ts";
import type { Bound } from "./values.ts";

/**
 * The first statements of transactions that lost the lock while moving to a helper. A transaction that starts with one
 * of these moves at once.
 */
const movesEarly = new WeakSet<Statement>();

/**
 * A transaction that begins on the serving thread, and moves to a helper process at its first costly statement. To
 * move, it is rolled back, and its writes are run again in the helper with the same clock and random numbers.
 */
export class OpenTransaction {
  /** What has been written so far. It is kept only while the transaction can still move. */
  private log: Step[] = [];
  private first: Statement | null = null;
  private hasGivenResults = false;
  private helper: HelperSession | null = null;
  /** The statement under way in the helper. The functions of a `parallel` may share a transaction, and take turns. */
  private pending: Promise<unknown> | null = null;

  /** Throws if another process holds the lock. */
  constructor(private readonly local: LocalConnection) {
    local.handle.command("begin immediate");
  }

  get isLost(): boolean {
    return !(this.helper?.inTransaction ?? this.local.handle.native.inTransaction());
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.pending ? this.pending.then(work) : work();
    this.pending = result.catch(() => {});
    return result;
  }

  /** One of a few fixed statements, such as `commit`. */
  command(...sqls: string[]): Eventually<unknown> {
    const run = () => {
      if (this.helper) return this.helper.command(...sqls);
      for (const sql of sqls) this.local.handle.command(sql);
      if (this.local.isServing) this.log.push(...sqls.map(commandStep));
      return null;
    };
    return this.pending ? this.inTurn(async () => run()) : run();
  }

  /** After the commit or the rollback. A helper that is still in the transaction is ended, which undoes it. */
  end(): void {
    this.helper?.release();
  }

  run(ctx: Context, statement: Statement, runs: readonly Bound[], wanted: Wanted): Eventually<Reply> {
    const step = { sql: statement.sql, runs, wanted };
    if (this.pending) return this.inTurn(() => this.runInHelper(ctx, step, null));
    const job = this.local.job(statement, runs[0], wanted);
    this.first ??= statement;
    const isDue = this.first === statement && movesEarly.has(statement);
    if (this.local.belongsInHelper(job, runs.length, isDue)) {
      return this.inTurn(() => this.runInHelper(ctx, step, job.cost));
    }
    this.hasGivenResults = true;
    return statement.reads ? this.local.run(job) : this.write(job, step);
  }

  private write(job: Job, step: Step): Reply {
    const { local } = this;
    const run = () => (step.runs.length === 1 ? local.run(job) : runStep(local.handle, step));
    const { helpers } = local.handle.native;
    if (!local.isServing || helpers === undefined) return run();
    const plan = job.cost?.plan;
    const record = plan?.draws || plan?.readsClock ? helpers.recordChance(plan.draws) : null;
    let isRefused = true;
    try {
      const reply = run();
      isRefused = false;
      return reply;
    } finally {
      // A refused statement is logged too, because `insert or fail` keeps the rows before the one that it refuses.
      this.log.push({ ...step, wanted: "count", chance: record?.(), isRefused });
    }
  }

  private async runInHelper(ctx: Context, step: Step, cost: Cost | null): Promise<Reply> {
    const helper = this.helper ?? (await this.move(ctx));
    if (!helper.inTransaction) throw new DatabaseError("the transaction was rolled back");
    return helper.run(ctx, step, cost);
  }

  private async move(ctx: Context): Promise<HelperSession> {
    const { local, log } = this;
    const { handle } = local;
    const { host } = ctx.program;
    const usedMs = ctx.meter?.usedMs(host) ?? 0;
    const replaysChance = log.some(({ chance }) => chance !== undefined);
    const helper = await local.borrowHelper(ctx, replaysChance);
    this.helper = helper;
    // Another process may write between the rollback here and the `begin` in the helper. `data_version` then changes.
    const version = async () => (await helper.command("pragma data_version")).rows[0][0];
    let before: unknown;
    try {
      if (local.isFile && this.hasGivenResults) before = await version();
    } finally {
      handle.command("rollback");
      handle.rolledBack();
    }
    local.share();
    await retried(host, () => helper.command("begin immediate"));
    try {
      if (before !== undefined && before !== (await version())) {
        if (this.first) movesEarly.add(this.first);
        throw new DatabaseError(OVERTAKEN, "conflict");
      }
      if (log.length > 0) await helper.send(log);
    } catch (thrown) {
      if (helper.inTransaction) await helper.command("rollback");
      throw thrown;
    }
    this.log = [];
    ctx.meter?.goOnFrom(host, usedMs);
    return helper;
  }
}
