// A guard that looks for the wrong name finds nothing, and so may refuse no one:
//
//   if request.headers["X-Blocked"] != null { reply 403 }
//   mcp_guard(tool => tool.name != "delete_al" || is_admin())

import { isIntrinsic } from "../../builtins/intrinsics.ts";
import { REFUSED_ROW } from "../../db/errors.ts";
import type { Binary, Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import type { Checker, Rule } from "../check/checker.ts";
import { nearName } from "../check/near.ts";
import { isFunction } from "../graph/graph.ts";
import { literalText } from "../graph/literal-text.ts";
import { definitionOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { findOwn } from "../program/exits.ts";
import { literalsOf } from "../program/patterns.ts";
import { guardIneffective, guardNameUnknown, headerCapitals, neverEqual } from "./catalogue.ts";
import { guardTests } from "./guard-tests.ts";
import { isOfRequest } from "./matches.ts";
import { toolGuards } from "./middleware.ts";

export const misspeltNameRule: Rule = (checker, node) => {
  const { analysis } = checker;
  if (node.kind === "index") checkHeader(checker, node.target, node.index);
  if (node.kind === "field") checkHeader(checker, node.target, { kind: "string", at: node.nameAt, value: node.name });
  if (node.kind === "binary") for (const check of [checkErrorKind, checkMethod]) check(checker, node);
  if (node.kind === "function" && toolGuards(analysis).includes(node)) checkToolNames(checker, node);
  if (!isCall(node)) return;
  const { callee, args } = analysis.callOf(node);
  if (callee.kind === "builtin" && callee.builtin.parameters?.key && args[1]) checkHeader(checker, args[0], args[1]);
  if (callee.kind === "builtin" && callee.builtin.tests === "pattern" && args[1])
    checkDelimiters(checker, node, args[1]);
};

function checkHeader({ analysis, report }: Checker, map: Expr, key: Expr): void {
  const name = definitionOf(analysis, key);
  if (name.kind !== "string" || !/[A-Z]/.test(name.value)) return;
  if (isOfRequest(analysis, map, "headers")) report(headerCapitals(key.at, name.value));
}

/** `"/spam/i"` looks for the slashes too. A path such as `"/users/"` may be meant so. */
function checkDelimiters({ analysis, report }: Checker, test: Expr, pattern: Expr): void {
  if (
    /^\/(?:\^.*\/|.*\$\/|[^/]+\/(?:i|g|gi|ig))$/s.test(literalText(analysis, pattern) ?? "") &&
    guardTests(analysis).has(test)
  )
    report(
      guardIneffective(
        pattern.at,
        "this pattern looks for its two `/` as well",
        "leave them out, and give any flags as the next argument",
      ),
    );
}

function checkMethod({ analysis, report }: Checker, { left, right, at }: Binary): void {
  if (right.kind === "string" && /[a-z]/.test(right.value) && isOfRequest(analysis, left, "method"))
    report(neverEqual(at, "a request's method is in capitals", `write "${right.value.toUpperCase()}"`));
}

/** In `result.error == "unique"`, the left side is the database's whole message. */
function checkErrorKind({ analysis, report }: Checker, { left, right, at }: Binary): void {
  if (left.kind !== "field" || left.name !== "error" || right.kind !== "string" || !REFUSED_ROW.includes(right.value))
    return;
  const source = definitionOf(analysis, left.target);
  if (analysis.asCallOf(source, "db.exec", "db.exec_many", "db.one", "db.query"))
    report(
      guardIneffective(
        at,
        `\`.error\` is the database's message, and never "${right.value}"`,
        "compare `db.error_kind(...)`",
      ),
    );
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
  const isTool = (node: Expr) => guard.params.length > 0 && analysis.variableOf(node)?.declaration === guard.params[0];
  const isToolName = (written: Expr) => {
    const node = definitionOf(analysis, written);
    return node.kind === "field" && node.name === "name" && isTool(node.target);
  };
  const nodes = findOwn(guard.body, () => true);
  const text = nodes.flatMap((node) => comparedWith(analysis, node, isTool)).find(({ kind }) => kind === "string");
  if (text)
    report(
      guardIneffective(
        text.at,
        "the guard is given a map, which never equals a text",
        `compare \`${guard.params[0].name}.name\``,
      ),
    );
  for (const compared of nodes.flatMap((node) => comparedWith(analysis, node, isToolName))) {
    const name = definitionOf(analysis, compared);
    if (name.kind === "string" && !names.includes(name.value))
      report(guardNameUnknown(compared.at, name.value, nearName(name.value, names)));
  }
}
