// A function can only come to be called if code that runs names it or writes it, or takes it from a top-level variable.
// So a tool is taken to run every function that it mentions, and no call has to be traced to its target.

import type { ToolFacts } from "../../context/definitions.ts";
import { siteKey } from "../../context/tool-call.ts";
import type { FunctionNode } from "../../syntax/ast.ts";
import {
  append,
  builtinOf,
  type Edge,
  isFunction,
  mentions,
  runs,
  UNKNOWN_FUNCTION,
  type Vertex,
} from "../graph/graph.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { changeBy } from "./changes.ts";

/** For each tool that asks, the calls of `confirm` and `about` that it mentions. */
export const questionsOf = oncePerProgram(({ graph }) => {
  const questions = new Map<Vertex, Edge[]>();
  for (const edge of graph.edges) {
    if (!builtinOf(edge)?.asks || !mentions(edge)) continue;
    for (const asker of graph.reach([edge], mentions).goals.keys())
      if (isFunction(asker) && asker.mcp) append(questions, asker, edge);
  }
  return questions;
});

const hintsOf = oncePerProgram((analysis) => {
  const mentioning = (test: (edge: Edge) => unknown) => analysis.graph.reach(test, mentions).goals;
  const changes = (edge: Edge) => {
    const builtin = mentions(edge) && builtinOf(edge);
    const args = edge.label === "call" ? edge.call?.args : null;
    return builtin ? changeBy(analysis, builtin, args ?? null) !== "no" : edge.label === "assign";
  };
  return {
    changing: mentioning(changes),
    sending: mentioning((edge) => mentions(edge) && builtinOf(edge)?.effects?.includes("http")),
    callingUnknown: mentioning((edge) => edge.to === UNKNOWN_FUNCTION && runs(edge)),
    holdingUnknown: mentioning(({ to, label }) => to === UNKNOWN_FUNCTION && label === "value"),
  };
});

/** What the MCP endpoint is told of a tool. Each hint errs on the side of caution. */
export function toolFacts(analysis: ProgramAnalysis, tool: FunctionNode): ToolFacts {
  const { changing, sending, callingUnknown, holdingUnknown } = hintsOf(analysis);
  // A variable whose contents cannot be read off its `let` matters only if something is called through a value.
  const isKnown = !(callingUnknown.has(tool) && holdingUnknown.has(tool));
  return {
    readOnly: isKnown && !changing.has(tool),
    openWorld: !isKnown || sending.has(tool),
    questions: (questionsOf(analysis).get(tool) ?? []).flatMap(({ label, at, call }) =>
      call && label === "call" ? siteKey(at.file, call.offset) : [],
    ),
  };
}
