import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { andThen } from "../../context/waiting.ts";
import { QUEUE } from "../../db/own-schema.ts";
import type { TableAccess } from "../../db/own-tables.ts";
import { LEASE_MS } from "../../db/shared/leases.ts";
import type { Eventually } from "../../values/value.ts";

export interface NewJob {
  readonly id: string;
  readonly name: string;
  readonly file: string;
  /** A list, as `writeWire` writes it. */
  readonly arguments: string;
  readonly tenant: string | null;
  readonly retries: number;
}

/** When a job is due, and the key that prevents a duplicate of it. */
export interface Timing {
  readonly runAt: number;
  readonly key: string | null;
}

export interface JobRow extends NewJob {
  /** How often a worker has taken it. Starts beyond `failures` ended in a crash of the worker's process. */
  readonly starts: number;
  readonly failures: number;
  /** Its `Timing` as JSON, while it waits for a tenant's transaction. */
  readonly staged: string | null;
}

export interface DeadRow extends JobRow {
  readonly error: string;
  readonly failed_at: number;
}

/** A job whose function this process lacks is left to one that has it for this long, and then fails. */
const UNKNOWN_GRACE_MS = 3_600_000;

const COLUMNS = "id, name, file, arguments, tenant, retries, starts, failures, staged";
const ADD = `insert into _quillo_queue (id, name, file, arguments, tenant, retries, run_at, key, staged)
  values (?, ?, ?, ?, ?, ?, ?, ?, ?) on conflict (key) do nothing`;
const IS_DEAD = "run_at is null and coalesce(tenant, '') = ?";

const marks = (values: readonly unknown[]) => values.map(() => "?").join(", ") || "null";

/** The queue's table. It is in the program's database, or in the system's if there is none or one for each tenant. */
export class JobRows {
  private readonly inProgram: TableAccess;
  private readonly inSystem: TableAccess;

  constructor(private readonly program: Program) {
    this.inProgram = program.db.ownTables.open(QUEUE);
    this.inSystem = program.db.ownTables.open({ ...QUEUE, home: "system" });
  }

  get table(): TableAccess {
    return this.program.db.databases.isConfigured ? this.inProgram : this.inSystem;
  }

  private now(): number {
    return this.program.host.now();
  }

  add(ctx: Context, job: NewJob, { runAt, key }: Timing, staged: string | null = null): Eventually<number> {
    const { id, name, file, tenant, retries } = job;
    return this.table.exec(ctx, ADD, id, name, file, job.arguments, tenant, retries, runAt, key, staged);
  }

  /** A staged job is leased to the transaction that adds it, so no worker takes it unless that process dies. */
  stage(ctx: Context, job: NewJob, timing: Timing): Eventually<number> {
    return this.add(ctx, job, { runAt: this.now() + LEASE_MS, key: null }, JSON.stringify(timing));
  }

  holdStaged(ctx: Context, id: string, until: number): Eventually<number> {
    return this.table.exec(ctx, "update _quillo_queue set run_at = ? where id = ? and staged is not null", until, id);
  }

  /** Turns a staged job into a real one, or with no timing drops it. */
  unstage(ctx: Context, job: NewJob, timing: Timing | null): Eventually<unknown> {
    const sql = "delete from _quillo_queue where id = ? and staged is not null";
    return this.table.transaction(ctx, job.id, (inner) =>
      andThen(this.table.exec(inner, sql, job.id), (count) => count > 0 && timing && this.add(inner, job, timing)),
    );
  }

  /** Takes the jobs that have been due longest, and leases them to the worker. */
  claim(ctx: Context, worker: string, names: readonly string[], count: number): Eventually<JobRow[]> {
    const { table } = this;
    const now = this.now();
    // Without `materialized`, PostgreSQL may run the subquery again for each row, and so exceed the limit.
    const sql = `with due as materialized (
        select id as due_id from _quillo_queue where run_at <= ? and (name in (${marks(names)}) or run_at <= ?)
        order by run_at, id limit ? ${table.driver().dialect.skipLocked ?? ""})
      update _quillo_queue set run_at = ?, worker = ?, starts = starts + 1
      where id in (select due_id from due) returning ${COLUMNS}`;
    return table.query<JobRow>(ctx, sql, now, ...names, now - UNKNOWN_GRACE_MS, count, now + LEASE_MS, worker);
  }

  /** When `claim` will next find something; null if never. This writes nothing. */
  nextDue(ctx: Context, names: readonly string[]): Eventually<number | null> {
    const first = "select run_at from _quillo_queue where run_at is not null";
    const sql = `select (${first} and name in (${marks(names)}) order by run_at limit 1) as known,
      (${first} order by run_at limit 1) as first`;
    return andThen(this.table.one<{ known: number | null; first: number | null }>(ctx, sql, ...names), (row) =>
      row?.first == null ? null : Math.min(row.known ?? Number.POSITIVE_INFINITY, row.first + UNKNOWN_GRACE_MS),
    );
  }

  renew(ctx: Context, worker: string, ids: readonly string[], until: number): Eventually<number> {
    const sql = `update _quillo_queue set run_at = ? where worker = ? and id in (${marks(ids)})`;
    return this.table.exec(ctx, sql, until, worker, ...ids);
  }

  remove(ctx: Context, ids: readonly string[]): Eventually<number> {
    return this.table.exec(ctx, `delete from _quillo_queue where id in (${marks(ids)})`, ...ids);
  }

  /** With no time to try again, the job is dead. Does nothing if another worker has taken it meanwhile. */
  noteFailure(ctx: Context, worker: string, id: string, error: string, retryAt: number | null): Eventually<number> {
    const sql = `update _quillo_queue set run_at = ?, worker = null, failures = failures + 1, error = ?, failed_at = ?
      ${retryAt === null ? ", key = null" : ""} where id = ? and worker = ?`;
    return this.table.exec(ctx, sql, retryAt, error, this.now(), id, worker);
  }

  dead(ctx: Context, limit: number): Eventually<DeadRow[]> {
    const sql = `select ${COLUMNS}, error, failed_at from _quillo_queue where ${IS_DEAD}
      order by failed_at desc, id desc limit ?`;
    return this.table.query<DeadRow>(ctx, sql, ctx.tenant ?? "", limit);
  }

  revive(ctx: Context, id: string): Eventually<number> {
    const sql = `update _quillo_queue set run_at = ?, starts = 0, failures = 0 where id = ? and ${IS_DEAD}`;
    return this.table.exec(ctx, sql, this.now(), id, ctx.tenant ?? "");
  }

  discard(ctx: Context, id: string): Eventually<number> {
    return this.table.exec(ctx, `delete from _quillo_queue where id = ? and ${IS_DEAD}`, id, ctx.tenant ?? "");
  }

  /** For each state that has jobs: how many, and the earliest `run_at`. */
  census(ctx: Context): Eventually<{ state: string; count: number; since: number | null }[]> {
    const sql = `select case when run_at is null then 'dead' when run_at <= ? then 'due'
      when worker is null then 'scheduled' else 'running' end as state, count(*) as count, min(run_at) as since
      from _quillo_queue group by 1`;
    return this.table.query(ctx, sql, this.now());
  }
}
