import { definitionOf } from "../analysis/graph/targets.ts";
import type { Expr, Param, RecordField, RecordType, Span, Type } from "../syntax/ast.ts";
import { isFieldKey } from "../values/map.ts";
import type { Body } from "./body.ts";
import { expressionFunction } from "./functions.ts";
import { constantOf } from "./literals.ts";
import { literal, type Operand } from "./operand.ts";
import { isFieldsTest, typeTest } from "./type-tests.ts";
import type { Unit } from "./unit.ts";

/** A type as the data of values/types.ts. */
export function typeData(unit: Unit, type: Type | null): string {
  switch (type?.kind) {
    case undefined:
      return `{kind:"any"}`;
    case "kindType":
      return type.name === "list" ? `{kind:"list",item:null}` : `{kind:${literal(type.name)}}`;
    case "stringType":
      return `{kind:"literal",text:${literal(type.value)}}`;
    case "listType":
      return `{kind:"list",item:${typeData(unit, type.item)}}`;
    case "unionType":
      return `{kind:"union",options:[${type.options.map((option) => typeData(unit, option))}]}`;
    case "recordType":
      return `{kind:"shape",fields:[${type.fields.map((field) => fieldData(unit, field))}]}`;
    case "namedType":
      return namedData(unit, type.name);
  }
}

/** Doc comments are for tools' schemas, and are not sent to browsers. */
const descriptionOf = (unit: Unit, doc: string | null = null) => (unit.isForBrowser ? null : doc);

export function namedData(unit: Unit, name: string): string {
  const declared = unit.names.types.get(name);
  return unit.once(
    `type ${name}`,
    () => literal({ kind: "named", name, description: descriptionOf(unit, declared?.doc), definition: null }),
    // The definition is filled in afterwards, since a record may mention itself.
    (data) => (declared ? `${data}.definition=${typeData(unit, declared.type)};` : ""),
  );
}

export function fieldData(unit: Unit, field: RecordField | Param): string {
  const { name, doc, type, fallback } = field;
  const parts = [
    `name:${literal(name)}`,
    `type:${typeData(unit, type)}`,
    `description:${literal(descriptionOf(unit, doc))}`,
    `hasDefault:${fallback !== null}`,
  ];
  const constant = fallback && constantOf(unit, fallback);
  if (constant) parts.push(`literalDefault:${constant}`);
  if (fallback && field.kind === "recordField")
    parts.push(`makeDefault:${constant ? `()=>${constant}` : computed(unit, fallback)}`);
  if (field.kind === "recordField" && field.constraints.length > 0) parts.push(constraintData(unit, field.constraints));
  return `{${parts}}`;
}

function constraintData(unit: Unit, constraints: readonly Expr[]): string {
  const { analysis } = unit;
  const each = constraints.map((one) => {
    const constant = constantOf(unit, one);
    return constant ? `${unit.helper("readConstraint")}(${constant})` : computed(unit, one);
  });
  const entries = constraints.flatMap((one) => {
    const written = definitionOf(analysis, one);
    return written.kind === "map" && !unit.isForBrowser ? written.entries : [];
  });
  const limits = entries.flatMap((entry) => {
    const constant = entry.kind === "entry" && constantOf(unit, definitionOf(analysis, entry.value));
    return constant ? `[${literal(entry.key)}]:${constant}` : [];
  });
  return `constraints:[${each}],limits:{${limits}}`;
}

/** The function that evaluates a default or a constraint that is no literal. */
const computed = (unit: Unit, node: Expr) =>
  unit.once(node, () => expressionFunction(unit, node, unit.analysis.defaultsWait));

/** Whether building a value of this type may convert it, as a `dec` field converts an int. */
export function converts(type: Type): boolean {
  if (type.kind === "unionType") return type.options.some(converts);
  if (type.kind === "listType") return converts(type.item);
  return type.kind === "kindType" ? type.name === "dec" : type.kind !== "stringType";
}

/**
 * A fast path for `Box(v)`: a function that gives the record if every field is present and fits, and otherwise
 * undefined.
 */
function quickBuilder(unit: Unit, { fields }: RecordType): string {
  const reads = fields.map(({ name }, index) => `const f${index}=v[${literal(name)}];`);
  const tests = fields.map(({ type }, index) => `f${index}!=null&&${typeTest(unit, type, `f${index}`, true)}`);
  const entries = fields.map(({ name }, index) => `${literal(name)}:f${index}`);
  return `v=>{if(${isFieldsTest("v")}){${reads.join("")}if(${tests.join("&&") || "true"})return{${entries}}}}`;
}

/** Builds a value as `Box(v)` does; the result may be a Mismatch. */
export function emitBuild(body: Body, type: Type, value: string, at: Span): Operand {
  const { unit } = body;
  const record = type.kind === "namedType" ? unit.names.types.get(type.name)?.type : type;
  const isQuick =
    record?.kind === "recordType" &&
    record.fields.every((field) => isFieldKey(field.name) && field.constraints.length === 0 && !converts(field.type));
  const quick = isQuick ? `${unit.once(record, () => quickBuilder(unit, record))}(${value})??` : "";
  if (unit.analysis.facts.hasComputedDefaults) body.beforeIndirectCall(at);
  const data =
    type.kind === "namedType"
      ? typeData(unit, type)
      : unit.once(`data ${type.at.file}:${type.at.start}`, () => typeData(unit, type));
  return body.await(quick + body.callAt(at, "build", "c", data, value));
}
