import type { Group, PathSegment, Route, Stmt } from "../../syntax/ast.ts";
import type { Names } from "./names.ts";
import { statementsInRunOrder } from "./run-order.ts";

/** A route with what its groups add. */
export interface WholeRoute {
  readonly route: Route;
  /** The outermost first. */
  readonly groups: readonly Group[];
  readonly segments: readonly PathSegment[];
  readonly path: string;
}

function routesIn(statements: readonly Stmt[], groups: readonly Group[]): WholeRoute[] {
  return statements.flatMap((node) => {
    if (node.kind !== "route") return node.kind === "group" ? routesIn(node.members, [...groups, node]) : [];
    const paths = [...groups, node].map(({ path }) => path);
    const path = paths.map(({ text }) => text.replace(/\/$/, "")).join("") || "/";
    return { route: node, groups, segments: paths.flatMap(({ segments }) => segments), path };
  });
}

/** The program's routes, in the order in which they are tried. */
export const routesOf = (names: Names): WholeRoute[] => routesIn(statementsInRunOrder(names), []);
