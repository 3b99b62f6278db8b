// The ways in which code ends: where a function's result comes from, and whether a part of it may return early.

import { getOrAdd } from "../../context/maps.ts";
import type { Expr, FunctionNode, Node, Return, Sequential, Stmt, Try } from "../../syntax/ast.ts";
import { walk } from "../../syntax/walk.ts";

/** The nodes of `root` that pass the test, leaving out the functions written in it, which run at another time. */
export function findOwn<Found extends Node>(root: Node, test: (node: Node) => node is Found): Found[];
export function findOwn(root: Node, test: (node: Node) => unknown): Node[];
export function findOwn(root: Node, test: (node: Node) => unknown): Node[] {
  const found: Node[] = [];
  walk(root, (node) => {
    if (test(node)) found.push(node);
    return node.kind !== "function";
  });
  return found;
}

/** Each `return` and `?` by which evaluating the node may leave the function that it is in. */
export const earlyExits = (root: Node): (Return | Try)[] =>
  findOwn(root, (node) => node.kind === "return" || node.kind === "try");

export const mayReturnEarly = (root: Node): boolean => earlyExits(root).length > 0;

export function isExpression(node: Stmt): node is Expr {
  switch (node.kind) {
    case "let":
    case "state":
    case "style":
    case "typedef":
    case "use":
    case "route":
    case "group":
    case "test":
      return false;
    case "function":
      return node.name === null;
    default:
      node satisfies Expr;
      return true;
  }
}

/**
 * The parts of a block or a choice whose value becomes its own, with null for a path that has none. Any other node
 * has no such list.
 */
export function endingsOf(node: Stmt): (Stmt | null)[] | null {
  switch (node.kind) {
    case "block":
      return [node.body.at(-1) ?? null];
    case "if":
    case "ternary":
      return [node.whenTrue, node.whenFalse];
    case "match":
      return node.arms.map(({ body }) => body);
    case "function":
    case "logical":
    case "try":
    case "for":
    case "while":
    case "return":
    case "reply":
      return null;
    default:
      node satisfies Sequential;
      return null;
  }
}

/** The expressions that may supply a node's value, through blocks and choices. Null is a path that gives nothing. */
export function branchesOf(node: Stmt | null | undefined): (Expr | null)[] {
  if (!node || !isExpression(node)) return [null];
  if (node.kind === "return" || node.kind === "reply") return [];
  return endingsOf(node)?.flatMap(branchesOf) ?? [node];
}

/** What a body or a branch may give, as its value or with `return`. */
export function resultsIn(node: Stmt | null): (Expr | null)[] {
  const returned = (node ? earlyExits(node) : []).flatMap((exit) => (exit.kind === "return" ? [exit.value] : []));
  return [node, ...returned].flatMap(branchesOf);
}

const RESULTS = new WeakMap<FunctionNode, readonly (Expr | null)[]>();

/** The expressions that may supply a function's result, apart from the errors that `?` passes on. */
export function resultsOf(fn: FunctionNode): readonly (Expr | null)[] {
  return getOrAdd(RESULTS, fn, () => resultsIn(fn.body));
}
