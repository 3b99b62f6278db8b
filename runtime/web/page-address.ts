import type { Context } from "../context/context.ts";
import { fail } from "../values/failure.ts";
import { requestOf } from "./request/request.ts";
import { asciiAddress } from "./request/url-text.ts";

/** A visitor chooses the Host header, and a job has none. So a link that is sent by mail should rest on `QUILLO_URL`. */
export function knownAddress(ctx: Context): string | null {
  const { host, settings, address } = ctx.program;
  const configured = host.env("QUILLO_URL");
  if (configured) {
    const parsed = /^https?:/i.test(configured) ? host.parseUrl(configured) : null;
    return (parsed ?? fail("QUILLO_URL must be an address such as https://shop.example")).origin + settings.base;
  }
  const request = requestOf(ctx);
  if (request?.headers.host)
    return `${request.message.isHttps ? "https" : "http"}://${request.headers.host}${settings.base}`;
  return settings.watch && address !== null ? address + settings.base : null;
}

export function pageUrl(ctx: Context, path?: string | null): string {
  const request = requestOf(ctx);
  const written = path ?? (request ? request.path + (request.queryString && `?${request.queryString}`) : "/");
  const site = knownAddress(ctx) ?? fail("outside a request, set QUILLO_URL to the site's address");
  return `${site}/${asciiAddress(written).replace(/^[/\\]+/, "")}`;
}
