// A guard that looks for the wrong name finds nothing, and so may refuse no one:
//
//   if request.headers["X-Blocked"] != null { reply 403 }
//   mcp_guard(tool => tool.name != "delete_al" || is_admin())

import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import type { Checker, Rule } from "../check/checker.ts";
import { nearName } from "../check/near.ts";
import { isFunction } from "../graph/graph.ts";
import { definitionOf, targetOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { findOwn } from "../program/exits.ts";
import { literalsOf } from "../program/patterns.ts";
import { guardNameUnknown, headerCapitals } from "./catalogue.ts";
import { supplierOf } from "./matches.ts";

export const misspeltNameRule: Rule = (checker, node) => {
  const { analysis } = checker;
  if (node.kind === "index") checkHeader(checker, node.target, node.index);
  if (node.kind === "field") checkHeader(checker, node.target, { kind: "string", at: node.nameAt, value: node.name });
  if (!isCall(node)) return;
  const { callee, args } = analysis.callOf(node);
  if (callee.kind === "builtin" && callee.builtin.parameters?.key && args[1]) checkHeader(checker, args[0], args[1]);
  const guard = isIntrinsic(callee, "mcp_guard") && args[0] ? targetOf(analysis, args[0]) : null;
  if (isFunction(guard)) checkToolNames(checker, guard);
};

function checkHeader({ analysis, report }: Checker, map: Expr, key: Expr): void {
  const name = definitionOf(analysis, key);
  if (name.kind !== "string" || !/[A-Z]/.test(name.value)) return;
  const headers = definitionOf(analysis, map);
  if (headers.kind !== "field" || headers.name !== "headers") return;
  const owner = definitionOf(analysis, headers.target);
  if (owner.kind === "name" && supplierOf(analysis, owner) === "request") report(headerCapitals(key.at, name.value));
}

/** What a node compares `tool.name` with. */
function comparedWith(analysis: ProgramAnalysis, node: Node, isToolName: (node: Expr) => boolean): readonly Expr[] {
  if (node.kind === "binary" && (node.operator === "==" || node.operator === "!="))
    return isToolName(node.left) ? [node.right] : isToolName(node.right) ? [node.left] : [];
  if (node.kind === "match")
    return isToolName(node.subject) ? node.arms.flatMap(({ pattern }) => literalsOf(pattern)) : [];
  const call = isCall(node) ? analysis.callOf(node) : null;
  if (!call || !isIntrinsic(call.callee, "contains") || !call.args[1] || !isToolName(call.args[1])) return [];
  const list = definitionOf(analysis, call.args[0]);
  return list.kind === "list" ? list.items.filter((item) => item.kind !== "spread") : [];
}

function checkToolNames({ analysis, report }: Checker, guard: FunctionNode): void {
  const functions = [...analysis.graph.parents.keys()].filter(isFunction);
  const names = functions.filter(({ mcp, server }) => mcp || server).map(({ name }) => `${name}`);
  const isToolName = (written: Expr) => {
    const node = definitionOf(analysis, written);
    return (
      node.kind === "field" && node.name === "name" && analysis.variableOf(node.target)?.declaration === guard.params[0]
    );
  };
  for (const compared of findOwn(guard.body, () => true).flatMap((node) => comparedWith(analysis, node, isToolName))) {
    const name = definitionOf(analysis, compared);
    if (name.kind === "string" && !names.includes(name.value))
      report(guardNameUnknown(compared.at, name.value, nearName(name.value, names)));
  }
}
