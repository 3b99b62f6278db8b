import type { Context } from "../../context/context.ts";

const MAX_URL_LENGTH = 500;
const LOOPBACK = /^(http:\/\/(?:localhost|127\.0\.0\.1|\[::1\]))(?::\d{1,5})?(?=[/?]|$)/;
const SCHEME = /^([a-z][a-z\d+.-]+):\/./i;

/** Schemes that a browser or the operating system acts on itself, so that they lead to no app of the client's. */
const NOT_AN_APP =
  /^(https?|wss?|s?ftps?|smb|nfs|afp|ssh|telnet|ldaps?|javascript|vbscript|livescript|data|blob|file|filesystem|content|about|view-source|jar|resource|intent|android-app|mailto|tel|sms|chrome|edge|microsoft-edge|search(-ms)?|shell|ms-.*|web\+.*)$/;

export const isLoopback = (uri: string): boolean => LOOPBACK.test(uri);

/** No fragment, and nothing that a browser would read otherwise than we do. */
const isPlain = (ctx: Context, text: string) =>
  text.length <= MAX_URL_LENGTH && !/[^\x21-\x7e]|[#\\]/.test(text) && ctx.program.host.parseUrl(text) !== null;

/** An https or http URL with no user name before its host. */
export const isPlainWebUrl = (ctx: Context, text: string): boolean =>
  /^https?:\/\/[^/?@]+([/?]|$)/.test(text) && isPlain(ctx, text);

/** The private-use scheme (RFC 8252) of an address such as `cursor://app/callback`; null if it has none. */
export function appSchemeOf(uri: string): string | null {
  const scheme = SCHEME.exec(uri)?.[1].toLowerCase();
  return scheme === undefined || NOT_AN_APP.test(scheme) ? null : scheme;
}

export function isAllowedRedirect(ctx: Context, uri: string): boolean {
  if (appSchemeOf(uri) !== null) return isPlain(ctx, uri);
  return isPlainWebUrl(ctx, uri) && (uri.startsWith("https://") || isLoopback(uri));
}

/** An app on the person's machine listens on whatever port is free (RFC 8252). */
export const isRegistered = (registered: readonly string[], uri: string): boolean =>
  registered.some((known) => known.replace(LOOPBACK, "$1") === uri.replace(LOOPBACK, "$1"));
