import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { errorLostWith, onlyAtTopLevel } from "../../context/running.ts";
import { LONGEST_TIMER_MS } from "../../context/timers.ts";
import { toFailure } from "../../context/to-failure.ts";
import { runToCompletion } from "../../context/unseen-errors.ts";
import { settle } from "../../context/waiting.ts";
import { fail } from "../../values/failure.ts";
import { toNumber } from "../../values/numbers.ts";
import { functionName, nestedText, textOf } from "../../values/print.ts";
import type { Float, Fn, Int } from "../../values/value.ts";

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

/** A due time this far ahead was written by a server whose clock was wrong, and must not hold the job up. */
const LONGEST_SKEW_MS = 3_600_000;

const REMEMBERED_MS = 365 * 86_400_000;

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
    const error = errorLostWith(await runToCompletion(ctx, work));
    if (error) this.program.log(null, `the job ${name} gave an error: ${textOf(error.payload)}`);
  }

  private async runIfFirst(ctx: Context, job: Job, due: number): Promise<void> {
    const { program } = this;
    const { host } = program;
    const shared = program.db.shared;
    const key = `job:${job.name}`;
    const isTaken = async () => {
      const last = await shared.durable.get<number>(ctx, key);
      return last !== null && last >= due && last <= host.now() + LONGEST_SKEW_MS;
    };
    const lease = (await isTaken()) ? null : await settle(shared.lease(key));
    if (lease === null) return;
    try {
      if (await isTaken()) return;
      await shared.durable.set(ctx, key, due, host.now() + REMEMBERED_MS);
      const start = host.monotonic();
      await this.run(ctx, job);
      logRun(program, job.name, host.monotonic() - start);
    } finally {
      await lease.release();
    }
  }
}

export function logRun(program: Program, job: string, elapsed: number): void {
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
