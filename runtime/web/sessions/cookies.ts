import { stringifySetCookie } from "cookie";
import type { Context } from "../../context/context.ts";
import { percentEncoded } from "../../values/escape.ts";
import { fail } from "../../values/failure.ts";
import { nestedText, textOf } from "../../values/print.ts";
import type { Value } from "../../values/value.ts";
import { requestOf } from "../request/request.ts";
import { TOKEN } from "../responses/headers.ts";
import { visitorOf } from "./current-visitor.ts";

/** Browsers drop a cookie of over 4,096 bytes without a word. */
const MAX_COOKIE_BYTES = 3900;

export interface Cookie {
  readonly name: string;
  /** Already encoded. */
  readonly value: string;
  readonly maxAge?: number;
  readonly path?: string;
  readonly domain?: string;
  readonly httpOnly?: boolean;
  readonly sameSite?: "Lax" | "Strict" | "None";
  readonly secure?: boolean;
}

export function isSecureByDefault(ctx: Context): boolean {
  const { watch, plainHttp } = ctx.program.settings;
  return !(watch || plainHttp || requestOf(ctx)?.isLocal);
}

/**
 * Whether the response's headers are already sent. Always false for a caller with a token, who gets no cookies anyway.
 */
export const isTooLateForCookies = (ctx: Context): boolean =>
  requestOf(ctx)?.headIsOut === true && visitorOf(ctx).hasBrowser;

/** Validates a cookie, and gives a function that adds it to the response. */
export function prepareCookie(ctx: Context, cookie: Cookie): () => void {
  const { name, value, maxAge, domain, httpOnly = true, sameSite = "Lax" } = cookie;
  const request = requestOf(ctx);
  const isHostOnly = /^__Host-/i.test(name);
  const path = cookie.path ?? (isHostOnly ? "/" : ctx.program.settings.base || "/");
  const mustBeSecure = sameSite === "None" || isHostOnly || /^__Secure-/i.test(name);
  const secure = mustBeSecure || (cookie.secure ?? isSecureByDefault(ctx));

  if (!TOKEN.test(name)) fail(`${nestedText(name)} is no cookie name: use letters, digits, _ and -`);
  if (!/^\/[ -:=-~]*$/.test(path)) fail(`option \`path\` must open with / and be plain ASCII, not ${nestedText(path)}`);
  if (
    domain !== undefined &&
    !/^(?:\.?[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?)(?:\.[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?)*$/i.test(domain)
  ) {
    fail(`option \`domain\` must be a host name, not ${nestedText(domain)}`);
  }
  if (isHostOnly && (path !== "/" || domain !== undefined))
    fail("browsers drop a __Host- cookie with a path or domain");
  if (isTooLateForCookies(ctx)) {
    fail(
      ctx.toolCall
        ? "this client's question has already sent the headers, so no cookie can be set after it"
        : "the headers have been sent, so no cookie can be set: set it before `stream` or `events`",
    );
  }

  const attributes = { maxAge, path, domain, httpOnly, secure, sameSite: sameSite.toLowerCase() as "lax" };
  const line = stringifySetCookie({ name, value, ...attributes }, { encode: (encoded) => encoded });
  if (line.length > MAX_COOKIE_BYTES)
    fail(`the cookie \`${name}\` would be ${line.length} bytes, and 3,900 is the most`);
  return () => {
    if (request) request.usedVisitor = true;
    const [visitor, key] = [visitorOf(ctx), `${name};${path};${domain?.toLowerCase()}`];
    const earlier = visitor.cookies?.get(key);
    ctx.transaction?.journal?.add(() => (earlier ? visitor.setCookie(key, earlier) : visitor.cookies?.delete(key)));
    visitor.setCookie(key, line);
  };
}

interface CookieOptions {
  readonly max_age?: number;
  readonly path?: string;
  readonly domain?: string;
  readonly http_only?: boolean;
  readonly same_site?: "Lax" | "Strict" | "None";
  readonly secure?: boolean;
}

export function setCookie(ctx: Context, name: string, value: Value = null, options: CookieOptions = {}): null {
  const { max_age: seconds, path, domain, http_only: httpOnly, same_site: sameSite, secure } = options;
  prepareCookie(ctx, {
    name,
    value: value === null ? "" : percentEncoded(textOf(value, ctx.mask)),
    maxAge: seconds && Math.min(Math.ceil(seconds), Number.MAX_SAFE_INTEGER),
    path,
    domain,
    httpOnly,
    sameSite,
    secure,
  })();
  return null;
}

export const deleteCookie = (ctx: Context, name: string, options: CookieOptions = {}): null =>
  setCookie(ctx, name, null, { ...options, max_age: 0 });
