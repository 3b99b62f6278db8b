import type { Context } from "../../context/context.ts";
import { fail } from "../../values/failure.ts";
import { oneOrMany } from "../../values/list.ts";
import { entriesOf, entryOf, isMap, withoutEntry } from "../../values/map.ts";
import { durationSeconds, readOption } from "../../values/options.ts";
import { nestedText } from "../../values/print.ts";
import type { Value, ValueMap } from "../../values/value.ts";
import { requestOf } from "../request/request.ts";
import { pathSegments } from "../request/url-text.ts";
import { checkHeaderValue, readHeaders } from "../responses/headers.ts";
import { type ContentPolicy, DEFAULT_POLICY, type HeaderPolicy } from "./header-policy.ts";

const readPath = (path: string) =>
  path.startsWith("/") ? pathSegments(path) : fail(`the path must open with /, not ${nestedText(path)}`);

export function allowCrossSite(ctx: Context, path: string): null {
  ctx.program.web.settings.openToOtherSites.push(readPath(path));
  return null;
}

export function siteHeaders(ctx: Context, first?: Value, second?: Value): null {
  const [path, map] = second === undefined ? ["/", first] : [first, second];
  if (typeof path !== "string" || !isMap(map)) return fail("give a map of headers, or a path and such a map");
  const headers = readHeaders(ctx, map);
  if (headers.some(([name]) => name === "set-cookie")) {
    fail("`set-cookie` would give every visitor and every cache the same cookie: call `set_cookie` in a route");
  }
  const all = ctx.program.web.settings.siteHeaders;
  all.push({ under: readPath(path), headers });
  all.sort((a, b) => a.under.length - b.under.length);
  return null;
}

function changePolicy(ctx: Context, changes: Partial<HeaderPolicy>): null {
  const web = ctx.program.web.settings;
  const request = requestOf(ctx);
  if (request?.headIsOut) fail("the headers have been sent: call it before `stream` or `events`");
  if (request) request.policy = { ...(request.policy ?? web.policy), ...changes };
  else if (ctx.program.phase === "loading") web.policy = { ...web.policy, ...changes };
  else fail("it is for the top level or a request");
  return null;
}

const onlyFalse = (given: boolean) => given && fail("give a map of options, or false");

interface HeaderOptions {
  readonly frame?: string | boolean;
  readonly referrer_policy?: string | boolean;
  readonly hsts?: Value;
}

const notTrue = (name: string, given?: string | boolean) =>
  given === true ? fail(`option \`${name}\` takes the header's value, or false`) : given;

export function securityHeaders(ctx: Context, given: HeaderOptions | boolean): null {
  if (typeof given === "boolean") return changePolicy(ctx, { frame: onlyFalse(given), referrer: false, hsts: false });
  const changes = {
    frame: notTrue("frame", given.frame),
    referrer: notTrue("referrer_policy", given.referrer_policy),
    hsts: readHsts(given.hsts),
  };
  return changePolicy(ctx, Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined)));
}

function readHsts(value: Value | undefined): string | false | undefined {
  if (value === undefined || typeof value === "boolean") return value && DEFAULT_POLICY.hsts;
  if (typeof value === "string" && /max-age=\d/i.test(value))
    return checkHeaderValue("strict-transport-security", value);
  return `max-age=${Math.ceil(durationSeconds(value, 'option `hsts`, unless it is false or "max-age=...",'))}`;
}

/** Stands for the nonce. No source can hold it. */
const NONCE = "\n";

function readSources(directive: string, value: Value): string[] {
  return oneOrMany(value).map((source) =>
    typeof source === "string" && !/[;,\p{Cc}]/u.test(source)
      ? source
      : fail(`\`${directive}\` takes text with no ; or , in it, or a list of such, not ${nestedText(source)}`),
  );
}

function readContentPolicy(given: ValueMap): ContentPolicy {
  const reportOnly = readOption("report_only", entryOf(given, "report_only") ?? null, { type: "bool" });
  const ownScripts = ["'self'", `'nonce-${NONCE}'`];
  const directives = new Map([
    ["script-src", ownScripts],
    ["object-src", ["'none'"]],
    ["base-uri", ["'self'"]],
    ["frame-ancestors", ["'self'"]],
  ]);
  let choosesFraming = false;
  for (const [key, value] of entriesOf(withoutEntry(given, "report_only"))) {
    if (!/^[a-z]+(?:[_-][a-z]+)*$/.test(key)) fail(`${nestedText(key)} is no directive`);
    if (value === null) continue;
    const name = key.replaceAll("_", "-");
    const sources = value === true ? [] : readSources(key, value);
    directives.set(name, name === "script-src" ? [...ownScripts, ...sources] : sources);
    choosesFraming ||= name === "frame-ancestors" && !reportOnly;
  }
  const text = [...directives].map(([name, sources]) => [name, ...sources].join(" ").trim()).join("; ");
  const header = reportOnly ? "content-security-policy-report-only" : "content-security-policy";
  return { header, aroundNonce: text.split(NONCE), choosesFraming };
}

export const csp = (ctx: Context, given: ValueMap | boolean = {}): null =>
  changePolicy(ctx, { content: typeof given === "boolean" ? onlyFalse(given) : readContentPolicy(given) });

export const cspNonce = (ctx: Context): string =>
  requestOf(ctx)?.nonce() ?? ctx.program.host.secureToken(18, "base64url");
