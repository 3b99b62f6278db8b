// The calls whose written form matters in a component.

import type { Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { FLOAT, INT } from "../program/kinds.ts";

/** `env("PUBLIC_...")`. */
export function isPublicEnv(analysis: ProgramAnalysis, node: Node): boolean {
  const name = analysis.asCallOf(node, "env")?.args[0];
  return name?.kind === "string" && name.value.startsWith("PUBLIC_");
}

export interface LiveCall {
  readonly node: Expr;
  /** Null unless the loader is a server fn's name. */
  readonly loader: FunctionNode | null;
  /** Milliseconds, or the expression that gives them. Null when the options are malformed. */
  readonly spacing: number | Expr | null;
  readonly args: readonly Expr[];
}

const MS_IN: Record<string, number> = { ms: 1, s: 1000, m: 60_000 };

function spacingOf(analysis: ProgramAnalysis, options: Expr & { kind: "map" }): LiveCall["spacing"] {
  const [entry, ...others] = options.entries;
  if (!entry) return 0;
  if (others.length > 0 || entry.kind !== "entry" || entry.key !== "every") return null;
  if (entry.value.kind !== "string") return analysis.kindsOf(entry.value) & (INT | FLOAT) ? entry.value : null;
  const [, amount, unit] = /^(\d+(?:\.\d+)?)(ms|s|m)$/.exec(entry.value.value) ?? [];
  return unit ? Number(amount) * MS_IN[unit] : null;
}

export function liveCallOf(analysis: ProgramAnalysis, node: Expr): LiveCall | null {
  const given = analysis.asCallOf(node, "live")?.args;
  if (!given) return null;
  const options = given[0]?.kind === "map" ? given[0] : null;
  const [name, ...args] = given.slice(options ? 1 : 0);
  const loader = name && analysis.namedFunctionOf(name);
  return { node, loader: loader?.server ? loader : null, spacing: options ? spacingOf(analysis, options) : 0, args };
}
