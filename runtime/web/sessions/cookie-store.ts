import QuickLRU from "quick-lru";
import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import type { Session } from "../../context/visitor.ts";
import { andThen, type Steps, wait } from "../../context/waiting.ts";
import type { Eventually, Value } from "../../values/value.ts";
import { sessionTenant } from "../settings.ts";
import { EndedSessions, type Ending } from "./ended-sessions.ts";
import { isSigned, sign } from "./secret.ts";
import { sessionDataFrom, sessionDataText, userKey } from "./session-data.ts";
import { type SessionStore, userOf } from "./session-store.ts";

const FORMAT = "1";
const MAX_REMEMBERED = 10_000;

/** A cookie whose signature has been checked. */
interface Verified {
  readonly tenant: string | null;
  readonly session: Session;
  /** The endings that would concern it: its id's, its family's and its user's. */
  readonly subjects: readonly string[];
  /** The version of the endings at which it was last found live. */
  liveAt: number | null;
}

/** The cookie is `1.ID.FAMILY.STARTED.EXPIRES.HAS_MAX_AGE.DATA.SIGNATURE`, with the data as JSON in base64url. */
export class CookieStore implements SessionStore {
  readonly defaultSeconds = 30 * 86_400;
  private readonly ended: EndedSessions;
  private readonly verified = new QuickLRU<string, Verified>({ maxSize: MAX_REMEMBERED });

  constructor(private readonly program: Program) {
    this.ended = new EndedSessions(program);
  }

  read(ctx: Context, cookie: string): Eventually<Session | null> {
    const remembered = this.verified.get(cookie);
    const known = remembered?.tenant === sessionTenant(ctx) ? remembered : this.verify(ctx, cookie);
    if (known === null || known.session.expires <= this.program.host.now()) return null;
    const version = this.ended.version();
    if (version !== null && version === known.liveAt) return known.session;
    return andThen(this.ended.find(known.subjects), (endings) => {
      if (endings.some((ending) => ends(ending, known))) return null;
      known.liveAt = version;
      return known.session;
    });
  }

  isLive(ctx: Context, session: Session): Eventually<boolean> {
    return andThen(this.read(ctx, this.cookieFor(ctx, session)), (found) => found !== null);
  }

  cookieFor(ctx: Context, session: Session): string {
    const text = unsignedCookie(ctx, session);
    return `${text}.${sign(this.program, this.purpose(ctx), text)}`;
  }

  startFor(ctx: Context, user: Value): Eventually<number> {
    const now = this.program.host.now();
    if (user === null) return now;
    return andThen(this.ended.lastEnded(userSubject(ctx, user)), (ended) => Math.max(now, ended + 1));
  }

  add(): void {}

  update(): void {}

  *renew(ctx: Context, old: Session): Steps<boolean> {
    return (yield* wait(this.ended.end(ctx, `id:${old.id}`))) > 0;
  }

  undoRenewal(ctx: Context, old: Session): Eventually<unknown> {
    return this.ended.forget(ctx, `id:${old.id}`);
  }

  end(ctx: Context, family: string): Eventually<unknown> {
    return this.ended.end(ctx, `family:${family}`);
  }

  *endAll(ctx: Context, user: Value, spared: string | null): Steps<null> {
    yield* wait(this.ended.endUser(ctx, userSubject(ctx, user), spared));
    return null;
  }

  private purpose(ctx: Context): string {
    return `session\n${sessionTenant(ctx) ?? ""}\n${this.program.settings.base}`;
  }

  private verify(ctx: Context, cookie: string): Verified | null {
    const mark = cookie.lastIndexOf(".");
    const text = cookie.slice(0, mark);
    if (!text.startsWith(`${FORMAT}.`) || !isSigned(this.program, this.purpose(ctx), text, cookie.slice(mark + 1))) {
      return null;
    }
    const [, id, family, started, expires, hasMaxAge, encoded] = text.split(".");
    const data = sessionDataFrom(this.program.host.base64UrlToText(encoded) as string);
    const session = {
      id,
      family,
      data,
      started: Number(started),
      expires: Number(expires),
      hasMaxAge: hasMaxAge === "1",
    };
    const user = userOf(session);
    const subjects = [`id:${id}`, `family:${family}`, ...(user === null ? [] : [userSubject(ctx, user)])];
    const known = { tenant: sessionTenant(ctx), session, subjects, liveAt: null };
    this.verified.set(cookie, known);
    return known;
  }
}

export function unsignedCookie(ctx: Context, { id, family, started, expires, hasMaxAge, data }: Session): string {
  const encoded = ctx.program.host.toBase64Url(sessionDataText(data));
  return [FORMAT, id, family, started, expires, Number(hasMaxAge), encoded].join(".");
}

const userSubject = (ctx: Context, user: Value) =>
  `user:${sessionTenant(ctx) ?? ""}:${ctx.program.host.sha256(userKey(user), "base64url")}`;

function ends({ subject, ended, spared }: Ending, { session, subjects }: Verified): boolean {
  if (!subjects.includes(subject)) return false;
  return !subject.startsWith("user:") || (session.started <= ended && session.family !== spared);
}
