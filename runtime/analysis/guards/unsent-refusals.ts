// A helper that gives either what it looked up or a refusing response reads like a guard. But a response is only a
// value, and a true one, so the caller goes on:
//
//   fn require_user() = session().user ?? redirect("/login")
//   route GET /admin { let user = require_user(); ... }

import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { FunctionNode, Node } from "../../syntax/ast.ts";
import type { Checker } from "../check/checker.ts";
import { isFunction } from "../graph/graph.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { ERROR, HTML, isOnly, NULL, RESPONSE } from "../program/kinds.ts";
import { carrierOf, parentsOf } from "../program/parents.ts";
import type { Binding } from "../resolve/names.ts";
import { refusalUnsent } from "./catalogue.ts";
import { refuses } from "./guard-tests.ts";
import { outcomesOf } from "./worded-refusals.ts";

/** How a function that may give a refusing response says yes: with a false value, or with a true one. */
function successOf(analysis: ProgramAnalysis, fn: FunctionNode): "false" | "true" | null {
  const outcomes = outcomesOf(analysis, fn).filter((outcome) => outcome !== null);
  const refusals = outcomes.filter((one) => refuses(analysis, one, true) && analysis.kindsOf(one) & RESPONSE);
  if (refusals.length === 0) return null;
  const others = outcomes.filter((one) => !refusals.includes(one) && !(one.kind === "bool" && !one.value));
  return others.every((one) => isOnly(analysis.kindsOf(one), NULL | ERROR | RESPONSE | HTML)) ? "false" : "true";
}

/** Whether some use of the value may send it, or tell it from a success. One that is not understood here may. */
function isHeeded(analysis: ProgramAnalysis, node: Node, success: "false" | "true", seen = new Set<Node>()): boolean {
  if (seen.has(node)) return false;
  seen.add(node);
  const inVariable = ({ references }: Binding) => references.some((use) => isHeeded(analysis, use, success, seen));
  const value = carrierOf(analysis, node);
  const parent = parentsOf(analysis).get(value);
  if (parent && isCall(parent)) {
    const { callee, args } = analysis.callOf(parent);
    if (callee.kind === "builtin") return isIntrinsic(callee, "type_of") || callee.builtin.result === "response";
    const parameter = callee.kind === "function" && callee.fn.params[(args as readonly Node[]).indexOf(value)];
    return !parameter || inVariable(analysis.names.bindingOf(parameter));
  }
  switch (parent?.kind) {
    case "let":
      if (parent.pattern.kind !== "namePattern") return parent.pattern.kind === "wildcardPattern";
      return inVariable(analysis.names.bindingOf(parent.pattern));
    case "field":
      return parent.name === "status";
    case "if":
    case "ternary":
    case "unary":
    case "logical":
      return success === "false";
    case "binary":
      return success === "false" || [parent.left, parent.right].some(({ kind }) => kind === "bool");
    case "block":
    case "index":
    case "template":
    case "element":
    case "attribute":
    case "entry":
      return false;
    default:
      return true;
  }
}

export function checkUnsentRefusals({ analysis, report }: Checker): void {
  const { graph } = analysis;
  for (const fn of [...graph.parents.keys()].filter(isFunction)) {
    const success = fn.name !== null && analysis.resultKinds(fn) & RESPONSE ? successOf(analysis, fn) : null;
    // The browser follows a server fn's redirect, and a test calls a helper to look at what it gives.
    if (!success || fn.server) continue;
    for (const { node, label, from } of graph.edgesTo(fn)) {
      const isServed = isFunction(from) && parentsOf(analysis).get(from)?.kind !== "test";
      if (label === "call" && isServed && isCall(node) && !isHeeded(analysis, node, success))
        report(refusalUnsent(node.at, `${fn.name}`));
    }
  }
}
