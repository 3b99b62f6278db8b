import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import type { Session } from "../../context/visitor.ts";
import { andThen, type Steps, settle, wait } from "../../context/waiting.ts";
import { SESSIONS } from "../../db/own-schema.ts";
import type { TableAccess } from "../../db/own-tables.ts";
import type { Eventually, Value } from "../../values/value.ts";
import { requestOf } from "../request/request.ts";
import { sessionTenant } from "../settings.ts";
import { sessionDataFrom, sessionDataText, userKey } from "./session-data.ts";
import { type SessionStore, userOf } from "./session-store.ts";

interface Row {
  family: string;
  data: string;
  created: number;
  seen: number;
  expires: number;
  has_max_age: number;
  ip: string | null;
  agent: string | null;
}

/** `seen` is written at most this often for a session. */
const SEEN_STEP_MS = 1000;
const MAX_AGENT_LENGTH = 512;

const LIVE = "tenant = ? and expires > ? and seen > ?";

/** The cookie is random, and the row is kept under its hash, so a copy of the table signs no one in. */
export class DbStore implements SessionStore {
  readonly defaultSeconds = 12 * 3600;
  private readonly rows: TableAccess;
  /** The same table, for a write that a power cut may lose. */
  private readonly laxRows: TableAccess;

  constructor(private readonly program: Program) {
    this.rows = program.db.ownTables.open(SESSIONS);
    this.laxRows = program.db.ownTables.open({ ...SESSIONS, durable: false });
  }

  read(ctx: Context, id: string): Eventually<Session | null> {
    if (!/^[\w-]{43}$/.test(id)) return null;
    const hash = this.hash(id);
    const sql = `select family, data, created, seen, expires, has_max_age from _quillo_sessions where hash = ? and ${LIVE}`;
    return andThen(this.rows.one<Row>(ctx, sql, hash, ...this.live(ctx)), (row) => {
      if (row === null) return null;
      const { family, created: started, expires } = row;
      const session = {
        id,
        family,
        data: sessionDataFrom(row.data),
        started,
        expires,
        hasMaxAge: row.has_max_age === 1,
      };
      const now = this.program.host.now();
      if (now - row.seen < Math.min(SEEN_STEP_MS, this.idleMs() / 10)) return session;
      const touch = "update _quillo_sessions set seen = ?, ip = ?, agent = ? where hash = ?";
      return andThen(this.laxRows.exec(ctx, touch, now, ...device(ctx), hash), () => session);
    });
  }

  isLive(ctx: Context, { id }: Session): Eventually<boolean> {
    const sql = `select family from _quillo_sessions where hash = ? and ${LIVE}`;
    return andThen(this.rows.one(ctx, sql, this.hash(id), ...this.live(ctx)), (row) => row !== null);
  }

  cookieFor(_: Context, session: Session): string {
    return session.id;
  }

  startFor(): number {
    return this.program.host.now();
  }

  add(ctx: Context, session: Session): Eventually<unknown> {
    const { id, family, data, started, expires, hasMaxAge } = session;
    const who = [this.hash(id), sessionTenant(ctx) ?? "", family, this.userColumn(userOf(session))];
    const times = [started, started, expires, Number(hasMaxAge)];
    const sql = `insert into _quillo_sessions (hash, tenant, family, "user", data, created, seen, expires, has_max_age,
      ip, agent) values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;
    return this.rows.exec(ctx, sql, ...who, sessionDataText(data), ...times, ...device(ctx));
  }

  update(ctx: Context, { id, data, expires, hasMaxAge }: Session): Eventually<unknown> {
    const sql = "update _quillo_sessions set data = ?, expires = ?, has_max_age = ?, seen = ? where hash = ?";
    const now = this.program.host.now();
    return this.rows.exec(ctx, sql, sessionDataText(data), expires, Number(hasMaxAge), now, this.hash(id));
  }

  *renew(ctx: Context, old: Session, fresh: Session): Steps<boolean> {
    const sql = "update _quillo_sessions set hash = ? where hash = ?";
    return (yield* wait(this.rows.exec(ctx, sql, this.hash(fresh.id), this.hash(old.id)))) > 0;
  }

  undoRenewal(ctx: Context, old: Session, fresh: Session): Eventually<unknown> {
    return settle(this.renew(ctx, fresh, old));
  }

  end(ctx: Context, family: string): Eventually<unknown> {
    return this.rows.exec(ctx, "delete from _quillo_sessions where family = ?", family);
  }

  *endAll(ctx: Context, user: Value, spared: string | null): Steps<number> {
    // Delete the sessions that have timed out as well, since raising the option `idle` would revive them.
    const sql = `delete from _quillo_sessions where "user" = ? and tenant = ? and family <> ? returning expires, seen`;
    const [tenant, now, idleSince] = this.live(ctx);
    const rows = yield* wait(this.rows.query<Row>(ctx, sql, this.userColumn(user), tenant, spared ?? ""));
    return rows.filter(({ expires, seen }) => expires > now && seen > idleSince).length;
  }

  /** A user's live sessions, last used first. */
  list(ctx: Context, user: Value): Eventually<Omit<Row, "data" | "has_max_age">[]> {
    const sql = `select family, created, seen, expires, ip, agent from _quillo_sessions
      where "user" = ? and ${LIVE} order by seen desc, created desc, family`;
    return this.rows.query<Row>(ctx, sql, this.userColumn(user), ...this.live(ctx));
  }

  private hash(id: string): string {
    return this.program.host.sha256(id, "hex");
  }

  /** A user may be any value, and longer than an index takes. */
  private userColumn(user: Value): string | null {
    return user === null ? null : this.program.host.sha256(userKey(user), "hex");
  }

  private idleMs(): number {
    return (this.program.web.settings.idleSeconds ?? Number.POSITIVE_INFINITY) * 1000;
  }

  private live(ctx: Context): [tenant: string, now: number, idleSince: number] {
    const now = this.program.host.now();
    return [sessionTenant(ctx) ?? "", now, Math.floor(Math.max(0, now - this.idleMs()))];
  }
}

function device(ctx: Context): [ip: string | null, agent: string | null] {
  const message = requestOf(ctx)?.message;
  return [message?.ip ?? null, message?.headers["user-agent"]?.slice(0, MAX_AGENT_LENGTH) ?? null];
}
