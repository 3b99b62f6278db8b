// Two visitors may both upload a `scan.pdf`. A path that is made from that name is not the program's to overwrite.

import type { Expr } from "../../syntax/ast.ts";
import { definitionOf } from "../graph/targets.ts";
import { builtinCalledBy } from "../guards/lookups.ts";
import { argumentsFor } from "../guards/strangers.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import type { CallShape } from "../program/calls.ts";
import { resultsOf } from "../program/exits.ts";
import { parentsOf } from "../program/parents.ts";
import { joinedPieces } from "./addresses.ts";
import { makersOf } from "./joined-text.ts";

function readsFilename(analysis: ProgramAnalysis, node: Expr): boolean {
  const declaration = analysis.variableOf(node)?.declaration;
  // As in `let { filename } = upload` and `let { filename: name } = upload`.
  const entry = declaration?.kind === "namePattern" ? parentsOf(analysis).get(declaration) : declaration;
  if (entry?.kind === "entryPattern") return entry.name === "filename";
  if (node.kind !== "field" && node.kind !== "index") return false;
  const key = node.kind === "field" ? node.name : node.index.kind === "string" && node.index.value;
  const isRow = (maker: Expr) => analysis.asCallOf(definitionOf(analysis, maker), "db.one");
  return key === "filename" && !makersOf(analysis, [node.target]).some(isRow);
}

/** Whether a text may hold the `filename` of an upload. One that only keeps its extension, by way of `split`, does not. */
export function holdsFilename(analysis: ProgramAnalysis, path: Expr): boolean {
  const seen = new Set<Expr>();
  const isParameter = (node: Expr) => analysis.variableOf(node)?.declaration.kind === "param";
  const isHelperCall = (node: Expr) => analysis.asCall(node)?.callee.kind === "function";
  // A helper's parameter stands for the argument of the call that led into it, and not for those of its other calls.
  const holds = (text: Expr | string | null | undefined, calls: readonly CallShape[]): boolean => {
    if (!text || typeof text === "string" || seen.has(text)) return false;
    seen.add(text);
    return makersOf(analysis, [text], undefined, (node) => isParameter(node) || isHelperCall(node)).some((maker) => {
      const [call, variable, entered] = [analysis.asCall(maker), analysis.variableOf(maker), calls[0]];
      if (call?.callee.kind === "function")
        return resultsOf(call.callee.fn).some((one) => holds(one, [call, ...calls]));
      if (variable?.declaration.kind === "param") {
        const passed = entered
          ? [entered.args[variable.owner?.params.indexOf(variable.declaration) ?? -1]]
          : argumentsFor(analysis, variable);
        return passed.some((one) => holds(one, calls.slice(1)));
      }
      const givesText = /^str\b|\| str\b/.test(builtinCalledBy(analysis, maker)?.result ?? "");
      const pieces = joinedPieces(analysis, maker) ?? (givesText ? call?.args : null);
      return pieces ? pieces.some((piece) => holds(piece, calls)) : readsFilename(analysis, maker);
    });
  };
  return holds(path, []);
}
