// Tells a check that only a few pass, such as `session().role == "admin"`, from one that everyone passes who is signed
// in. Code that makes only the second kind does not repeat the first.

import type { Binary, Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import { isFunction, runs, type Vertex } from "../graph/graph.ts";
import { definitionOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { findOwn } from "../program/exits.ts";
import { builtinCalledBy } from "./lookups.ts";
import { strangersOf } from "./strangers.ts";

const ROLE = /(?:^|_)(?:roles?|admins?|staff|superuser|moderator|permissions?)(?:_|$)/i;
const ROLE_IN_SQL = /\bwhere\b.*(?:\b|_)(?:role|admin|staff|superuser|moderator)\b|\bfrom (?:admins|staff)\b/is;

const REACHES_OUT = ["db", "fs", "http"];

const isComparison = (node: Node) => node.kind === "binary" && (node.operator === "==" || node.operator === "!=");

/** Whether the node itself plainly asks for a role, or for certain users. */
function isRoleTest(analysis: ProgramAnalysis, node: Node): boolean {
  const strangers = strangersOf(analysis);
  const isUser = (written: Expr) => {
    const value = definitionOf(analysis, written);
    return value.kind === "field" && value.name === "user" && strangers.dependsOnVisitor(value);
  };
  const isName = (written: Expr) => {
    const value = definitionOf(analysis, written);
    return (value.kind === "string" && value.value !== "") || (value.kind === "int" && value.value > 0n);
  };
  if (node.kind === "field" || node.kind === "name") return ROLE.test(node.name) && strangers.dependsOnVisitor(node);
  if (node.kind === "binary")
    return isComparison(node) && [node.left, node.right].some(isUser) && [node.left, node.right].some(isName);
  if (!isCall(node)) return false;
  const { callee, args } = analysis.callOf(node);
  if (callee.kind !== "builtin" || args.length < 2) return false;
  const first = definitionOf(analysis, args[0]);
  if (first.kind === "list") return isUser(args[1]);
  return first.kind === "string" && ROLE_IN_SQL.test(first.value) && strangers.dependsOnVisitor(node);
}

const PRIVILEGE = /^(?:is_?)?(?:admin|staff|moderator|superuser)$|^(?:can|may)_/i;
const PLAIN_ROLES = ["user", "member", "guest", "viewer", "reader", "customer"];

/** Whether a comparison asks if the visitor lacks a privilege, as `me().is_admin == 0` and `me().role == "user"` do. */
export function testsForPlainUser(analysis: ProgramAnalysis, { left, right }: Binary): boolean {
  const field = definitionOf(analysis, left);
  if (field.kind !== "field" || !strangersOf(analysis).dependsOnVisitor(field)) return false;
  if (right.kind === "string") return field.name === "role" && PLAIN_ROLES.includes(right.value);
  return PRIVILEGE.test(field.name) && (right.kind === "int" || right.kind === "bool") && !right.value;
}

/** All the nodes of these functions, and of those that they run. */
const nodesRunBy = ({ graph }: ProgramAnalysis, code: readonly Vertex[]): Node[] =>
  [...graph.reachedFrom(code, runs)].filter(isFunction).flatMap(({ body }) => findOwn(body, () => true));

/** Whether a condition or a step of middleware asks for a role: in place, by way of a constant, or in a helper. */
export function asksForRole(analysis: ProgramAnalysis, test: Expr): boolean {
  const written = findOwn(test, () => true).flatMap((node) =>
    node.kind === "name" ? [node, ...findOwn(definitionOf(analysis, node), () => true)] : node,
  );
  const called = written.flatMap((node) => analysis.graph.edgesAt(node).filter(runs)).map(({ to }) => to);
  return [...written, ...nodesRunBy(analysis, called)].some((node) => isRoleTest(analysis, node));
}

/**
 * Whether a function treats all who are signed in alike, and uses a database, a file or another server in a way that is not tied to its caller. One that
 * reads the session just for an audit log does.
 */
export function ignoresRoles(analysis: ProgramAnalysis, fn: FunctionNode): boolean {
  const strangers = strangersOf(analysis);
  const isSignInTest = (node: Node) => findOwn(node, ({ kind }) => kind === "null" || kind === "bool").length > 0;
  const tellsCallersApart = (node: Node) => {
    const builtin = builtinCalledBy(analysis, node);
    const compares = isComparison(node) ? !isSignInTest(node) : builtin?.tests || builtin?.givesVerdict;
    return isRoleTest(analysis, node) || (compares && strangers.dependsOnVisitor(node));
  };
  const isUntied = (node: Node) =>
    builtinCalledBy(analysis, node)?.effects?.some((effect) => REACHES_OUT.includes(effect)) &&
    !strangers.dependsOnVisitor(node);
  const nodes = nodesRunBy(analysis, [fn]);
  return nodes.some(isUntied) && !nodes.some(tellsCallersApart);
}
