// A `server fn mcp` has two doors. A page's call must pass that page's middleware, but a tool's call needs only someone
// who is signed in. So a function that only the staff's page shows is still every member's tool.

import type { Expr, Node, Pipe } from "../../syntax/ast.ts";
import type { Checker } from "../check/checker.ts";
import { isFunction, runs } from "../graph/graph.ts";
import { definitionOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { findOwn } from "../program/exits.ts";
import { toolUnguarded } from "./catalogue.ts";
import { accessToServerFns, type Page } from "./server-fns.ts";
import { Strangers } from "./strangers.ts";

const RANK = /(?:^|_)(?:roles?|admins?|staff|superuser|moderator|permissions?)(?:_|$)/i;
const RANK_IN_SQL = /\bwhere\b.*(?:\b|_)(?:role|admin|staff|superuser|moderator)\b|\bfrom (?:admins|staff)\b/is;

/** Whether a step of middleware plainly asks more than that someone is signed in: for a role, or for certain users. */
function asksForRank(analysis: ProgramAnalysis, strangers: Strangers, step: Pipe): boolean {
  const isUser = (node: Expr) => {
    const value = definitionOf(analysis, node);
    return value.kind === "field" && value.name === "user" && strangers.dependsOnVisitor(value);
  };
  const isName = (node: Expr) => {
    const value = definitionOf(analysis, node);
    return (value.kind === "string" && value.value !== "") || (value.kind === "int" && value.value > 0n);
  };
  const isRankTest = (node: Node) => {
    if (node.kind === "field") return RANK.test(node.name) && strangers.dependsOnVisitor(node);
    if (node.kind === "binary" && (node.operator === "==" || node.operator === "!="))
      return [node.left, node.right].some(isUser) && [node.left, node.right].some(isName);
    if (!isCall(node)) return false;
    const { callee, args } = analysis.callOf(node);
    if (callee.kind !== "builtin" || args.length < 2) return false;
    const first = definitionOf(analysis, args[0]);
    if (first.kind === "list") return isUser(args[1]);
    return first.kind === "string" && RANK_IN_SQL.test(first.value) && strangers.dependsOnVisitor(node);
  };
  const called = analysis.graph.edgesAt(step).map(({ to }) => to);
  return [...analysis.graph.reachedFrom(called, runs)]
    .filter(isFunction)
    .some(({ body }) => findOwn(body, isRankTest).length > 0);
}

export function checkOpenTools({ analysis, report }: Checker): void {
  const tools = [...accessToServerFns(analysis)].filter(([fn, { pages }]) => fn.mcp && pages.length > 0);
  if (tools.length === 0 || analysis.facts.intrinsics.has("mcp_guard")) return;
  const strangers = new Strangers(analysis);
  const isForFew = ({ route, steps }: Page) =>
    route.groups
      .flatMap((group) => analysis.middlewareOf(group))
      .slice(0, steps)
      .some((step) => asksForRank(analysis, strangers, step));
  for (const [fn, { pages, looksAtCaller }] of tools) {
    const { route } = pages[0];
    if (!looksAtCaller && pages.every(isForFew))
      report(toolUnguarded(fn.nameAt, `${fn.name}`, `${route.route.method} ${route.path}`));
  }
}
