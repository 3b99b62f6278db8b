import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import type { Session } from "../../context/visitor.ts";
import { andThen, type Steps, settle, wait } from "../../context/waiting.ts";
import type { Eventually, Value } from "../../values/value.ts";
import { valuesNamed } from "../request/cookie-text.ts";
import { requestOf } from "../request/request.ts";
import { sessionTenant, type WebSettings } from "../settings.ts";
import { CookieStore } from "./cookie-store.ts";
import { isSecureByDefault } from "./cookies.ts";
import { visitorOf } from "./current-visitor.ts";
import { DbStore } from "./db-store.ts";
import type { SessionStore } from "./session-store.ts";

export type Ended =
  | { readonly tenant: string | null; readonly family: string }
  | { readonly tenant: string | null; readonly user: Value; readonly spared: string | null };

type EndListener = (ctx: Context, ended: Ended) => Eventually<unknown>;

/** More cookies of the one name than a browser would send are not looked up. */
const MAX_CANDIDATES = 8;

export class Sessions {
  private readonly listeners: EndListener[] = [];
  readonly dbStore: DbStore;
  private readonly cookieStore: CookieStore;

  constructor(
    program: Program,
    private readonly settings: WebSettings,
  ) {
    this.dbStore = new DbStore(program);
    this.cookieStore = new CookieStore(program);
  }

  get store(): SessionStore {
    return this.settings.sessionStore === "db" ? this.dbStore : this.cookieStore;
  }

  /** The listener is waited for before the session is ended. */
  onEnd(listener: EndListener): void {
    this.listeners.push(listener);
  }

  *announceEnd(ctx: Context, ended: Ended): Steps<void> {
    for (const listener of this.listeners) yield* wait(listener(ctx, ended));
  }
}

/** Browsers let no other host, and no page without TLS, set a cookie with the prefix. */
export const sessionCookieName = (ctx: Context): string =>
  ctx.program.settings.base === "" && isSecureByDefault(ctx) ? "__Host-quillo_session" : "quillo_session";

export function currentSession(ctx: Context): Eventually<Session | null> {
  const visitor = visitorOf(ctx);
  const tenant = sessionTenant(ctx);
  const known = visitor.session(tenant);
  const request = requestOf(ctx);
  if (known !== undefined || request === null || !visitor.hasBrowser) return known ?? null;
  request.usedVisitor = true;
  const cookies = valuesNamed(request.headers.cookie ?? "", sessionCookieName(ctx));
  const { store } = ctx.program.web.sessions;
  const found = cookies.length === 1 ? store.read(ctx, cookies[0]) : settle(onlyLiveOne(ctx, store, new Set(cookies)));
  return andThen(found, (session) => visitor.found(tenant, session));
}

/**
 * If two cookies name live sessions, a sibling subdomain planted one of them. There is no telling which, so neither is
 * used.
 */
function* onlyLiveOne(ctx: Context, store: SessionStore, cookies: Set<string>): Steps<Session | null> {
  if (cookies.size > MAX_CANDIDATES) return null;
  const live: Session[] = [];
  for (const cookie of cookies) {
    const session = yield* wait(store.read(ctx, cookie));
    if (session !== null) live.push(session);
  }
  return live.length === 1 ? live[0] : null;
}
