// Follows the code that runs while a component renders. Its handlers are only created then, so they are left out.

import type { Node } from "../../syntax/ast.ts";
import { type Edge, isComponent, isFunction, leadsToIntrinsic, type Reach, runs } from "../graph/graph.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { findOwn } from "../program/exits.ts";

/** A server fn runs on the server, and a component's tag only describes it, so the search stops at both. */
export const runsInPlace = (edge: Edge): boolean =>
  runs(edge) && !isComponent(edge.to) && !(isFunction(edge.to) && edge.to.server);

export const edgesIn = ({ graph }: ProgramAnalysis, root: Node): Edge[] =>
  root.kind === "style" ? [] : findOwn(root, () => true).flatMap((node) => graph.edgesAt(node));

/** Whether evaluating the node leads to one of the goals. */
export const evaluates = (analysis: ProgramAnalysis, root: Node, reach: Reach): boolean =>
  edgesIn(analysis, root).some(reach.through);

/** The code that asks the page's own JavaScript for something. */
export const pageReaders = oncePerProgram(({ graph }) =>
  graph.reach((edge) => runs(edge) && leadsToIntrinsic(edge, "js", "js_new", "js_has"), runsInPlace),
);
