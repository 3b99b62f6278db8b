import type { Context } from "../../context/context.ts";
import { type Steps, wait } from "../../context/waiting.ts";
import { fail } from "../../values/failure.ts";
import { oneOrMany } from "../../values/list.ts";
import { nestedText } from "../../values/print.ts";
import type { Fn, Value } from "../../values/value.ts";
import type { WebRequest } from "../../web/request/request.ts";

const LOCAL_ORIGIN = /^http:\/\/(([a-z0-9_-]+\.)*localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/;

/** Each address that the value of option `url` gives, as an origin followed by `--base`. */
export function readAddresses(ctx: Context, value: Value): string[] {
  const { host, settings } = ctx.program;
  return oneOrMany(value).map((text) => {
    const url = typeof text === "string" ? host.parseUrl(text) : null;
    const isSafe = url && (url.origin.startsWith("https://") || LOCAL_ORIGIN.test(url.origin));
    const path = url?.href.slice(url.origin.length).replace(/\/$/, "");
    if (url && isSafe && (path === "" || path === settings.base)) return url.origin + settings.base;
    return fail(
      `\`mcp_oauth\`: \`url\` must be an https address with no path, such as "https://app.example", not ${nestedText(text)}`,
    );
  });
}

/**
 * The addresses at which this tenant is served, the one that the request was sent to first. A Host header only ever
 * chooses among them, since anyone can send any. Empty where OAuth is not served.
 */
export function* addressesFor(ctx: Context, request: WebRequest, url: readonly string[] | Fn | null): Steps<string[]> {
  const { host, settings } = ctx.program;
  if (url === null) {
    const origin = request.isLocal && host.parseUrl(`http://${request.headers.host}`)?.origin;
    return origin ? [origin + settings.base] : [];
  }
  const addresses = typeof url === "function" ? readAddresses(ctx, (yield* wait(url(ctx, ctx.tenant))) ?? []) : url;
  const sentTo = (request.headers["x-forwarded-host"] ?? request.headers.host)?.toLowerCase();
  const isSentTo = (address: string) => address.split("/")[2] === sentTo;
  return [...addresses.filter(isSentTo), ...addresses.filter((address) => !isSentTo(address))];
}
