import type { Context } from "../context/context.ts";
import { andThen } from "../context/waiting.ts";
import type { Head } from "../values/head-tags.ts";
import type { Eventually, Fn, Value, ValueMap } from "../values/value.ts";
import { DEFAULT_POLICY, type HeaderPolicy } from "./protection/header-policy.ts";
import type { WebRequest } from "./request/request.ts";
import type { Catalogue } from "./translations/catalogue.ts";

export interface SiteHeaders {
  readonly under: readonly string[];
  /** Null removes a header. */
  readonly headers: readonly (readonly [string, string | null])[];
}

/** What a program's top level has said about all its requests. */
export class WebSettings {
  tenantOf: ((ctx: Context, request: WebRequest) => Eventually<string | null>) | null = null;
  /** Set when tenants are the subdomains of a domain that the program names. */
  tenantOfHost: ((request: WebRequest) => string | null) | null = null;
  /** Whether one sign-in holds for every tenant. */
  sharesSession = false;
  /** What answers a GET of each path that a builtin serves, such as those of `openid_sign_in`. */
  readonly ownPages = new Map<string, (ctx: Context, request: WebRequest) => Eventually<Value>>();
  /** Set by `stub_openid` in a test: what every provider says of whoever signs in. */
  stubbedClaims: ValueMap | null = null;
  /** Set by `translations` and `locale_from`. */
  catalogue: Catalogue | null = null;
  localeRule: Fn | null = null;
  errorPage: Fn | null = null;
  /** Set once the program has called `page_head`. */
  addHead: ((ctx: Context, markup: string) => string) | null = null;
  defaultHead: Head = {};
  policy: HeaderPolicy = DEFAULT_POLICY;
  /** The one that wins comes last. */
  readonly siteHeaders: SiteHeaders[] = [];
  /** Paths, as segments, that other sites may post forms to. */
  readonly openToOtherSites: (readonly string[])[] = [];
  sessionStore: "cookie" | "db" = "cookie";
  sessionSeconds: number | null = null;
  /** Null for no limit. */
  idleSeconds: number | null = 30 * 60;
}

/** Whether this answer has a content security policy, so that an inline script needs the nonce. */
export const sendsNonce = (ctx: Context): boolean =>
  ((ctx.request as WebRequest | null)?.policy ?? ctx.program.web.settings.policy).content !== false;

/** Sets the tenant that the request is for. */
export function findTenant(ctx: Context): Eventually<void> {
  return andThen(ctx.program.web.settings.tenantOf?.(ctx, ctx.request as WebRequest) ?? null, (tenant) => {
    ctx.tenant = tenant;
  });
}

/** The tenant that the visitor's session belongs to: none, if the tenants share one. */
export const sessionTenant = ({ program, tenant }: Context): string | null =>
  tenant === null || program.web.settings.sharesSession ? null : tenant;
