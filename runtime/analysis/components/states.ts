import type { Expr } from "../../syntax/ast.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import type { Binding } from "../resolve/names.ts";

/** The component's state that a name refers to; null for any other expression. */
export const stateOf = (analysis: ProgramAnalysis, node: Expr): Binding | null => {
  const binding = analysis.bindingOf(node);
  return binding?.declaration.kind === "state" && binding.owner?.form === "component" ? binding : null;
};
