import type { Expr, Node } from "../../syntax/ast.ts";
import { oncePerProgram, type ProgramAnalysis } from "./analysis.ts";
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

/** The nearest node of a kind around this one. */
export function enclosing(analysis: ProgramAnalysis, node: Node, kind: Node["kind"]): Node | null {
  const parent = parentsOf(analysis).get(node) ?? null;
  return !parent || parent.kind === kind ? parent : enclosing(analysis, parent, kind);
}

/** The outermost expression whose value may be this one's: the block that it ends, the choice that it is a branch of. */
export function carrierOf(analysis: ProgramAnalysis, node: Node): Node {
  const parent = parentsOf(analysis).get(node);
  return parent && passesOn(parent, node) ? carrierOf(analysis, parent) : node;
}

function passesOn(parent: Node, part: Node): boolean {
  switch (parent.kind) {
    case "block":
      return parent.body.at(-1) === part;
    case "if":
    case "ternary":
      return parent.condition !== part;
    case "match":
      return parent.subject !== part;
    case "arm":
      return parent.body === part;
    case "logical":
      return parent.right === part || parent.operator === "??";
    default:
      return parent.kind === "try";
  }
}

/** Whether the value may become the result of its function. */
export function isResult(analysis: ProgramAnalysis, node: Node): boolean {
  const parent = parentsOf(analysis).get(carrierOf(analysis, node));
  return parent?.kind === "return" || parent?.kind === "function";
}

/** The `request.form` of `let { title } = request.form`, for a use of `title`. */
export function takenFrom(analysis: ProgramAnalysis, use: Expr): Expr | null {
  const declaration = analysis.variableOf(use)?.declaration;
  const statement = declaration && enclosing(analysis, declaration, "let");
  return statement?.kind === "let" && statement.pattern.kind === "mapPattern" ? statement.value : null;
}
