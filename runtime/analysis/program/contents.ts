// Searches of a node and all that is inside it.

import type { Node } from "../../syntax/ast.ts";
import type { Binding } from "../resolve/names.ts";
import type { ProgramAnalysis } from "./analysis.ts";
import { type CallShape, isCall } from "./calls.ts";
import { eachPart } from "./survey.ts";

export function mayWait(analysis: ProgramAnalysis, call: CallShape): boolean {
  if (analysis.mayHaveMapReceiver(call)) return true;
  const { callee } = call;
  if (callee.kind === "function") return analysis.waits(callee.fn);
  if (callee.kind === "value") return !callee.lambda || analysis.waits(callee.lambda);
  if (callee.kind !== "builtin") return false;
  return callee.builtin.waits === "with-locale" ? analysis.localeWaits : callee.builtin.waits !== undefined;
}

/** Whether the test holds for the node or one inside it. With `entersFunctions`, code that runs later counts too. */
export function containsNode(
  analysis: ProgramAnalysis,
  node: Node,
  test: (node: Node) => unknown,
  entersFunctions = false,
): boolean {
  if (node.kind === "function" && !entersFunctions) return false;
  let found = Boolean(test(node));
  eachPart(analysis, node, (part) => {
    found ||= containsNode(analysis, part, test, entersFunctions);
  });
  return found;
}

export const containsWait = (analysis: ProgramAnalysis, node: Node): boolean =>
  containsNode(analysis, node, (inner) =>
    inner.kind === "element" ? inner.view : isCall(inner) && mayWait(analysis, analysis.callOf(inner)),
  );

export const mentionsVariable = (analysis: ProgramAnalysis, node: Node, binding: Binding): boolean =>
  containsNode(analysis, node, (inner) => inner.kind === "name" && analysis.bindingOf(inner) === binding, true);
