import type { Context } from "../../context/context.ts";
import { schemeOf } from "../../values/escape.ts";
import { fail } from "../../values/failure.ts";
import { mapFrom } from "../../values/map.ts";
import { nestedText } from "../../values/print.ts";
import { type Fn, type Int, Response, type Value, type ValueMap } from "../../values/value.ts";
import { asciiAddress, withoutDots } from "../request/url-text.ts";
import { readHeaders } from "./headers.ts";
import { withStatus } from "./responses.ts";
import { checkStatus, REDIRECTS } from "./status.ts";

const SCRIPT_SCHEMES = ["javascript", "vbscript", "data"];

function refuseScript(url: string): void {
  const scheme = schemeOf(url);
  if (scheme !== null && SCRIPT_SCHEMES.includes(scheme)) fail(`a ${scheme}: address could run a script`);
}

export function headerMap(ctx: Context, given: ValueMap | null | undefined): ValueMap {
  const headers = readHeaders(ctx, given).filter(([, value]) => value !== null);
  for (const [name, value] of headers) if (name === "location") refuseScript(value as string);
  return mapFrom(headers);
}

export function respond(ctx: Context, status: Int, body: Value = null, headers?: ValueMap | null): Response {
  checkStatus(status);
  return withStatus(Number(status), body, headerMap(ctx, headers));
}

export function redirect(ctx: Context, url: string, status: Int = 303): Response {
  if (!REDIRECTS.includes(status)) fail(`the status must be one of ${REDIRECTS.join(", ")}, not ${status}`);
  if (/\p{Cc}/u.test(url)) fail(`the address ${nestedText(url)} holds a control character`);
  refuseScript(url);
  const address = /^\/(?!\/)/.test(url) ? keptOnSite(url) : asBrowsersRead(ctx, url);
  return new Response(Number(status), { location: asciiAddress(address) }, null);
}

const AUTHORITY = /^((?:https?:)?)[/\\]{2,}([^/\\?#]*@|)([^/\\?#]*)(\\?)/i;

/**
 * Replaces a backslash before the path with a slash. Browsers do that themselves and other clients do not, and all must
 * go to the same host.
 */
function asBrowsersRead(ctx: Context, url: string): string {
  const found = AUTHORITY.exec(url);
  if (found === null) return url.replace(/^(https?:|)\\/i, "$1/");
  const [whole, scheme, user, host, backslash] = found;
  return `${scheme}//${user}${/[^ -~]/.test(host) ? inPunycode(ctx, host) : host}${backslash && "/"}${url.slice(whole.length)}`;
}

function inPunycode(ctx: Context, hostAndPort: string): string {
  const [, name, port] = /^(.*?)(:\d*|)$/s.exec(hostAndPort) as string[];
  const parsed = ctx.program.host.parseUrl(`http://${name}`) ?? fail(`${nestedText(name)} is no host name`);
  return parsed.origin.slice("http://".length) + port;
}

/** A browser reads the segment `%2e%2e` as `..`. */
const withPlainDots = (segment: string) => segment.replace(/^(?:\.|%2e){1,2}$/i, decodeURIComponent);

/** Takes out what a browser or a proxy could turn into `//another.site`. */
function keptOnSite(url: string): string {
  const end = url.search(/[?#]|$/);
  const segments = url.slice(1, end).split("/").map(withPlainDots);
  // `/a/b/..` is the folder `/a/`.
  if (segments.at(-1) === "." || segments.at(-1) === "..") segments.push("");
  const kept = withoutDots(segments).filter((segment) => segment !== "..");
  // A browser reads a backslash in a path as a slash.
  return `/${kept.join("/").replace(/^\/+/, "").replace(/^\\/, "%5C")}${url.slice(end)}`;
}

export function errorPage(ctx: Context, page: Fn): null {
  ctx.program.web.settings.errorPage = page;
  return null;
}
