// The places where a program opens its database, migrates it and runs SQL.

import type { Builtin } from "../../builtins/declare.ts";
import { type Intrinsic, intrinsicOf } from "../../builtins/intrinsics.ts";
import type { Node } from "../../syntax/ast.ts";
import { builtinOf, type Edge } from "../graph/graph.ts";
import { oncePerProgram } from "../program/analysis.ts";
import type { CallShape } from "../program/calls.ts";
import { statementsInRunOrder } from "../resolve/run-order.ts";
import { GAP, textsOf, type WrittenText } from "./texts.ts";

/** What a call does. The last four run SQL, and are named for their result. */
type DatabaseRole = "open" | "migrate" | "rows" | "first-row" | "count" | "count-for-each";

const ROLES: Partial<Record<Intrinsic, DatabaseRole>> = {
  "db.open": "open",
  "db.migrate": "migrate",
  "db.query": "rows",
  "db.one": "first-row",
  "db.exec": "count",
  "db.exec_many": "count-for-each",
};

export function roleOf(builtin: Builtin | null): DatabaseRole | undefined {
  const name = builtin && intrinsicOf(builtin);
  return name ? ROLES[name] : undefined;
}

export interface Site {
  readonly role: DatabaseRole;
  /** Null where the builtin is passed on as a value. */
  readonly call: CallShape | null;
  /** Whether it is surely the program's own database, and not one from `db.connect`. */
  readonly isOwn: boolean;
  /** Its place among the top level's statements, if it runs whenever the program starts. */
  readonly order: number | null;
  /** What its first argument can be. */
  readonly texts: readonly WrittenText[];
}

/** The call in `db.exec(...)`, `db.exec(...)?` or `let made = db.exec(...)`. */
function callIn(node: Node): Node {
  return node.kind === "try" || node.kind === "let" ? callIn(node.value) : node;
}

export const sitesOf = oncePerProgram((analysis): readonly Site[] => {
  const edges = analysis.graph.edges.filter((edge) => roleOf(builtinOf(edge)) && edge.label !== "escape");
  if (edges.length === 0) return [];
  const orders = new Map(statementsInRunOrder(analysis.names).map((statement, order) => [callIn(statement), order]));
  // A top-level variable has a copy of each edge of its value. Skip those, so that each call is listed once.
  const isRepeat = ({ from }: Edge) => "declaration" in from;
  return edges
    .filter((edge) => !isRepeat(edge))
    .map((edge) => {
      const { node, label } = edge;
      const call = label === "call" ? edge.call : null;
      const first = call?.args[0];
      return {
        role: roleOf(builtinOf(edge)) as DatabaseRole,
        call,
        isOwn: analysis.asCall(node)?.callee.kind === "builtin" && call !== null,
        order: orders.get(node) ?? null,
        texts: first ? textsOf(analysis, first) : call ? [] : [{ text: GAP, parts: [] }],
      };
    });
});

export const runsSql = ({ role }: Site): boolean => role !== "open" && role !== "migrate";
