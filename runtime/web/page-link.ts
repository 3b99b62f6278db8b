// A visitor chooses the Host header. If `POST /forgot` built its mail's link from a forged one, the reset token would go
// to the forger's site when its owner clicked. A GET only shows the address to whoever sent that header.

import type { Context } from "../context/context.ts";
import { fail } from "../values/failure.ts";
import { pageUrl } from "./page-address.ts";
import { requestOf } from "./request/request.ts";

/** `page_url`. */
export function pageLink(ctx: Context, path?: string | null): string {
  const { program, tenant } = ctx;
  const request = requestOf(ctx);
  if (request && !program.host.env("QUILLO_URL") && !request.isLocal) {
    const isTenantsHost = tenant !== null && program.web.settings.tenantOfHost?.(request) === tenant;
    if (!request.onlyReads && !isTenantsHost)
      fail("set QUILLO_URL to the site's address: a link that may be mailed or stored cannot rest on the Host header");
  }
  return pageUrl(ctx, path);
}
