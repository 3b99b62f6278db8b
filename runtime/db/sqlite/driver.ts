import type { DriverError } from "../../context/host-database.ts";
import type { Program } from "../../context/program.ts";
import { andThen, type Steps } from "../../context/waiting.ts";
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
import { DatabaseError, type ErrorKind } from "../errors.ts";
import { metered } from "../metered.ts";
import { pause, WaitingLine } from "../waiting-line.ts";
import { sqliteDialect } from "./dialect.ts";
import { SqliteHandle } from "./handle.ts";
import { wrapMigration } from "./migration.ts";

const KINDS: readonly [code: RegExp, kind: ErrorKind][] = [
  [/CONSTRAINT_(UNIQUE|PRIMARYKEY|ROWID)/, "unique"],
  [/CONSTRAINT_FOREIGNKEY/, "foreign_key"],
  [/CONSTRAINT_NOTNULL/, "not_null"],
  [/CONSTRAINT_CHECK/, "check"],
  [/BUSY/, "conflict"],
  [/READONLY/, "read_only"],
  [/CANTOPEN|IOERR|NOTADB/, "connection"],
];

/** What is no Error comes from Quillo's own code, and passes as it is. */
function translated(thrown: unknown): unknown {
  if (!(thrown instanceof Error)) return thrown;
  const { message, code = "" } = thrown as DriverError;
  // `on delete restrict` is reported as a trigger's refusal.
  if (message === "FOREIGN KEY constraint failed") return new DatabaseError(message, "foreign_key");
  return new DatabaseError(message, KINDS.find(([pattern]) => pattern.test(code))?.[1] ?? null);
}

const isBusy = (error: unknown) => error instanceof DatabaseError && error.kind === "conflict";

const LONGEST_PAUSE_MS = 16;

/**
 * One connection does all the writing. Nothing here blocks: whoever finds the database locked, by this process or
 * another, waits in line or on a timer.
 */
export class SqliteDriver implements Driver {
  readonly dialect = sqliteDialect;
  private writer: SqliteHandle | null = null;
  /** Reads what is committed while the writer is reserved. */
  private reader: SqliteHandle | null = null;
  private readonly line: WaitingLine<Connection>;
  private isReserved = false;
  /** When its holder gives up on another process's lock. Time spent in line counts. */
  private deadline = 0;
  private depth = 0;
  private isLax = false;
  private hasChangedSchema = false;
  /** Set once a statement has given the writer something that the reader would not see. */
  private hasLocalState = false;
  private openings = 0;
  private readonly held: Connection;

  /** A null path is a database in memory. */
  constructor(
    private readonly program: Program,
    private readonly path: string | null,
  ) {
    this.line = new WaitingLine(program.host, "the database is locked: a transaction has held it for over 5 s");
    this.held = {
      run: (query) => this.retried(() => this.runNow(query)),
      runMany: (query, rows) => this.runMany(query, rows),
      begin: (_, beginning) => this.begin(beginning),
      commit: () => this.commit(),
      rollback: () => this.undo(--this.depth === 0 ? ["rollback"] : ["rollback to _quillo", "release _quillo"]),
      hasLostTransaction: () => !this.writer?.native.inTransaction(),
      release: () => this.release(),
    };
  }

  run(query: Query): Eventually<Outcome> {
    const { statement } = query;
    if (this.isReserved) {
      const canOvertake = statement.reads && !statement.isLocal && !this.hasLocalState && this.path !== null;
      return canOvertake ? this.retried(() => this.readAside(query)) : this.runInTurn(query);
    }
    try {
      return this.runNow(query);
    } catch (thrown) {
      const error = translated(thrown);
      if (isBusy(error)) return this.runInTurn(query);
      throw error;
    }
  }

  private async runInTurn(query: Query): Promise<Outcome> {
    await metered(query.ctx, this.reserve());
    try {
      return await this.retried(() => this.runNow(query), this.deadline);
    } finally {
      this.release();
    }
  }

  private runNow(query: Query): Outcome {
    const { statement } = query;
    const writer = this.writer ?? this.openWriter();
    if (!statement.reads) {
      if (this.depth === 0) this.setLax(query.mode === "lax");
      if (!statement.changesRows) {
        this.hasChangedSchema = true;
        this.hasLocalState ||= statement.isLocal && statement.verb !== "pragma";
      }
    }
    return writer.run(query);
  }

  private readAside(query: Query): Outcome {
    this.reader ??= new SqliteHandle(this.program, this.path);
    return this.reader.run(query);
  }

  private openWriter(): SqliteHandle {
    const writer = new SqliteHandle(this.program, this.path);
    try {
      writer.command("pragma foreign_keys = on");
      if (this.path !== null) {
        writer.command("pragma journal_mode = wal", true);
        writer.command("pragma synchronous = full");
      }
    } catch (thrown) {
      writer.native.close();
      throw thrown;
    }
    this.isLax = false;
    this.openings++;
    this.writer = writer;
    return writer;
  }

  private setLax(isLax: boolean): void {
    if (isLax === this.isLax || this.path === null) return;
    this.writer?.command(`pragma synchronous = ${isLax ? "normal" : "full"}`);
    this.isLax = isLax;
  }

  /** Tries again, after growing pauses, while another process holds the lock. */
  private retried<T>(attempt: () => T, deadline?: number, pauseMs = 1): Eventually<T> {
    try {
      return attempt();
    } catch (thrown) {
      const { host } = this.program;
      const error = translated(thrown);
      const end = deadline ?? host.monotonic() + WAIT_LIMIT_MS;
      if (!isBusy(error) || host.monotonic() >= end) throw error;
      const again = () => this.retried(attempt, end, Math.min(2 * pauseMs, LONGEST_PAUSE_MS));
      return pause(host, pauseMs * (0.5 + host.random())).then(again);
    }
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
    this.depth = 0;
    this.undo(["rollback"]);
    if (this.hasChangedSchema) this.reader?.forgetStatements();
    this.hasChangedSchema = false;
    const next = this.line.next();
    if (next) next.resolve(this.held);
    else this.isReserved = false;
  }

  private begin({ lax = false }: Beginning): Eventually<void> {
    return this.retried(() => {
      const writer = this.writer ?? this.openWriter();
      if (this.depth === 0) this.setLax(lax);
      writer.command(this.depth === 0 ? "begin immediate" : "savepoint _quillo");
      this.depth++;
    }, this.deadline);
  }

  private commit(): Eventually<void> {
    return this.retried(() => {
      this.writer?.command(this.depth === 1 ? "commit" : "release _quillo");
      this.depth--;
    });
  }

  private undo(commands: readonly string[]): void {
    const { writer } = this;
    if (writer === null) return;
    try {
      if (writer.native.inTransaction()) for (const command of commands) writer.command(command);
      if (this.hasChangedSchema) writer.forgetStatements();
    } catch {
      // Closing is the one other way to be sure that none of the work is kept.
      this.writer = null;
      writer.native.close();
    }
  }

  private runMany(query: Query, rows: readonly (readonly Value[])[]): number {
    try {
      return rows.reduce((sum: number, values) => sum + this.runNow({ ...query, values }).changes, 0);
    } catch (thrown) {
      throw translated(thrown);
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
    return this.retried(() => {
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
      const version = Number((this.writer ?? this.openWriter()).command("pragma data_version", true));
      // Each connection counts from its own start.
      return this.openings * 2 ** 32 + version;
    } catch {
      // The statement that the caller now runs will meet the same error, and report it.
      return null;
    }
  }

  get idleConnections(): number {
    return this.isReserved || this.path === null ? 0 : Number(this.writer !== null) + Number(this.reader !== null);
  }

  rest(): void {
    if (this.idleConnections > 0) this.close();
  }

  private close(): void {
    this.reader?.native.close();
    this.writer?.native.close();
    this.reader = null;
    this.writer = null;
    this.hasLocalState = false;
  }
}
