import type { Node } from "../../syntax/ast.ts";
import { oncePerProgram } from "./analysis.ts";
import { eachPart } from "./survey.ts";

/** For each node, the one that it is a part of. An analysis that asks what becomes of a value walks up through this. */
export const parentsOf = oncePerProgram((analysis): ReadonlyMap<Node, Node> => {
  const parents = new Map<Node, Node>();
  const visit = (node: Node) =>
    eachPart(analysis, node, (part) => {
      parents.set(part, node);
      visit(part);
    });
  analysis.names.files.forEach(visit);
  return parents;
});
