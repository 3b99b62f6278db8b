import type { Context } from "../../context/context.ts";
import type { DriverError, SqliteHelper } from "../../context/host-database.ts";
import { Failure } from "../../values/failure.ts";
import type { Cost } from "./cost/costs.ts";
import { translated } from "./errors.ts";
import type { Reply } from "./handle.ts";
import { commandStep, type Step } from "./helper-protocol.ts";

/**
 * Each statement in a helper counts for at least this, so that an endless loop of quick ones still reaches the compute
 * limit.
 */
const ROUND_TRIP_MS = 0.1;

/** The cap on a recorded time. With it, one slow run keeps a statement in helpers for about its next twenty runs. */
const LONGEST_RECORDED_MS = 1000;

/** A helper process, for as long as one statement or one transaction needs it. */
export class HelperSession {
  constructor(private readonly helper: SqliteHelper) {}

  get inTransaction(): boolean {
    return this.helper.inTransaction;
  }

  /** With no time limit. For what must not be cut short, such as a commit. */
  async send(steps: readonly Step[]): Promise<Reply> {
    return (await this.sendWithin(steps, Number.POSITIVE_INFINITY)).reply;
  }

  command(...sqls: string[]): Promise<Reply> {
    return this.send(sqls.map(commandStep));
  }

  /** Runs one of the program's statements. Its time counts as the request's, just as if it had run in place. */
  async run(ctx: Context, step: Step, cost: Cost | null): Promise<Reply> {
    const { meter, program } = ctx;
    const limitMs = meter?.limitMs ?? Number.POSITIVE_INFINITY;
    const usedMs = meter?.usedMs(program.host) ?? 0;
    let spentMs = 0;
    try {
      const { reply, ms } = await this.sendWithin([step], limitMs);
      spentMs = ms;
      return reply;
    } catch (thrown) {
      if (thrown instanceof Failure) spentMs = limitMs;
      throw thrown;
    } finally {
      if (spentMs > 0 && step.runs.length === 1) cost?.record(Math.min(spentMs, LONGEST_RECORDED_MS));
      meter?.goOnFrom(program.host, usedMs + Math.min(spentMs + ROUND_TRIP_MS, limitMs));
    }
  }

  private async sendWithin(steps: readonly Step[], limitMs: number): Promise<{ reply: Reply; ms: number }> {
    try {
      const { result, ms } = await this.helper.send(steps, limitMs);
      return { reply: result as Reply, ms };
    } catch (thrown) {
      const { code, message } = thrown as DriverError;
      if (code === "SQLITE_INTERRUPT") {
        throw new Failure(`a statement ran for over ${limitMs} ms, the compute limit (--max-compute)`, false);
      }
      throw code === "SQLITE_NOMEM" ? new Failure(message, false) : translated(thrown);
    }
  }

  release(): void {
    this.helper.release();
  }
}
