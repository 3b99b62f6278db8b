// Drops the fields that must not leave the server: see analysis/program/outgoing.ts and analysis/components/prop-reads.ts.

import { PropReads, type Reads } from "../analysis/components/prop-reads.ts";
import { callsThatLeave, namesFields } from "../analysis/program/outgoing.ts";
import type { FunctionNode, Node, Param, Type } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { literal, type Operand } from "./operand.ts";
import { typeData } from "./type-data.ts";
import type { Unit } from "./unit.ts";

class HiddenFields {
  private leaving: Map<Node, Type> | null = null;
  private propReads: PropReads | null = null;

  constructor(private readonly unit: Unit) {}

  /** Drops the undeclared fields from `r`, the result of a server fn or a tool. */
  cutResult(body: Body, { server, mcp, result }: FunctionNode): void {
    if (result && (server || mcp) && namesFields(this.unit.analysis, result)) body.line(`r=${this.cut(result, "r")};`);
  }

  cutIfLeaving(body: Body, call: Node, result: Operand): Operand {
    const { analysis } = this.unit;
    if (analysis.side === "browser") return result;
    this.leaving ??= callsThatLeave(analysis);
    const type = this.leaving.get(call);
    return type ? body.hold(this.cut(type, result.js), result.kinds) : result;
  }

  /** JavaScript for the type that lists which fields of a prop are sent to the page, or "null" if all are. */
  propType(parameter: Param): string {
    const { unit } = this;
    if (namesFields(unit.analysis, parameter.type)) return unit.constant(typeData(unit, parameter.type));
    this.propReads ??= new PropReads(unit.analysis);
    const reads = this.propReads.ofParameter(parameter);
    return reads === "whole" ? "null" : unit.constant(readsAsType(reads));
  }

  private cut(type: Type, js: string): string {
    const { unit } = this;
    return `${unit.helper("keepDeclared")}(${unit.once(`cut ${type.at.file}:${type.at.start}`, () => typeData(unit, type))},${js})`;
  }
}

/** A map whose items are read, as by `for`, may have any key read, and so is not cut. */
function readsAsType(reads: Reads): string {
  if (reads === "whole") return '{kind:"any"}';
  if (reads.items) return `{kind:"list",item:${readsAsType(reads.items)}}`;
  const fields = [...reads.fields].map(([name, inner]) => `{name:${literal(name)},type:${readsAsType(inner)}}`);
  return `{kind:"shape",fields:[${fields}]}`;
}

const BY_UNIT = new WeakMap<Unit, HiddenFields>();

export function hiddenFieldsOf(unit: Unit): HiddenFields {
  const fields = BY_UNIT.get(unit) ?? new HiddenFields(unit);
  BY_UNIT.set(unit, fields);
  return fields;
}
