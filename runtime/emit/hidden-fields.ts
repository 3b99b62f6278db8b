// Drops the fields that must not leave the server: see analysis/program/outgoing.ts and analysis/components/prop-reads.ts.

import { PropReads, type Reads } from "../analysis/components/prop-reads.ts";
import { oncePerProgram } from "../analysis/program/analysis.ts";
import { callsThatLeave, namesFields } from "../analysis/program/outgoing.ts";
import type { FunctionNode, Node, Param, Type } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { literal, type Operand } from "./operand.ts";
import { typeData } from "./type-data.ts";
import type { Unit } from "./unit.ts";

const propReadsOf = oncePerProgram((analysis) => new PropReads(analysis));

/** Drops the undeclared fields from `r`, the result of a server fn or a tool. */
export function cutResult(body: Body, { server, mcp, result }: FunctionNode): void {
  const { unit } = body;
  if (result && (server || mcp) && namesFields(unit.analysis, result)) body.line(`r=${cut(unit, result, "r")};`);
}

/** Drops the undeclared fields from the value of a call or a `reply`, if that value is sent out. */
export function cutIfLeaving(body: Body, node: Node, result: Operand): Operand {
  const { unit } = body;
  const type = !unit.isForBrowser && callsThatLeave(unit.analysis).get(node);
  return type ? body.hold(cut(unit, type, result.js), result.kinds) : result;
}

/** JavaScript for the type that lists which fields of a prop are sent to the page, or "null" if all are. */
export function propType(unit: Unit, parameter: Param): string {
  if (namesFields(unit.analysis, parameter.type)) return unit.constant(typeData(unit, parameter.type));
  const reads = propReadsOf(unit.analysis).ofParameter(parameter);
  return reads === "whole" ? "null" : unit.constant(readsAsType(reads));
}

function cut(unit: Unit, type: Type, js: string): string {
  const keepDeclared = unit.helper("keepDeclared");
  const data = unit.once(`cut ${type.at.file}:${type.at.start}`, () => typeData(unit, type));
  return `${keepDeclared}(${data},${js})`;
}

/** A map whose items are read, as by `for`, may have any key read, and so is not cut. */
function readsAsType(reads: Reads): string {
  if (reads === "whole") return '{kind:"any"}';
  if (reads.items) return `{kind:"list",item:${readsAsType(reads.items)}}`;
  const fields = [...reads.fields].map(([name, inner]) => `{name:${literal(name)},type:${readsAsType(inner)}}`);
  return `{kind:"shape",fields:[${fields}]}`;
}
