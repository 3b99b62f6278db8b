// A tool that gives rows and declares no result gets its output schema from them.

import type { FunctionNode } from "../../syntax/ast.ts";
import type { Type } from "../../values/types.ts";
import type { Checker } from "../check/checker.ts";
import { holdsRows, type StaticType } from "../check/static-type.ts";
import { oncePerProgram } from "../program/analysis.ts";
import { BOOL, DEC, ERROR, FLOAT, INT, isOnly, LIST, MAP, NULL, STR } from "../program/kinds.ts";

const SCALARS = { bool: BOOL, int: INT, float: FLOAT, dec: DEC, str: STR, null: NULL } as const;
const DESCRIBABLE = BOOL | INT | FLOAT | DEC | STR | NULL | LIST | MAP;
const MAX_DEPTH = 6;

/** Whatever is not known for sure is `any`. */
export function asRuntimeType(type: StaticType, depth = 0): Type {
  const kinds = type.kinds & ~ERROR;
  if (kinds === 0 || !isOnly(kinds, DESCRIBABLE) || depth > MAX_DEPTH) return { kind: "any" };
  const options: Type[] = [];
  if (kinds & LIST) options.push({ kind: "list", item: type.item ? asRuntimeType(type.item(), depth + 1) : null });
  if (kinds & MAP) {
    const fields = [...(type.fields ?? [])].map(([name, field]) => ({
      name,
      type: asRuntimeType(field(), depth + 1),
      description: null,
      hasDefault: false,
    }));
    options.push(type.fields && !type.mayLackFields ? { kind: "shape", fields, isOpen: true } : { kind: "map" });
  }
  for (const [kind, bit] of Object.entries(SCALARS))
    if (kinds & bit) options.push({ kind: kind as keyof typeof SCALARS });
  return options.length === 1 ? options[0] : { kind: "union", options };
}

/** Filled by the checker, which alone knows the rows. */
export const inferredResultsOf = oncePerProgram(() => new Map<FunctionNode, Type>());

export function inferToolResults({ analysis, names, typer }: Checker): void {
  for (const node of names.statements) {
    if (node.kind !== "function" || node.mcp?.kind !== "tool" || node.result !== null) continue;
    const result = typer.resultOf(node);
    const type = holdsRows(result) ? asRuntimeType(result) : null;
    if (type && type.kind !== "any") inferredResultsOf(analysis).set(node, type);
  }
}
