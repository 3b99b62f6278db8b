// Tells the code that an ordinary visitor can run from the code that is kept for the staff, by a role or by a secret.

import type { Expr, Node } from "../../syntax/ast.ts";
import { edgesIn } from "../components/evaluation.ts";
import { type Edge, isFunction, leadsToIntrinsic, mentions, type Vertex } from "../graph/graph.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { routesOf, type WholeRoute } from "../resolve/routes.ts";
import { bodyChecksOf, roleChecksOf } from "./body-checks.ts";
import { builtinCalledBy } from "./lookups.ts";
import { toolGuards } from "./middleware.ts";
import { asksForRole, comparesWithSecret, functionsWith } from "./roles.ts";
import { accessToServerFns } from "./server-fns.ts";
import { strangersOf } from "./strangers.ts";

/** The functions that match a value against a secret, themselves or in a helper. */
function secretCheckers(analysis: ProgramAnalysis): ReadonlySet<Vertex> {
  const isMatch = (node: Node) => {
    const builtin = builtinCalledBy(analysis, node);
    if (node.kind !== "binary") return builtin?.givesVerdict && builtin.pure;
    // `env("MODE") == "demo"` reads a setting.
    return /^[=!]=$/.test(node.operator) && node.right.kind !== "string" && node.right.kind !== "null";
  };
  return functionsWith(analysis, (node) => isMatch(node) && comparesWithSecret(analysis, node as Expr));
}

/** Gives a test of whether an ordinary visitor can make the call of an edge. */
export const visitorsReach = oncePerProgram((analysis): ((edge: Edge) => boolean) => {
  const { graph } = analysis;
  const checkers = secretCheckers(analysis);
  // Where only a secret signs anyone in, as on one owner's blog, whoever is signed in is staff.
  const signIns = graph.edges.filter(
    (edge) => leadsToIntrinsic(edge, "set_session") && edge.call?.args[0]?.kind !== "null",
  );
  const isAllStaff = signIns.length > 0 && signIns.every(({ from }) => checkers.has(from));
  const checks = isAllStaff ? bodyChecksOf(analysis) : roleChecksOf(analysis);
  const picksStaff = (test: Expr) =>
    (isAllStaff ? strangersOf(analysis).dependsOnVisitor(test) : asksForRole(analysis, test)) ||
    edgesIn(analysis, test).some(({ to }) => checkers.has(to));
  const isOpen = ({ groups }: WholeRoute) => !groups.flatMap((group) => analysis.middlewareOf(group)).some(picksStaff);
  // A guard that reads which tool is called may leave the others to everyone.
  const guardsTools = toolGuards(analysis).some(
    ({ body, params }) =>
      picksStaff(body) && params.every((one) => analysis.names.bindingOf(one).references.length === 0),
  );
  const entries = [
    ...routesOf(analysis.names).flatMap((route) => (isOpen(route) ? route.route.handler : [])),
    ...[...accessToServerFns(analysis)].flatMap(([fn, { pages }]) =>
      pages.some(({ route }) => isOpen(route)) ? fn : [],
    ),
    ...[...graph.parents.keys()].filter((code) => isFunction(code) && code.mcp && !guardsTools),
  ];
  const isOpenCall = (edge: Edge) => mentions(edge) && !checkers.has(edge.from) && !checks.hides(edge);
  const reached = graph.reachedFrom(entries, isOpenCall);
  return (edge) => reached.has(edge.from) && isOpenCall(edge);
});
