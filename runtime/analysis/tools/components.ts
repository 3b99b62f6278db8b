// Tools that give a component, which a client with the MCP Apps extension shows in the conversation.

import type { Expr, FunctionNode } from "../../syntax/ast.ts";
import {
  type Edge,
  isComponent,
  isFunction,
  mentions,
  runs,
  showsPage,
  UNKNOWN_FUNCTION,
  type Vertex,
} from "../graph/graph.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { branchesOf, resultsOf } from "../program/exits.ts";

/** Whether markup is among the values that an expression may have, through choices, lists, variables and helpers' results. */
function mayBeMarkup(analysis: ProgramAnalysis, results: readonly (Expr | null)[]): boolean {
  const sourcesOf = (node: Expr): readonly (Expr | null)[] => {
    if (node.kind === "try") return [node.value];
    if (node.kind === "for") return [node.body];
    if (node.kind === "list") return node.items.map((item) => (item.kind === "spread" ? item.value : item));
    if (node.kind === "logical") return [node.left, node.right];
    const called = analysis.graph.edgesAt(node).flatMap((edge) => (runs(edge) ? [edge.to] : []));
    return analysis.variableOf(node)?.values ?? called.filter(isFunction).flatMap(resultsOf);
  };
  const found = new Set(results);
  for (const node of found) {
    if (node?.kind === "element") return true;
    for (const source of node ? sourcesOf(node).flatMap(branchesOf) : []) found.add(source);
  }
  return false;
}

/** Each tool that may give a component, with all the code that its markup may come from. */
export const componentTools = oncePerProgram((analysis): ReadonlyMap<FunctionNode, ReadonlySet<Vertex>> => {
  const { graph } = analysis;
  const showing = graph.reach((edge) => showsPage(edge) && isComponent(edge.to), showsPage);
  const tools = [...showing.goals.keys()]
    .filter(isFunction)
    .filter((fn) => fn.mcp?.kind === "tool" && mayBeMarkup(analysis, resultsOf(fn)));
  return new Map(tools.map((tool) => [tool, graph.reachedFrom([tool], showsPage)]));
});

/**
 * Like `mentions`, less the handlers of components and views, which only a browser runs. So a tool that gives
 * `<button onclick={() => remove(id)}>` only reads. Markup that calls a function value might call any of them.
 */
export const mentionsOnServer = oncePerProgram(({ graph }) => {
  const callingUnknown = graph.reach((edge) => edge.to === UNKNOWN_FUNCTION && runs(edge), runs).goals;
  const isInMarkup = (code: Vertex | undefined): boolean =>
    code !== undefined &&
    isFunction(code) &&
    (code.form === "component" || code.form === "view"
      ? !callingUnknown.has(code)
      : isInMarkup(graph.parents.get(code)));
  const isHandler = ({ label, from }: Edge) => (label === "value" || label === "later") && isInMarkup(from);
  return (edge: Edge): boolean => mentions(edge) && !isHandler(edge);
});
