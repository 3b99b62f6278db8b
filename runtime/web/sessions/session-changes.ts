import type { Context } from "../../context/context.ts";
import { onceAcrossRuns } from "../../context/once-across-runs.ts";
import type { Session } from "../../context/visitor.ts";
import { andThen, type Steps, settle, wait } from "../../context/waiting.ts";
import { equals } from "../../values/compare.ts";
import { fail } from "../../values/failure.ts";
import { entryOf } from "../../values/map.ts";
import { durationSeconds } from "../../values/options.ts";
import type { Eventually, Value, ValueMap } from "../../values/value.ts";
import { sessionTenant } from "../settings.ts";
import { unsignedCookie } from "./cookie-store.ts";
import { isTooLateForCookies, prepareCookie } from "./cookies.ts";
import { visitorOf } from "./current-visitor.ts";
import type { DbStore } from "./db-store.ts";
import { sessionDataText, userKey } from "./session-data.ts";
import { MAX_SESSION_SECONDS, userOf } from "./session-store.ts";
import { currentSession, sessionCookieName } from "./sessions.ts";

const NO_DATA: ValueMap = {};

const usesDb = (ctx: Context) => ctx.program.web.settings.sessionStore === "db";

const freshId = (ctx: Context) => ctx.program.host.secureToken(usesDb(ctx) ? 32 : 16, "base64url");

interface SessionOptions {
  readonly store?: "cookie" | "db";
  readonly max_age?: number;
  readonly idle?: Value;
}

export function configureSessions(ctx: Context, options: SessionOptions): null {
  const web = ctx.program.web.settings;
  const store = options.store ?? web.sessionStore;
  if (options.idle !== undefined) {
    const idle = options.idle === false ? null : durationSeconds(options.idle, "option `idle`");
    if (idle && store !== "db")
      fail('option `idle` needs `store: "db"`: a cookie does not record when it was last used');
    web.idleSeconds = idle;
  }
  web.sessionSeconds = options.max_age ?? web.sessionSeconds;
  web.sessionStore = store;
  return null;
}

export const session = (ctx: Context): Eventually<ValueMap> =>
  andThen(currentSession(ctx), (current) => current?.data ?? NO_DATA);

function changeSession(ctx: Context, next: Session | null): void {
  const [visitor, tenant] = [visitorOf(ctx), sessionTenant(ctx)];
  const earlier = visitor.session(tenant) ?? null;
  ctx.transaction?.journal?.add(() => visitor.change(tenant, earlier));
  visitor.change(tenant, next);
}

/** Checks that the session's cookie can be sent, and gives a function that makes the change. Null ends the session. */
function prepareChange(ctx: Context, next: Session | null): () => void {
  // An ended session's cookie is dead even if it stays, so a tool can still sign out after its question.
  if (next === null && ctx.toolCall && isTooLateForCookies(ctx)) return () => changeSession(ctx, null);
  const maxAge = next ? Math.ceil((next.expires - ctx.program.host.now()) / 1000) : 0;
  const send = prepareCookie(ctx, { name: sessionCookieName(ctx), value: next ? cookieValue(ctx, next) : "", maxAge });
  return () => {
    send();
    changeSession(ctx, next);
  };
}

/** With no browser to send it to, it is made only to be checked, and that needs no key. */
function cookieValue(ctx: Context, next: Session): string {
  if (usesDb(ctx)) sessionDataText(next.data);
  if (visitorOf(ctx).hasBrowser || usesDb(ctx)) return ctx.program.web.sessions.store.cookieFor(ctx, next);
  return unsignedCookie(ctx, next);
}

function* endFamily(ctx: Context, family: string): Steps<void> {
  const sessions = ctx.program.web.sessions;
  yield* sessions.announceEnd(ctx, { tenant: sessionTenant(ctx), family });
  yield* wait(sessions.store.end(ctx, family));
}

/** A rollback may take away the new user's row, and the next person to sign up may be given the same id. */
function signOutIfUndone(ctx: Context, { family }: Session): void {
  if (ctx.transaction === null) return;
  const signOut = prepareChange(ctx, null);
  ctx.transaction.whenSettled((committed) => {
    if (!committed && visitorOf(ctx).session(sessionTenant(ctx))?.family === family) signOut();
  });
}

function* replace(ctx: Context, data: ValueMap, givenSeconds: number | undefined): Steps<null> {
  const { host } = ctx.program;
  const { store } = ctx.program.web.sessions;
  const { hasBrowser } = visitorOf(ctx);
  const old = yield* wait(currentSession(ctx));
  const user = entryOf(data, "user") ?? null;
  const kept = old !== null && equals(userOf(old), user) ? old : null;
  const started = kept?.started ?? (hasBrowser ? yield* wait(store.startFor(ctx, user)) : host.now());
  const seconds = givenSeconds ?? ctx.program.web.settings.sessionSeconds;
  const expires = host.now() + Math.ceil(1000 * Math.min(seconds ?? store.defaultSeconds, MAX_SESSION_SECONDS));
  const { id, family } = kept ?? { id: freshId(ctx), family: host.secureToken(16, "base64url") };
  const next = { id, family, data, started, expires, hasMaxAge: seconds !== null };
  const apply = prepareChange(ctx, next);
  if (kept === null && user !== null) signOutIfUndone(ctx, next);
  if (hasBrowser) {
    if (old !== null && kept === null) yield* endFamily(ctx, old.family);
    if (kept === null) yield* wait(store.add(ctx, next));
    else if (!visitorOf(ctx).isOverruled(sessionTenant(ctx))) yield* wait(store.update(ctx, next));
    if (usesDb(ctx)) ctx.transaction?.journal?.add(() => (kept ? store.update(ctx, kept) : store.end(ctx, family)));
  }
  apply();
  return null;
}

function* end(ctx: Context, lentFamily: string | null): Steps<null> {
  const apply = prepareChange(ctx, null);
  const family = visitorOf(ctx).hasBrowser ? (yield* wait(currentSession(ctx)))?.family : lentFamily;
  if (family) yield* endFamily(ctx, family);
  apply();
  return null;
}

export function setSession(ctx: Context, data: ValueMap | null, options: { max_age?: number } = {}): Eventually<null> {
  return settle(data === null ? end(ctx, null) : replace(ctx, data, options.max_age));
}

export function endSession(ctx: Context): Eventually<null> {
  const { lent } = visitorOf(ctx);
  return settle(end(ctx, lent?.tenant === sessionTenant(ctx) ? lent.session.family : null));
}

function* renew(ctx: Context): Steps<null> {
  const old = yield* wait(currentSession(ctx));
  if (old === null || !visitorOf(ctx).hasBrowser) return null;
  const fresh = { ...old, id: freshId(ctx) };
  const apply = prepareChange(ctx, fresh);
  const { store } = ctx.program.web.sessions;
  if (!(yield* store.renew(ctx, old, fresh))) return null;
  ctx.transaction?.journal?.add(() => store.undoRenewal(ctx, old, fresh));
  apply();
  return null;
}

export const renewSession = (ctx: Context): Eventually<null> => settle(renew(ctx));

function dbStoreFor(ctx: Context, what: string): DbStore {
  if (!usesDb(ctx)) fail(`${what} needs \`sessions({ store: "db" })\`: cookies keep no list of sessions`);
  return ctx.program.web.sessions.dbStore;
}

function* endMany(ctx: Context, user: Value, keepsCurrent: boolean, only: string | undefined): Steps<number | null> {
  const sessions = ctx.program.web.sessions;
  const current = yield* wait(currentSession(ctx));
  const own = current !== null && equals(userOf(current), user) ? current.family : null;
  const spared = keepsCurrent ? own : null;
  let count: number | null = 1;
  if (only === undefined) {
    yield* sessions.announceEnd(ctx, { tenant: sessionTenant(ctx), user, spared });
    const ended = yield* sessions.store.endAll(ctx, user, spared);
    count = yield* wait(onceAcrossRuns(ctx, ["ended sessions", userKey(user)], () => ended));
  } else {
    const live = yield* wait(onceAcrossRuns(ctx, ["sessions", userKey(user)], () => sessions.dbStore.list(ctx, user)));
    if (only === spared || !live.some(({ family }) => family === only)) return 0;
    yield* endFamily(ctx, only);
  }
  if (own !== null && own !== spared && own === (only ?? own)) changeSession(ctx, null);
  return count;
}

export function endSessions(
  ctx: Context,
  user: Value,
  { keep_current: keepsCurrent = false, id }: { keep_current?: boolean; id?: string | null } = {},
): Eventually<number | null> {
  // A missing form field must not turn "end this one" into "end them all".
  const only = id === null ? "" : id;
  if (only !== undefined) dbStoreFor(ctx, "option `id`");
  if (user === null) return usesDb(ctx) ? 0 : null;
  return settle(endMany(ctx, user, keepsCurrent, only));
}

function* list(ctx: Context, store: DbStore, user: Value): Steps<Value> {
  const current = yield* wait(currentSession(ctx));
  const seconds = (ms: number) => Math.floor(ms / 1000);
  const rows = (yield* wait(store.list(ctx, user))).map(({ family, created, seen, expires, ip, agent }) => ({
    id: family,
    created: seconds(created),
    seen: seconds(seen),
    expires: seconds(expires),
    ip,
    agent,
    current: family === current?.family,
  }));
  return rows.sort((a, b) => Number(b.current) - Number(a.current));
}

export const userSessions = (ctx: Context, user: Value): Eventually<Value> =>
  settle(list(ctx, dbStoreFor(ctx, "listing a user's sessions"), user));
