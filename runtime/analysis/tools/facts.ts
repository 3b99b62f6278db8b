// A function can only come to be called if code that runs names it or writes it, or takes it from a top-level variable.
// So a tool is taken to run every function that it mentions, and no call has to be traced to its target.

import type { ToolFacts } from "../../context/definitions.ts";
import { siteKey } from "../../context/tool-call.ts";
import { isRepeatable, onlyInserts } from "../../db/sql/write-kinds.ts";
import type { FunctionNode } from "../../syntax/ast.ts";
import { inferredResultsOf } from "../database/tool-results.ts";
import {
  append,
  builtinOf,
  type Edge,
  isFunction,
  isVariable,
  runs,
  UNKNOWN_FUNCTION,
  type Vertex,
} from "../graph/graph.ts";
import { literalText } from "../graph/literal-text.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { changeBy } from "./changes.ts";
import { mentionsOnServer } from "./components.ts";

/** For each tool that asks, the questions that it mentions. */
export const questionsOf = oncePerProgram((analysis) => {
  const { graph } = analysis;
  const mentions = mentionsOnServer(analysis);
  const questions = new Map<Vertex, Edge[]>();
  for (const edge of graph.edges) {
    if (!builtinOf(edge)?.asks || !mentions(edge)) continue;
    for (const asker of graph.reach([edge], mentions).goals.keys())
      if (isFunction(asker) && asker.mcp) append(questions, asker, edge);
  }
  return questions;
});

/** What imported JavaScript does is not known. */
const mayReachOutside = (effect: string) => effect === "http" || effect === "net" || effect === "js";

const hintsOf = oncePerProgram((analysis) => {
  const mentions = mentionsOnServer(analysis);
  const mentioning = (test: (edge: Edge) => unknown) => analysis.graph.reach(test, mentions).goals;
  const changes = (edge: Edge) => {
    const builtin = mentions(edge) && builtinOf(edge);
    const args = edge.label === "call" ? edge.call?.args : null;
    return builtin ? changeBy(analysis, builtin, args ?? null) !== "no" : edge.label === "assign";
  };
  const sqlOf = (edge: Edge) => {
    const takesSql = builtinOf(edge)?.changes?.includes("sql") && edge.label === "call";
    const source = takesSql ? edge.call?.args[0] : undefined;
    return source ? literalText(analysis, source) : null;
  };
  const destroys = (edge: Edge) => {
    if (!changes(edge) || builtinOf(edge)?.onlyFetches) return false;
    const sql = sqlOf(edge);
    return sql === null || !onlyInserts(sql);
  };
  const repeatable = analysis.graph.edges.filter((edge) => changes(edge) && isRepeatable(sqlOf(edge) ?? ""));
  const isRepeatableWrite = new Set(repeatable);
  // What a second call does could differ once the tool looks at the database, the clock or a variable.
  const varies = (edge: Edge) =>
    !isRepeatableWrite.has(edge) &&
    (changes(edge) ||
      (mentions(edge) && (builtinOf(edge)?.effects?.length || (isVariable(edge.to) && edge.to.reassigned))));
  return {
    changing: mentioning(changes),
    destroying: mentioning(destroys),
    varying: mentioning(varies),
    // Search the writes in both orders. A tool gets the same write from both searches only if it reaches just one.
    firstWrite: analysis.graph.reach(repeatable, mentions).goals,
    lastWrite: analysis.graph.reach(repeatable.toReversed(), mentions).goals,
    sending: mentioning((edge) => mentions(edge) && builtinOf(edge)?.effects?.some(mayReachOutside)),
    callingUnknown: mentioning((edge) => edge.to === UNKNOWN_FUNCTION && runs(edge)),
    holdingUnknown: mentioning(({ to, label }) => to === UNKNOWN_FUNCTION && label === "value"),
  };
});

/** What the MCP endpoint is told of a tool. Each hint errs on the side of caution. */
export function toolFacts(analysis: ProgramAnalysis, tool: FunctionNode): ToolFacts {
  const { changing, destroying, varying, firstWrite, lastWrite, sending, callingUnknown, holdingUnknown } =
    hintsOf(analysis);
  // A variable whose contents cannot be read off its `let` matters only if something is called through a value.
  const isKnown = !(callingUnknown.has(tool) && holdingUnknown.has(tool));
  // A resource is stopped at any change, so it only reads even where that cannot be proved.
  const readOnly = tool.mcp?.kind === "resource" || (isKnown && !changing.has(tool));
  return {
    readOnly,
    destructive: !readOnly && (!isKnown || destroying.has(tool)),
    idempotent: readOnly || (isKnown && !varying.has(tool) && firstWrite.get(tool) === lastWrite.get(tool)),
    openWorld: !isKnown || sending.has(tool),
    inferredResult: inferredResultsOf(analysis).get(tool),
    questions: (questionsOf(analysis).get(tool) ?? []).flatMap(({ label, at, call }) =>
      call && label === "call" ? siteKey(at.file, call.offset) : [],
    ),
  };
}
