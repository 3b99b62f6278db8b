import type { Context } from "../context/context.ts";
import { andThen, settle } from "../context/waiting.ts";
import { tenantsOf } from "../db/calls.ts";
import { databaseResult } from "../db/errors.ts";
import { isTenantName } from "../db/tenant-name.ts";
import { fail } from "../values/failure.ts";
import { nestedText } from "../values/print.ts";
import { ErrorValue, type Eventually, type Fn, type Value } from "../values/value.ts";
import type { WebRequest } from "./request/request.ts";

const tenantOrNone = (name: Value) => (isTenantName(name) ? name : null);

export function tenantFrom(ctx: Context, source: string | Fn, options: { shared_session?: boolean } = {}): null {
  const settings = ctx.program.web.settings;
  settings.sharesSession = options.shared_session ?? false;
  if (typeof source !== "string") {
    settings.tenantOf = (inRequest, request) => andThen(source(inRequest, request.whole()), tenantOrNone);
    return null;
  }
  if (settings.sharesSession)
    fail("`shared_session` is for tenants on one host: a browser keeps each subdomain's cookies apart");
  if (!/^[a-z\d_-]+(\.[a-z\d_-]+)*$/i.test(source)) {
    fail(`it takes a bare domain such as "example.com", with no scheme, port or wildcard, not ${nestedText(source)}`);
  }
  const suffix = `.${source.toLowerCase()}`;
  const tenantOfHost = ({ headers }: WebRequest) => {
    const host = (headers.host ?? "").toLowerCase().replace(/\.?(:\d*)?$/, "");
    return host.endsWith(suffix) ? tenantOrNone(host.slice(0, -suffix.length)) : null;
  };
  settings.tenantOfHost = tenantOfHost;
  settings.tenantOf = (_, request) => tenantOfHost(request);
  return null;
}

function checkName(name: string): void {
  if (isTenantName(name)) return;
  fail(`${nestedText(name)} is no tenant's name: use 1 to 63 of a-z, 0-9, - and _, with a letter or digit first`);
}

export function withTenant(caller: Context, name: string, work: Fn): Eventually<Value> {
  checkName(name);
  const ctx = caller.child();
  ctx.tenant = name;
  if (ctx.program.db.databases.tenantTargets === null) return work(ctx);
  const ensured = databaseResult(ctx, () => settle(tenantsOf(ctx).ensure(ctx, name)));
  return andThen(ensured, (error) => (error instanceof ErrorValue ? error : work(ctx)));
}

export function newTenant(ctx: Context, name: string, setUp: Fn): Eventually<Value> {
  checkName(name);
  return databaseResult(ctx, () => settle(tenantsOf(ctx).createTenant(ctx, name, setUp)));
}
