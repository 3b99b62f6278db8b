import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { andThen } from "../../context/waiting.ts";
import { ENDED_SESSIONS } from "../../db/own-schema.ts";
import type { TableAccess } from "../../db/own-tables.ts";
import type { Eventually } from "../../values/value.ts";
import { MAX_SESSION_SECONDS } from "./session-store.ts";

/** A record that sessions were ended: one session, one family, or all of a user's that began before some time. */
export interface Ending {
  readonly subject: string;
  readonly ended: number;
  /** The one family that a user's ending leaves alone. */
  readonly spared: string | null;
}

/**
 * A lookup's list of subjects is padded to a power of two, up to this, so that few different statements are prepared.
 */
const MAX_SUBJECTS = 256;

const SELECT = "select subject, ended, spared from _quillo_ended where subject in";

interface Batch {
  readonly subjects: Set<string>;
  readonly endings: Promise<Ending[]>;
}

/** What the system database remembers of cookie-store sessions: only their ends. */
export class EndedSessions {
  private readonly rows: TableAccess;
  private running: Promise<unknown> | null = null;
  private next: Batch | null = null;

  constructor(private readonly program: Program) {
    this.rows = program.db.ownTables.open(ENDED_SESSIONS);
  }

  /** While it stays the same, nothing has ended. Null if that cannot be told without asking. */
  version(): number | null {
    return this.rows.version();
  }

  /**
   * The endings of these subjects, and perhaps of others. Requests that come while a query is under way share the
   * next one, which starts after they came and so misses no ending that they should see.
   */
  find(subjects: readonly string[]): Eventually<Ending[]> {
    if (this.running === null) return this.ask(subjects);
    if (this.next === null || this.next.subjects.size + subjects.length > MAX_SUBJECTS)
      this.next = this.nextBatch(this.running);
    for (const subject of subjects) this.next.subjects.add(subject);
    return this.next.endings;
  }

  /** Gives 0 if the subject had already ended. */
  end(ctx: Context, subject: string): Eventually<number> {
    const now = this.program.host.now();
    const sql = `insert into _quillo_ended (subject, ended, expires) values (?, ?, ?)
      on conflict (subject) do nothing`;
    return this.rows.exec(ctx, sql, subject, now, forgottenAt(now));
  }

  forget(ctx: Context, subject: string): Eventually<number> {
    return this.rows.exec(ctx, "delete from _quillo_ended where subject = ?", subject);
  }

  /** Each ending of a user is later than the last, and so covers a session that began in the same millisecond. */
  endUser(ctx: Context, subject: string, spared: string | null): Eventually<number> {
    const now = this.program.host.now();
    const sql = `insert into _quillo_ended (subject, ended, spared, expires) values (?, ?, ?, ?)
      on conflict (subject) do update set
      ended = case when excluded.ended > _quillo_ended.ended then excluded.ended else _quillo_ended.ended + 1 end,
      spared = excluded.spared, expires = excluded.expires`;
    return this.rows.exec(ctx, sql, subject, now, spared, forgottenAt(now));
  }

  lastEnded(subject: string): Eventually<number> {
    return andThen(this.find([subject]), (endings) => endings.find((one) => one.subject === subject)?.ended ?? 0);
  }

  private nextBatch(running: Promise<unknown>): Batch {
    const subjects = new Set<string>();
    const endings = running.then(() => {
      if (this.next?.subjects === subjects) this.next = null;
      return this.ask([...subjects]);
    });
    return { subjects, endings };
  }

  private ask(subjects: readonly string[]): Eventually<Ending[]> {
    const count = 2 ** Math.ceil(Math.log2(Math.max(4, subjects.length)));
    const padded = Array.from({ length: count }, (_, index) => subjects[index] ?? subjects[0]);
    const sql = `${SELECT} (${"?, ".repeat(count - 1)}?)`;
    const endings = this.rows.query<Ending>(this.program.newContext(), sql, ...padded);
    if (endings instanceof Promise) {
      const done = () => {
        if (this.running === running) this.running = null;
      };
      const running: Promise<unknown> = endings.then(done, done);
      this.running = running;
    }
    return endings;
  }
}

const forgottenAt = (now: number) => now + MAX_SESSION_SECONDS * 1000;
