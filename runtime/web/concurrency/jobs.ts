import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { onlyAtTopLevel } from "../../context/running.ts";
import { toFailure } from "../../context/to-failure.ts";
import { runToCompletion } from "../../context/unseen-errors.ts";
import { HOLD_MS, keepHolding } from "../../db/hold.ts";
import { type OwnTable, OwnTables } from "../../db/own-tables.ts";
import { fail } from "../../values/failure.ts";
import { toNumber } from "../../values/numbers.ts";
import { functionName, nestedText, textOf } from "../../values/print.ts";
import { ErrorValue, type Float, type Fn, type Int } from "../../values/value.ts";

/** Gives the first due time after an instant, in milliseconds since 1970. */
export type Timetable = (after: number) => number;

export const everyMultipleOf =
  (periodMs: number): Timetable =>
  (after) =>
    (Math.floor(after / periodMs) + 1) * periodMs;

interface Job {
  readonly name: string;
  readonly work: Fn;
  readonly timetable: Timetable;
  /** Whether the servers take turns at it, rather than each running its own. */
  readonly isShared: boolean;
}

const JOBS: OwnTable = {
  name: "_quillo_jobs",
  format: 1,
  home: "system",
  columns: "name text primary key, due bigint not null, busy_until bigint not null",
};

/** A due time this far ahead was written by a server whose clock was wrong, and must not hold the job up. */
const LONGEST_SKEW_MS = 3_600_000;

const CLAIM = `insert into _quillo_jobs (name, due, busy_until) values (?, ?, ?)
  on conflict (name) do update set due = excluded.due, busy_until = excluded.busy_until
  where (_quillo_jobs.due < excluded.due and _quillo_jobs.busy_until <= ?) or _quillo_jobs.due > ?`;
const RENEW = "update _quillo_jobs set busy_until = ? where name = ? and due = ? and busy_until > 0";

/** Timers do not follow the calendar's clock when it is set, or while the machine sleeps. */
const LONGEST_TIMER_MS = 3_600_000;

class Jobs {
  private readonly cancelTimers = new Map<string, () => void>();
  private readonly running = new Map<string, Promise<void>>();

  constructor(private readonly program: Program) {
    program.onStopping(() => {
      for (const cancel of this.cancelTimers.values()) cancel();
    });
    program.onStop(() => Promise.all(this.running.values()));
  }

  add(job: Job): void {
    const { program } = this;
    if (this.cancelTimers.has(job.name))
      fail(`there is already a job named \`${job.name}\`: give this one the option \`name\``);
    this.cancelTimers.set(job.name, () => {});
    program.needsServer = true;
    if (program.settings.jobs || !job.isShared)
      program.onStart(() => this.waitFor(job, job.timetable(program.host.now())));
  }

  private waitFor(job: Job, due: number): void {
    const { host, phase } = this.program;
    if (phase !== "serving") return;
    const wake = () => {
      const now = host.now();
      if (now < due) return this.waitFor(job, Math.min(due, job.timetable(now)));
      this.waitFor(job, job.timetable(now));
      if (this.running.has(job.name)) return;
      this.running.set(
        job.name,
        this.runLogged(job, due).finally(() => this.running.delete(job.name)),
      );
    };
    this.cancelTimers.set(job.name, host.setTimer(Math.min(due - host.now(), LONGEST_TIMER_MS), wake, true));
  }

  private async runLogged(job: Job, due: number): Promise<void> {
    const ctx = this.program.newContext();
    try {
      await (job.isShared ? this.runIfFirst(ctx, job, due) : this.run(ctx, job));
    } catch (thrown) {
      this.logFailure(job, thrown);
    }
  }

  private logFailure({ name }: Job, thrown: unknown): void {
    const failure = toFailure(thrown);
    failure.message += ` [job ${name}]`;
    this.program.logFailure(null, failure);
  }

  private async run(ctx: Context, { name, work }: Job): Promise<void> {
    const result = await runToCompletion(ctx, work);
    if (result instanceof ErrorValue)
      this.program.log(null, `the job ${name} gave an error: ${textOf(result.payload)}`);
  }

  private async runIfFirst(ctx: Context, job: Job, due: number): Promise<void> {
    const { program } = this;
    const { host } = program;
    const table = program.state(OwnTables).open(JOBS);
    const now = host.now();
    if ((await table.exec(ctx, CLAIM, job.name, due, now + HOLD_MS, now, now + LONGEST_SKEW_MS)) === 0) return;
    const holdUntil = async (time: number) => {
      try {
        await table.exec(program.newContext(), RENEW, time, job.name, due);
      } catch (thrown) {
        this.logFailure(job, thrown);
      }
    };
    const stopHolding = keepHolding(host, holdUntil);
    const start = host.monotonic();
    try {
      await this.run(ctx, job);
      logRun(program, job.name, host.monotonic() - start);
    } finally {
      stopHolding();
      await holdUntil(0);
    }
  }
}

function logRun(program: Program, job: string, elapsed: number): void {
  const { host, settings } = program;
  const ms = Math.round(10 * elapsed) / 10;
  if (settings.log === "text") host.log(`job ${job} -> done (${ms}ms)`);
  else if (settings.log === "json") host.log(program.jsonLine(null, "info", { job, ms }));
}

const JOB_NAME = /^[\p{L}\p{N}_.-]{1,64}$/u;

export interface JobOptions {
  readonly name?: string;
}

export function addJob(
  ctx: Context,
  kind: "job" | "every",
  timetable: Timetable,
  work: Fn,
  options: JobOptions = {},
): null {
  const name = options.name ?? functionName(work) ?? `${kind}-${ctx.site?.line ?? 0}`;
  if (!JOB_NAME.test(name)) fail(`${nestedText(name)} is no job's name: use 1 to 64 letters, digits and _ - .`);
  ctx.program.state(Jobs).add({ name, work, timetable, isShared: kind === "job" });
  return null;
}

export function every(ctx: Context, period: Int | Float, work: Fn, options?: JobOptions): null {
  // A component's timer starts once the component is in the browser.
  if (ctx.rendering) return null;
  onlyAtTopLevel(ctx);
  const ms = toNumber(period);
  if (!(ms >= 1 && Number.isFinite(ms))) fail(`the period must be 1 ms or more, not ${textOf(period)}`);
  return addJob(ctx, "every", everyMultipleOf(ms), work, options);
}
