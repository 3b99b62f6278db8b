import type { Program } from "../../context/program.ts";
import { andThen, recovering, type Steps } from "../../context/waiting.ts";
import type { Eventually, Value } from "../../values/value.ts";
import {
  type Beginning,
  type Connection,
  type Driver,
  type MigrationRun,
  type Outcome,
  type Query,
  WAIT_LIMIT_MS,
} from "../driver.ts";
import { metered } from "../metered.ts";
import { WaitingLine } from "../waiting-line.ts";
import { sqliteDialect } from "./dialect.ts";
import { isBusy, throwTranslated, translated } from "./errors.ts";
import { EMPTY_REPLY, type Reply } from "./handle.ts";
import { type Job, LocalConnection } from "./local-connection.ts";
import { wrapMigration } from "./migration.ts";
import { OpenTransaction } from "./open-transaction.ts";
import { Outcomes } from "./outcomes.ts";
import { retried } from "./retries.ts";

/**
 * One connection does all the writing. Nothing here blocks: whoever finds the database locked, by this process or
 * another, waits in line or on a timer, and a statement that may be slow runs in a helper process.
 */
export class SqliteDriver implements Driver {
  readonly dialect = sqliteDialect;
  private writer: LocalConnection | null = null;
  /** Reads what is committed while the writer is reserved. */
  private reader: LocalConnection | null = null;
  private readonly outcomes: Outcomes;
  private readonly line: WaitingLine<Connection>;
  private isReserved = false;
  /**
   * When the writer's current holder stops waiting for another process's lock. Its time in the waiting line counts too.
   */
  private deadline = 0;
  private transaction: OpenTransaction | null = null;
  private savepoints = 0;
  private readsInHelpers = 0;
  private openings = 0;
  private readonly held: Connection;

  /** A null path is a database in memory. */
  constructor(
    private readonly program: Program,
    private readonly path: string | null,
  ) {
    this.outcomes = new Outcomes(program);
    this.line = new WaitingLine(program.host, "the database is locked: a transaction has held it for over 5 s");
    this.held = {
      run: (query) => this.answer(query, this.runHeld(query)),
      runMany: (query, rows) => andThen(this.runInTransaction(query, rows), ({ changes }) => changes),
      begin: (_, beginning) => this.begin(beginning),
      commit: () => this.commit(),
      rollback: () => this.rollBack(),
      hasLostTransaction: () => this.transaction?.isLost ?? true,
      release: () => this.release(),
    };
  }

  run(query: Query): Eventually<Outcome> {
    const { statement } = query;
    if (this.isReserved) {
      const canOvertake =
        statement.reads && !statement.isLocal && !this.writer?.mayHaveLocalState && this.path !== null;
      if (!canOvertake) return this.runInTurn(query);
      const reply = retried(this.program.host, () => this.read(this.openReader(), query));
      return this.answer(query, reply);
    }
    let reply: Eventually<Reply> | null;
    try {
      reply = this.runOnWriter(query);
    } catch (thrown) {
      const error = translated(thrown);
      if (!isBusy(error)) throw error;
      reply = null;
    }
    return reply === null ? this.runInTurn(query) : this.answer(query, reply);
  }

  private answer(query: Query, reply: Eventually<Reply>): Eventually<Outcome> {
    if (!(reply instanceof Promise)) return this.outcomes.of(query, reply);
    return reply.then((ready) => this.outcomes.of(query, ready));
  }

  private jobOn(local: LocalConnection, query: Query): Job {
    const job = local.job(query.statement, this.outcomes.bind(query, query.values), query.wanted);
    // Columns that cannot make a map are refused before anything is written.
    if (query.wanted !== "count" && !query.statement.reads) this.outcomes.readerFor(job.prepared.columns);
    return job;
  }

  /** Gives null for a write that must run in a helper. */
  private runOnWriter(query: Query): Eventually<Reply> | null {
    return query.statement.reads ? this.read(this.openWriter(), query) : this.writeInPlace(query);
  }

  private read(local: LocalConnection, query: Query): Eventually<Reply> {
    const job = this.jobOn(local, query);
    const { sharedCommit } = local;
    if (sharedCommit?.isOpen && (job.cost === null || sharedCommit.isSeenBy(job.cost.plan))) sharedCommit.commit();
    if (!local.belongsInHelper(job)) return local.run(job);
    this.readsInHelpers++;
    return local.runInHelper(query.ctx, job).finally(() => this.readsInHelpers--);
  }

  /** Runs a write on the serving thread. Gives null if it is too costly for that, and must run in a helper. */
  private writeInPlace(query: Query): Eventually<Reply> | null {
    const writer = this.openWriter();
    const job = this.jobOn(writer, query);
    if (writer.belongsInHelper(job)) return null;
    const { sharedCommit } = writer;
    const isLax = query.mode === "lax";
    // A lax write does not wait for the disk, so it has no reason to wait for others.
    if (sharedCommit && job.cost && query.statement.changesRows && (sharedCommit.isOpen || !isLax)) {
      if (!sharedCommit.isOpen) {
        writer.setLax(false);
        sharedCommit.open();
      }
      const runAlone = () =>
        recovering(
          () => this.writeAlone(query),
          (thrown) => this.writeWhenFree(query, thrown),
        );
      return metered(
        query.ctx,
        sharedCommit.add(job.cost.plan, () => writer.run(job), runAlone),
      );
    }
    return this.writeAlone(query, job);
  }

  private writeAlone(query: Query, job = this.jobOn(this.openWriter(), query)): Reply {
    const writer = this.openWriter();
    writer.sharedCommit?.commit();
    if (!writer.handle.native.inTransaction()) writer.setLax(query.mode === "lax");
    return writer.run(job);
  }

  private writeWhenFree(query: Query, thrown: unknown): Promise<Reply> {
    if (!isBusy(translated(thrown))) throwTranslated(thrown);
    return this.whileReserved(query, () => retried(this.program.host, () => this.writeAlone(query), this.deadline));
  }

  private async whileReserved<T>(query: Query, work: () => Eventually<T>): Promise<T> {
    await metered(query.ctx, this.reserve());
    try {
      return await work();
    } finally {
      this.release();
    }
  }

  private async runInTurn(query: Query): Promise<Outcome> {
    // Only a write in a helper holds the writer until it is done. Any other releases it at once, so that the next write
    // can share its commit.
    const attempt = () => {
      const reply = this.runOnWriter(query);
      return reply === null ? this.writeInHelper(query).then((done) => ({ reply: done })) : { reply };
    };
    const begin = () => retried<{ reply: Eventually<Reply> }>(this.program.host, attempt, this.deadline);
    return this.answer(query, (await this.whileReserved(query, begin)).reply);
  }

  private writeInHelper(query: Query): Promise<Reply> {
    const writer = this.openWriter();
    return writer.runInHelper(query.ctx, this.jobOn(writer, query));
  }

  /** Runs a statement for whoever holds the writer: a transaction, or a script that begins and ends its own. */
  private runHeld(query: Query): Eventually<Reply> {
    const { control, verb } = query.statement;
    const noRows = () => EMPTY_REPLY;
    if (control?.action === "begin") return andThen(this.begin({}), noRows);
    if (control?.action === "end") return andThen(verb === "rollback" ? this.rollBack() : this.commit(), noRows);
    if (this.transaction) return this.runInTransaction(query, [query.values]);
    return retried(this.program.host, () => {
      const writer = this.openWriter();
      writer.sharedCommit?.commit();
      const job = this.jobOn(writer, query);
      const isCostly = !writer.handle.native.inTransaction() && writer.belongsInHelper(job);
      return isCostly ? writer.runInHelper(query.ctx, job) : this.writeAlone(query, job);
    });
  }

  private runInTransaction(query: Query, rows: readonly (readonly Value[])[]): Eventually<Reply> {
    const runs = rows.map((values) => this.outcomes.bind(query, values));
    const run = () => (this.transaction as OpenTransaction).run(query.ctx, query.statement, runs, query.wanted);
    return recovering(run, throwTranslated);
  }

  private openReader(): LocalConnection {
    this.reader ??= new LocalConnection(this.program, this.path);
    if (this.writer) this.reader.copySettings(this.writer);
    return this.reader;
  }

  private openWriter(): LocalConnection {
    if (this.writer !== null) return this.writer;
    const writer = new LocalConnection(this.program, this.path);
    try {
      writer.prepareToWrite();
    } catch (thrown) {
      writer.close();
      throw thrown;
    }
    this.openings++;
    this.writer = writer;
    return writer;
  }

  reserve(): Eventually<Connection> {
    const deadline = this.program.host.monotonic() + WAIT_LIMIT_MS;
    const turn = this.isReserved ? this.line.join() : this.held;
    this.isReserved = true;
    return andThen(turn, (connection) => {
      this.deadline = deadline;
      return connection;
    });
  }

  private release(): void {
    this.endTransaction();
    const serveNext = this.line.next();
    if (serveNext) serveNext(this.held);
    else this.isReserved = false;
  }

  private begin({ lax = false }: Beginning): Eventually<void> {
    const begin = () => {
      if (this.transaction) return andThen(this.transaction.command("savepoint _quillo"), () => void this.savepoints++);
      const writer = this.openWriter();
      writer.sharedCommit?.commit();
      writer.setLax(lax);
      this.transaction = new OpenTransaction(writer);
    };
    return retried(this.program.host, begin, this.deadline);
  }

  private commit(): Eventually<void> {
    const transaction = this.transaction as OpenTransaction;
    const commit = () => transaction.command(this.savepoints > 0 ? "release _quillo" : "commit");
    return andThen(retried(this.program.host, commit), () => {
      if (this.savepoints > 0) this.savepoints--;
      else this.endTransaction();
    });
  }

  private rollBack(): Eventually<void> {
    const { transaction } = this;
    const isSavepoint = this.savepoints > 0;
    if (isSavepoint) this.savepoints--;
    const commands = isSavepoint ? ["rollback to _quillo", "release _quillo"] : ["rollback"];
    const undo = () => (transaction && !transaction.isLost ? transaction.command(...commands) : null);
    return andThen(
      recovering(undo, () => this.endTransaction()),
      () => {
        this.writer?.handle.rolledBack();
        if (!isSavepoint) this.endTransaction();
      },
    );
  }

  /** Undoes whatever is still open. */
  private endTransaction(): void {
    const { writer } = this;
    this.transaction?.end();
    this.transaction = null;
    this.savepoints = 0;
    if (writer === null || writer.sharedCommit?.isOpen || !writer.handle.native.inTransaction()) return;
    try {
      writer.handle.command("rollback");
      writer.handle.rolledBack();
    } catch {
      // The rollback failed. Closing the connection is the only other way to be sure that nothing is kept.
      this.writer = null;
      writer.close();
    }
  }

  exists(): boolean {
    return this.writer !== null || (this.path !== null && this.program.host.sqlite.exists(this.path));
  }

  mayExist(): boolean {
    return this.exists();
  }

  /** The first statement makes the file. */
  prepareForWrites(): void {}

  wrapMigration(migration: MigrationRun): Steps<boolean> {
    return wrapMigration(this, migration);
  }

  openBroadcast(): null {
    return null;
  }

  create(): Eventually<boolean> {
    return retried(this.program.host, () => {
      if (this.path !== null) return this.program.host.sqlite.create(this.path);
      return this.writer === null && this.openWriter() !== null;
    });
  }

  remove(): Eventually<void> {
    return andThen(this.reserve(), (connection) => {
      try {
        this.close();
        if (this.path !== null) this.program.host.sqlite.remove(this.path);
      } finally {
        connection.release();
      }
    });
  }

  foreignWrites(): number | null {
    if (this.isReserved) return null;
    try {
      if (!this.exists()) return 0;
      const version = Number(this.openWriter().handle.command("pragma data_version", true));
      // `data_version` starts afresh on each connection, so the count of openings is part of the result.
      return this.openings * 2 ** 32 + version;
    } catch {
      // The statement that the caller now runs will meet the same error, and report it.
      return null;
    }
  }

  get idleConnections(): number {
    return this.isReserved || this.readsInHelpers > 0 || this.path === null
      ? 0
      : Number(this.writer !== null) + Number(this.reader !== null);
  }

  rest(): void {
    if (this.idleConnections > 0) this.close();
  }

  private close(): void {
    this.reader?.close();
    this.writer?.close();
    this.reader = null;
    this.writer = null;
  }
}
