// A `server fn mcp` can be called in two ways. A page's call must pass that page's middleware, but a tool's call needs only
// someone who is signed in. So a function that only the staff's page shows is still every member's tool.

import type { Checker } from "../check/checker.ts";
import { toolUnguarded } from "./catalogue.ts";
import { asksForRole, ignoresRoles } from "./roles.ts";
import { accessToServerFns, type Page } from "./server-fns.ts";

export function checkOpenTools({ analysis, report }: Checker): void {
  if (analysis.facts.intrinsics.has("mcp_guard")) return;
  const isForRole = ({ route, steps }: Page) =>
    route.groups
      .flatMap((group) => analysis.middlewareOf(group))
      .slice(0, steps)
      .some((step) => asksForRole(analysis, step));
  for (const [fn, { pages, looksAtCaller }] of accessToServerFns(analysis)) {
    if (!fn.mcp || pages.length === 0 || !pages.every(isForRole)) continue;
    const { route } = pages[0];
    if (!looksAtCaller || ignoresRoles(analysis, fn))
      report(toolUnguarded(fn.nameAt, `${fn.name}`, `${route.route.method} ${route.path}`));
  }
}
