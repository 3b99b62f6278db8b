import { orLog } from "../../context/or-log.ts";
import type { Program } from "../../context/program.ts";
import { LONGEST_TIMER_MS, pause } from "../../context/timers.ts";
import { toFailure } from "../../context/to-failure.ts";
import { keepRenewing } from "../../db/shared/leases.ts";
import { keepPolling } from "../../db/shared/polling.ts";
import { fail } from "../../values/failure.ts";
import type { JobRow, JobRows } from "./rows.ts";

/** Fewer than a PostgreSQL pool has connections, so that jobs leave some to requests. */
const DEFAULT_CONCURRENCY = 8;
const MAX_CONCURRENCY = 1000;
/** How soon a job that another process added is found. */
const POLL_MS = 500;
const OUTAGE_PAUSE_MS = 5000;

/** Never rejects. True if the job is done, and so to be removed. */
export type RunJob = (job: JobRow, worker: string) => Promise<boolean>;

/** Takes due jobs and runs a few at once. One loop does the claiming and removing, so that jobs share those writes. */
export class Worker {
  private readonly id: string;
  private readonly concurrency: number;
  private readonly running = new Map<string, Promise<void>>();
  private readonly done = new Set<string>();
  private isOn = false;
  private loop: Promise<void> | null = null;
  private isWanted = false;
  private isFailing = false;
  private timerDue = Number.POSITIVE_INFINITY;
  private cancelTimer: (() => void) | null = null;
  private stopRenewing: (() => void) | null = null;

  constructor(
    private readonly program: Program,
    private readonly rows: JobRows,
    private readonly names: readonly string[],
    private readonly runJob: RunJob,
  ) {
    this.id = program.host.secureToken(8, "hex");
    this.concurrency = readConcurrency(program);
  }

  start(): void {
    this.isOn = true;
    this.wakeSoon();
    keepPolling(this.program, POLL_MS, "queued jobs", async () => {
      if (this.loop || this.isFailing) return;
      const due = await this.rows.nextDue(this.program.newContext(), this.names);
      if (due !== null && due <= this.program.host.now()) this.wake();
    });
  }

  /** Looks for jobs within that time, but never at once: the caller may be a request with an answer to send. */
  wakeSoon(ms = 0): void {
    const { host } = this.program;
    const delay = Math.min(ms, LONGEST_TIMER_MS);
    if (!this.isOn || this.timerDue <= host.monotonic() + delay) return;
    const wake = () => {
      this.timerDue = Number.POSITIVE_INFINITY;
      this.wake();
    };
    this.cancelTimer?.();
    this.timerDue = host.monotonic() + delay;
    this.cancelTimer = host.setTimer(delay, wake, true);
  }

  stopClaiming(): void {
    this.isOn = false;
    this.cancelTimer?.();
  }

  /** Resolves once no job is running. */
  async idle(): Promise<void> {
    while (this.loop || this.running.size > 0) await Promise.all([this.loop, ...this.running.values()]);
  }

  /** Runs jobs until none is due. */
  async drain(): Promise<void> {
    this.isOn = true;
    this.wake();
    await this.idle();
    this.stopClaiming();
  }

  private wake(): void {
    this.isWanted = true;
    this.loop ??= this.work();
  }

  private async work(): Promise<void> {
    const { program } = this;
    try {
      do {
        // Quick jobs on SQLite never wait, and would otherwise keep requests out until the queue was empty.
        await pause(program.host, 0);
        this.isWanted = false;
        await this.step();
      } while (this.isWanted);
      this.isFailing = false;
    } catch (thrown) {
      if (!this.isFailing) program.log(null, `queued jobs must wait: ${toFailure(thrown).message}`);
      this.isFailing = true;
      this.wakeSoon(OUTAGE_PAUSE_MS);
    }
    this.loop = null;
    if (this.running.size > 0 || this.done.size > 0) return;
    this.stopRenewing?.();
    this.stopRenewing = null;
  }

  private async step(): Promise<void> {
    const { program, rows } = this;
    const ctx = program.newContext();
    const done = [...this.done];
    const room = this.isOn ? this.concurrency - this.running.size : 0;
    const [, claimed] = await Promise.all([done.length > 0 && this.remove(done), room > 0 ? this.claim(room) : null]);
    if (claimed === null || claimed === room || this.isWanted) return;
    const due = await rows.nextDue(ctx, this.names);
    // A job that is due but was not claimed is locked by another worker, which is about to take it.
    if (due !== null) this.wakeSoon(Math.max(1, due - program.host.now()));
  }

  private async remove(ids: readonly string[]): Promise<void> {
    await this.rows.remove(this.program.newContext(), ids);
    for (const id of ids) this.done.delete(id);
  }

  /** Gives how many it took. */
  private async claim(room: number): Promise<number> {
    const { program, rows } = this;
    const jobs = await rows.claim(program.newContext(), this.id, this.names, room);
    if (jobs.length > 0) this.stopRenewing ??= keepRenewing(program.host, (until) => this.renew(until));
    for (const job of jobs.sort((a, b) => (a.id < b.id ? -1 : 1))) {
      // Recovering a staged job adds the real one under the same id, which may be claimed before the recovery has ended.
      const run = job.staged === null ? job.id : `recovery of ${job.id}`;
      // This process is running the job already: its lease expired while the process was busy or cut off.
      if (this.running.has(run) || this.done.has(run)) continue;
      const ending = this.runJob(job, this.id).then((isDone) => {
        this.running.delete(run);
        if (isDone) this.done.add(job.id);
        this.wake();
      });
      this.running.set(run, ending);
    }
    return jobs.length;
  }

  private async renew(until: number): Promise<void> {
    const { program } = this;
    if (program.phase === "stopping" && this.running.size === 0) return this.stopRenewing?.();
    const ctx = program.newContext();
    const ids = [...this.running.keys(), ...this.done];
    await orLog(ctx, "running jobs may be started again elsewhere", () => this.rows.renew(ctx, this.id, ids, until));
  }
}

function readConcurrency(program: Program): number {
  const text = program.host.env("QUILLO_QUEUE_CONCURRENCY");
  if (!text) return DEFAULT_CONCURRENCY;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_CONCURRENCY) return Number(text);
  return fail(`QUILLO_QUEUE_CONCURRENCY must be a whole number from 1 to ${MAX_CONCURRENCY}`);
}
