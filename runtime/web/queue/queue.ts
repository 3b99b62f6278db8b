import type { Context } from "../../context/context.ts";
import type { NamedFunction } from "../../context/definitions.ts";
import type { Metric } from "../../context/metrics.ts";
import { orLog } from "../../context/or-log.ts";
import type { Program } from "../../context/program.ts";
import { errorLostWith } from "../../context/running.ts";
import { toFailure } from "../../context/to-failure.ts";
import { runToCompletion } from "../../context/unseen-errors.ts";
import { type Steps, settle, wait } from "../../context/waiting.ts";
import { currentDatabase, tenantDatabasesOf } from "../../db/program-database.ts";
import { type Transaction, transactionOn } from "../../db/transaction.ts";
import { Failure, fail } from "../../values/failure.ts";
import { textOf } from "../../values/print.ts";
import { sliceText } from "../../values/text.ts";
import { ErrorValue, type Value } from "../../values/value.ts";
import { parseWire } from "../../values/wire.ts";
import { logRun } from "../concurrency/jobs.ts";
import { type JobRow, JobRows, type NewJob, type Timing } from "./rows.ts";
import { Staging } from "./staging.ts";
import { Worker } from "./worker.ts";

const FIRST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 6 * 3_600_000;
/** A job that crashes its process is given up after this many tries. */
const MAX_CRASHES = 10;
const MAX_ERROR_LENGTH = 2000;

const RUNS: Metric = {
  name: "quillo_queue_run_duration_seconds",
  help: "Runs of queued jobs, by whether the job was done, will be retried or is dead.",
  labels: ["job", "outcome"],
};
const JOBS: Metric = { name: "quillo_queue_jobs", help: "Jobs in the queue.", labels: ["state"] };
const DELAY: Metric = {
  name: "quillo_queue_delay_seconds",
  help: "How long the oldest due job has waited.",
  labels: [],
};

export class Queue {
  readonly rows: JobRows;
  private readonly staging: Staging;
  private readonly worker: Worker;
  private hasAdded = false;
  private count = 0;

  constructor(private readonly program: Program) {
    const names = [...new Set(program.definitions.functions.map(({ name }) => name))];
    this.rows = new JobRows(program);
    this.staging = new Staging(program, this.rows, () => this.wake());
    this.worker = new Worker(program, this.rows, names, (job, worker) => this.run(job, worker));
  }

  /** Has the program run jobs while it serves. A script runs those that are due as it ends. */
  open(): void {
    const { program, worker } = this;
    this.reportFigures();
    if (!program.settings.jobs) return;
    let hasStarted = false;
    program.onStart(() => {
      hasStarted = true;
      worker.start();
    });
    program.onStopping(() => worker.stopClaiming());
    program.onStop(() => (this.hasAdded && !hasStarted && !program.serves ? worker.drain() : worker.idle()));
  }

  /** Sorts after the ids that this process made before it, so that jobs start in the order that they were added. */
  newId(): string {
    const { host } = this.program;
    const digits = (number: number, length: number) => number.toString(36).padStart(length, "0").slice(-length);
    return digits(host.now(), 9) + digits(this.count++, 5) + host.secureToken(5, "hex");
  }

  *add(ctx: Context, job: NewJob, timing: Timing): Steps<void> {
    const isPerTenant = ctx.transaction && ctx.tenant !== null && tenantDatabasesOf(this.program) !== null;
    const inTenant = isPerTenant && transactionOn(ctx, yield* wait(currentDatabase(ctx)));
    if (inTenant) return yield* this.staging.add(ctx, inTenant, job, timing);
    (ctx.transaction as Transaction | null)?.noteOutsideEffect(this.rows.table.driver());
    yield* wait(this.rows.add(ctx, job, timing));
    this.wakeAfter(ctx, timing.runAt);
  }

  /** Once the caller's transaction, if any, has ended. */
  wakeAfter({ transaction }: Context, due: number): void {
    if (transaction) transaction.whenSettled(() => this.wake(due));
    else this.wake(due);
  }

  private wake(due = 0): void {
    this.hasAdded = true;
    this.worker.wakeSoon(Math.max(0, due - this.program.host.now()));
  }

  /** A function that has moved to another file is still found, unless its name alone is ambiguous. */
  private functionOf({ name, file }: JobRow): NamedFunction {
    const named = this.program.definitions.functions.filter((fn) => fn.name === name);
    const found = named.length === 1 ? named[0] : named.find((fn) => fn.file === file);
    return found ?? fail(`the program no longer gives a function \`${name}\` to \`enqueue\``);
  }

  private async run(job: JobRow, worker: string): Promise<boolean> {
    const { program } = this;
    const ctx = program.newContext();
    ctx.tenant = job.tenant;
    const start = program.host.monotonic();
    const measure = (outcome: string) =>
      program.host.metrics?.time(RUNS, [job.name, outcome], program.host.monotonic() - start);
    const crashes = job.starts - 1 - job.failures;
    let problem: Failure | ErrorValue;
    try {
      if (job.staged !== null) {
        await settle(this.staging.recover(ctx, job));
        return false;
      }
      if (crashes >= MAX_CRASHES) fail(`the process that ran it ended ${crashes} times before it was done`);
      const { call } = this.functionOf(job);
      const result = await runToCompletion(ctx, (inner) => call(inner, ...(parseWire(job.arguments) as Value[])));
      const error = errorLostWith(result);
      if (!error) {
        measure("done");
        logRun(program, job.name, program.host.monotonic() - start);
        return true;
      }
      problem = error;
    } catch (thrown) {
      problem = thrown instanceof ErrorValue ? thrown : toFailure(thrown);
    }
    const isDead = job.failures >= job.retries || crashes >= MAX_CRASHES;
    measure(isDead ? "dead" : "retry");
    await this.noteFailure(ctx, job, worker, problem, isDead);
    return false;
  }

  private async noteFailure(ctx: Context, job: JobRow, worker: string, problem: Failure | ErrorValue, isDead: boolean) {
    const { program } = this;
    const { host } = program;
    const message = problem instanceof ErrorValue ? textOf(problem.payload) : problem.message;
    const failure = problem instanceof ErrorValue ? new Failure(`the job gave an error: ${message}`) : problem;
    const tries = `try ${job.failures + 1} of ${job.retries + 1}`;
    failure.message += ` [job ${job.name}, ${tries}${isDead ? ", now dead" : ""}]`;
    program.logFailure(ctx, failure);
    // Add random jitter, so that jobs which failed in one outage do not all retry at once.
    const pause = Math.min(FIRST_PAUSE_MS * 2 ** job.failures, LONGEST_PAUSE_MS) * (1 + host.random() / 5);
    const error = sliceText(message, 0, MAX_ERROR_LENGTH).replaceAll("\0", "\ufffd");
    await orLog(ctx, `the job ${job.name} will run again once its lease lapses`, () =>
      this.rows.noteFailure(ctx, worker, job.id, error, isDead ? null : host.now() + Math.round(pause)),
    );
  }

  private reportFigures(): void {
    const { program, rows } = this;
    const { metrics } = program.host;
    const census = async () => new Map((await rows.census(program.newContext())).map((row) => [row.state, row]));
    metrics?.gauge(JOBS, async () => {
      const states = await census();
      return ["due", "scheduled", "running", "dead"].map((state) => [[state], states.get(state)?.count ?? 0]);
    });
    metrics?.gauge(DELAY, async () => {
      const since = (await census()).get("due")?.since;
      return [[[], since ? (program.host.now() - since) / 1000 : 0]];
    });
  }
}
