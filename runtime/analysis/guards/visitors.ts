// Tells the code that an ordinary visitor can run from the code that is kept for the staff, by a role or by a secret.

import type { Expr } from "../../syntax/ast.ts";
import { edgesIn } from "../components/evaluation.ts";
import { isFunction, mentions, runs, type Vertex } from "../graph/graph.ts";
import { oncePerProgram } from "../program/analysis.ts";
import { enclosing } from "../program/parents.ts";
import { routesOf, type WholeRoute } from "../resolve/routes.ts";
import { guardTests } from "./matches.ts";
import { toolGuards } from "./middleware.ts";
import { asksForRole, comparesWithSecret } from "./roles.ts";
import { accessToServerFns } from "./server-fns.ts";

export const runByVisitors = oncePerProgram((analysis): ReadonlySet<Vertex> => {
  const { graph } = analysis;
  const picksStaff = (test: Expr) => asksForRole(analysis, test) || comparesWithSecret(analysis, test);
  const testing = new Set<unknown>(
    [...guardTests(analysis).keys()].filter(picksStaff).map((test) => enclosing(analysis, test, "function")),
  );
  const callers = graph.reach((edge) => runs(edge) && testing.has(edge.to), runs);
  const isGuarded = (code: Vertex) => testing.has(code) || callers.goals.has(code);
  const isOpen = ({ groups }: WholeRoute) =>
    !groups
      .flatMap((group) => analysis.middlewareOf(group))
      .some((step) => picksStaff(step) || edgesIn(analysis, step).some(callers.through));
  // A guard that reads which tool is called may leave the others to everyone.
  const guardsTools = toolGuards(analysis).some(
    (guard) => isGuarded(guard) && guard.params.every((one) => analysis.names.bindingOf(one).references.length === 0),
  );
  const entries = [
    ...routesOf(analysis.names).flatMap((route) => (isOpen(route) ? route.route.handler : [])),
    ...[...accessToServerFns(analysis)].flatMap(([fn, { pages }]) =>
      pages.some(({ route }) => isOpen(route)) ? fn : [],
    ),
    ...[...graph.parents.keys()].filter((code) => isFunction(code) && code.mcp && !guardsTools),
  ];
  return graph.reachedFrom(
    entries.filter((entry) => !isGuarded(entry)),
    (edge) => mentions(edge) && !isGuarded(edge.to),
  );
});
