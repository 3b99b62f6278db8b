// A `server fn mcp` can be called in two ways. A page's call must pass that page's middleware, but a tool's call needs only
// someone who is signed in. So a function that only the staff's page shows is still every member's tool.

import type { Expr, FunctionNode, Spread } from "../../syntax/ast.ts";
import type { Checker } from "../check/checker.ts";
import { definitionOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { toolUnguarded } from "./catalogue.ts";
import { toolGuards } from "./middleware.ts";
import { asksForRole, ignoresRoles } from "./roles.ts";
import { accessToServerFns, type Page } from "./server-fns.ts";

/** As `tool => tool.name != "purge" || is_admin()` does for every tool but one. */
function plainlyPasses(analysis: ProgramAnalysis, guard: FunctionNode, tool: string): boolean {
  const isName = (node: Expr) => node.kind === "field" && node.name === "name";
  const isOther = (written: Expr | Spread) => written.kind === "string" && written.value !== tool;
  const holds = (test: Expr | null): boolean => {
    if (test?.kind === "logical")
      return test.operator === "&&" ? holds(test.left) && holds(test.right) : holds(test.left);
    if (test?.kind === "binary") return test.operator === "!=" && isName(test.left) && isOther(test.right);
    const [among, sought] = (test?.kind === "unary" && analysis.asCallOf(test.operand, "contains")?.args) || [];
    const list = among && definitionOf(analysis, among);
    return list?.kind === "list" && isName(sought) && list.items.every(isOther);
  };
  return guard.body.kind !== "block" && holds(guard.body);
}

export function checkOpenTools({ analysis, report }: Checker): void {
  const guards = toolGuards(analysis);
  if (guards.length === 0 && analysis.facts.intrinsics.has("mcp_guard")) return;
  const isForRole = ({ route, steps }: Page) =>
    route.groups
      .flatMap((group) => analysis.middlewareOf(group))
      .slice(0, steps)
      .some((step) => asksForRole(analysis, step));
  for (const [fn, { pages, looksAtCaller }] of accessToServerFns(analysis)) {
    if (!fn.mcp || pages.length === 0 || !pages.every(isForRole)) continue;
    if (!guards.every((guard) => plainlyPasses(analysis, guard, `${fn.name}`))) continue;
    const { route } = pages[0];
    if (!looksAtCaller || ignoresRoles(analysis, fn))
      report(toolUnguarded(fn.nameAt, `${fn.name}`, `${route.route.method} ${route.path}`));
  }
}
