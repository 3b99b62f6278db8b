// A sign-in in progress is kept in the visitor's browser, in one signed cookie for each, so that tabs do not clash.

import type { Context } from "../../context/context.ts";
import { isSecureByDefault, prepareCookie } from "../sessions/cookies.ts";
import { cookieOf } from "../sessions/current-visitor.ts";
import { isSigned, sign } from "../sessions/secret.ts";
import type { Attempt } from "./provider.ts";

const LIFETIME_SECONDS = 15 * 60;

/**
 * The `__Host-` prefix stops a sibling subdomain from planting its own cookie, which would sign the visitor in as
 * someone else.
 */
const cookieName = (ctx: Context, state: string) => `${isSecureByDefault(ctx) ? "__Host-" : ""}quillo_openid_${state}`;

const purposeOf = ({ tenant }: Context, redirectUri: string, state: string) =>
  JSON.stringify(["openid attempt", tenant, redirectUri, state]);

/** The state and nonce are seen in addresses. The verifier is seen only by the provider, when the code is redeemed. */
const attemptOf = ({ program }: Context, state: string): Attempt => ({
  state,
  nonce: sign(program, "openid nonce", state),
  verifier: sign(program, "openid verifier", state),
});

/** `next` is the path on this site that the visitor goes to afterwards. */
export function beginAttempt(ctx: Context, redirectUri: string, next: string): Attempt {
  const { host } = ctx.program;
  const state = host.secureToken(18, "base64url");
  const content = `${host.now() + 1000 * LIFETIME_SECONDS}.${host.toBase64Url(next)}`;
  const value = `${content}.${sign(ctx.program, purposeOf(ctx, redirectUri, state), content)}`;
  prepareCookie(ctx, { name: cookieName(ctx, state), value, maxAge: LIFETIME_SECONDS })();
  return attemptOf(ctx, state);
}

/** Null unless this browser began that attempt, a short while ago. */
export function endAttempt(ctx: Context, redirectUri: string, state: string): (Attempt & { next: string }) | null {
  const { host } = ctx.program;
  const name = cookieName(ctx, state);
  const [expires, next, signature = ""] = cookieOf(ctx, name)?.split(".") ?? [];
  if (!isSigned(ctx.program, purposeOf(ctx, redirectUri, state), `${expires}.${next}`, signature)) return null;
  prepareCookie(ctx, { name, value: "", maxAge: 0 })();
  return Number(expires) > host.now() ? { ...attemptOf(ctx, state), next: host.base64UrlToText(next) ?? "/" } : null;
}
