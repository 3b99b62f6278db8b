import type { Context } from "../../context/context.ts";
import { equalInConstantTime } from "../../context/host-crypto.ts";
import type { Session } from "../../context/visitor.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import type { WebRequest } from "../../web/request/request.ts";
import { actAs } from "../../web/sessions/current-visitor.ts";
import { userOf } from "../../web/sessions/session-store.ts";
import { currentSession } from "../../web/sessions/sessions.ts";
import { findTenant } from "../../web/settings.ts";
import { type Caller, FULL_SCOPE, userLimitKey, WATCH_CALLER } from "../caller.ts";
import { userText } from "../tokens/token.ts";

const BEARER = /^bearer\b */i;

/** Any other scheme is ignored, since it may be meant for a proxy, such as the password of a staging site. */
export const hasBearerToken = ({ headers }: WebRequest): boolean => BEARER.test(headers.authorization ?? "");

/** Finds who is calling, and gives the context their tenant and session. Null if they have no good token or session. */
export function* authenticate(ctx: Context, request: WebRequest): Steps<Caller | null> {
  if (!hasBearerToken(request)) {
    yield* wait(findTenant(ctx));
    return request.isCrossSite ? null : cookieCaller(yield* wait(currentSession(ctx)));
  }
  const text = (request.headers.authorization as string).replace(BEARER, "");
  const { watchToken } = ctx.program.settings;
  if (watchToken !== null && equalInConstantTime(text, watchToken)) {
    // Under DNS rebinding a page's Origin and Host agree, so the Host has to be this machine's own.
    if (!request.isLocal) return null;
    actAs(ctx, null);
    yield* wait(findTenant(ctx));
    return WATCH_CALLER;
  }
  const verified = yield* wait(ctx.program.mcp.tokens.verify(ctx, text));
  if (verified === null) return null;
  const { tenant, family, session, made, expires } = verified.token;
  ctx.tenant = tenant;
  actAs(ctx, { id: family, family, data: session, started: made, expires, hasMaxAge: true });
  return verified.caller;
}

/** The same for a request that has been authenticated once, and has since run a tool. */
export function* authenticateAgain(ctx: Context, request: WebRequest): Steps<Caller | null> {
  const cameWithCookie = ctx.visitor === null;
  return cameWithCookie ? cookieCaller(yield* wait(currentSession(ctx))) : yield* authenticate(ctx, request);
}

export function cookieCaller(session: Session | null): Caller | null {
  const user = userOf(session);
  if (session === null || user === null) return null;
  const limitKey = userLimitKey(userText(user));
  return { key: `session:${session.family}`, user, tokenId: null, scope: FULL_SCOPE, limitKey };
}
