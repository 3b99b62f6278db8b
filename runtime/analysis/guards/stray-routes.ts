// Middleware guards the routes that are written inside its group, and not every path with the group's prefix:
//
//   routes /admin | staff { route GET / = ... }
//   route GET /admin/salaries = ...             // open to everyone

import type { Checker } from "../check/checker.ts";
import { routesOf } from "../resolve/routes.ts";
import { inGuard, routeOutsideGroup } from "./catalogue.ts";
import { usesDatabase } from "./lookups.ts";
import { asksForRole } from "./roles.ts";
import { strangersOf } from "./strangers.ts";

const WAY_IN = /(?:log|sign)[-_]?(?:in|out|up)|register|forgot|reset/i;
const OFTEN_PUBLIC = /^\/admin\/(?:setup|health|status|magic.*|invite\/.*)$/;

export function checkStrayRoutes({ analysis, names, report }: Checker): void {
  const routes = routesOf(names);
  const outermost = new Set(routes.flatMap(({ groups }) => groups.slice(0, 1)));
  const guarded = [...outermost].filter((group) =>
    analysis.middlewareOf(group).some((step) => asksForRole(analysis, step)),
  );
  const prefixes = new Set(guarded.map(({ path }) => path.text));
  for (const { route, groups, path } of routes) {
    const prefix = `/${path.split("/")[1]}`;
    if (groups.length > 0 || prefix === "/" || !prefixes.has(prefix) || WAY_IN.test(path)) continue;
    if (strangersOf(analysis).dependsOnVisitor(route.handler.body)) continue;
    // Under another prefix, such as `/api`, some routes are often public.
    const isForStaff = prefix === "/admin" && !OFTEN_PUBLIC.test(path) && usesDatabase(analysis, route.handler);
    const stray = routeOutsideGroup(route.path.at, path, prefix);
    report(isForStaff ? inGuard(stray) : stray);
  }
}
