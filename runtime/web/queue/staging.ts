// When each tenant has a database, the queue is in the system database, so that workers watch only one table. But a job
// must exist only if the tenant's transaction commits. So it is first staged in the queue, and the transaction writes a
// receipt for it. If the process dies before it can confirm or drop the staged job, a worker looks for the receipt.

import type { Context } from "../../context/context.ts";
import { orLog } from "../../context/or-log.ts";
import type { Program } from "../../context/program.ts";
import { type Steps, settle, wait } from "../../context/waiting.ts";
import type { Driver } from "../../db/driver.ts";
import { QUEUE_RECEIPTS } from "../../db/own-schema.ts";
import type { TableAccess } from "../../db/own-tables.ts";
import { currentDatabase } from "../../db/program-database.ts";
import { keepRenewing } from "../../db/shared/leases.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { JobRow, JobRows, NewJob, Timing } from "./rows.ts";

export class Staging {
  private readonly receipts: TableAccess;

  constructor(
    private readonly program: Program,
    private readonly rows: JobRows,
    private readonly onAdded: () => void,
  ) {
    this.receipts = program.db.ownTables.open(QUEUE_RECEIPTS);
  }

  *add(ctx: Context, transaction: Transaction, job: NewJob, timing: Timing): Steps<void> {
    const { program, rows } = this;
    const outside = program.newContext();
    // If either of these is lost, the lease lapses and a worker takes the job up.
    const quietly = (work: () => unknown) => orLog(outside, `the job ${job.name} will start late`, work);
    yield* wait(rows.stage(outside, job, timing));
    const stopRenewing = keepRenewing(program.host, (until) => quietly(() => rows.holdStaged(outside, job.id, until)));
    transaction.whenSettled((committed) => {
      stopRenewing();
      void quietly(() => settle(this.finish(outside, transaction.driver, job, timing, committed)));
    });
    const sql = "insert into _quillo_queue_receipts (id) values (?)";
    yield* wait(this.receipts.in(transaction.driver).exec(ctx, sql, job.id));
  }

  /** For a staged job whose lease has lapsed. `ctx` is in its tenant. */
  *recover(ctx: Context, job: JobRow): Steps<void> {
    yield* this.finish(ctx, yield* wait(currentDatabase(ctx)), job, JSON.parse(job.staged as string), false);
  }

  /**
   * Confirms or drops a staged job. A commit whose reply was lost may still have happened, so unless `isCommitted`, the
   * receipt decides.
   */
  private *finish(ctx: Context, driver: Driver, job: NewJob, timing: Timing, isCommitted: boolean): Steps<void> {
    const receipts = this.receipts.in(driver);
    const isKept =
      isCommitted || (yield* wait(receipts.one(ctx, "select id from _quillo_queue_receipts where id = ?", job.id)));
    yield* wait(this.rows.unstage(ctx, job, isKept ? timing : null));
    if (!isKept) return;
    this.onAdded();
    yield* wait(receipts.exec(ctx, "delete from _quillo_queue_receipts where id = ?", job.id));
  }
}
