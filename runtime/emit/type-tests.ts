import { isOnly, type Kinds, typeKinds, WORD_KINDS } from "../analysis/program/kinds.ts";
import type { RecordType, Span, Type, TypeWord } from "../syntax/ast.ts";
import { printType } from "../syntax/print-type.ts";
import { someNode } from "../syntax/walk.ts";
import { isFieldKey } from "../values/map.ts";
import type { Body } from "./body.ts";
import { literal, type Operand, valueOperand } from "./operand.ts";
import { typeData } from "./type-data.ts";
import type { Unit } from "./unit.ts";

export function wordTest(unit: Unit, word: TypeWord, js: string): string {
  switch (word) {
    case "any":
      return "true";
    case "null":
      return `${js}===null`;
    case "str":
      return `typeof ${js}==="string"`;
    case "bool":
      return `typeof ${js}==="boolean"`;
    case "fn":
      return `typeof ${js}==="function"`;
    case "int":
      return `(Number.isSafeInteger(${js})||typeof ${js}==="bigint")`;
    case "float":
    case "num":
      return `(typeof ${js}==="number"||${unit.helper("isNum")}(${js}))`;
    case "date":
      return `${unit.helper("isDate")}(${js})`;
    case "bytes":
      return `${js} instanceof Uint8Array`;
    case "list":
      return `(Array.isArray(${js})||${js} instanceof ${unit.helper("Vector")})`;
    case "map":
      return `(${isFieldsTest(js)}||${js} instanceof ${unit.helper("Table")})`;
    default:
      return `${js} instanceof ${unit.helper(({ dec: "Dec", html: "Html", response: "Response", error: "ErrorValue" } as const)[word])}`;
  }
}

/**
 * Tests for a map that is a plain object. V8 merges this with the shape check that the following field read needs
 * anyway.
 */
export const isFieldsTest = (js: string): string => `(${js})?.constructor===Object`;

/** An entry of what is known to be a map; undefined when it is absent. */
export function entryRead(unit: Unit, map: string, key: string): string {
  const general = `${unit.helper("entryOf")}(${map},${literal(key)})`;
  return isFieldKey(key) ? `(${isFieldsTest(map)}?${map}[${literal(key)}]:${general})` : general;
}

/**
 * JavaScript that tests a value against a type. `[int]` tests only for a list, unless it is `deep`: inside a declared
 * type.
 */
export function typeTest(unit: Unit, type: Type, js: string, deep = false): string {
  switch (type.kind) {
    case "kindType":
      return wordTest(unit, type.name, js);
    case "stringType":
      return `${js}===${literal(type.value)}`;
    case "unionType":
      return `(${type.options.map((option) => typeTest(unit, option, js, deep)).join("||")})`;
    case "namedType":
      return `${namedTest(unit, type.name)}(${js})`;
    case "listType": {
      if (!deep) return wordTest(unit, "list", js);
      const test = unit.constant(`${unit.helper("listTest")}(v=>${typeTest(unit, type.item, "v", true)})`);
      return `${test}(${js})`;
    }
    case "recordType":
      return deep ? `${unit.constant(recordTest(unit, type))}(${js})` : wordTest(unit, "map", js);
  }
}

function recordTest(unit: Unit, { fields }: RecordType): string {
  const tests = fields.map(({ name, type }) => {
    const absent = mayBeAbsent(unit, type);
    return `&&((e=${entryRead(unit, "v", name)})===undefined?${absent}:${typeTest(unit, type, "e", true)})`;
  });
  return `v=>{let e;return ${wordTest(unit, "map", "v")}${tests.join("")}}`;
}

export function mayBeAbsent(unit: Unit, type: Type, seen = new Set<string>()): boolean {
  if (type.kind === "unionType") return type.options.some((option) => mayBeAbsent(unit, option, seen));
  if (type.kind !== "namedType") return type.kind === "kindType" && type.name === "null";
  const definition = seen.has(type.name) ? undefined : unit.names.types.get(type.name);
  return definition !== undefined && mayBeAbsent(unit, definition.type, seen.add(type.name));
}

function namedTest(unit: Unit, name: string): string {
  return unit.once(`test ${name}`, () => {
    const definition = unit.names.types.get(name)?.type;
    if (!definition) return "()=>false";
    const test = `v=>${typeTest(unit, definition, "v", true)}`;
    const holdsItself = someNode(definition, (node) => node.kind === "namedType" && node.name === name);
    return holdsItself ? `${unit.helper("rememberedTest")}(${test})` : test;
  });
}

/** The kinds whose every value the annotation accepts. */
function surelyAccepted(type: Type): Kinds {
  if (type.kind === "unionType") return type.options.reduce((kinds, option) => kinds | surelyAccepted(option), 0);
  if (type.kind === "kindType") return type.name === "date" ? 0 : WORD_KINDS[type.name];
  return type.kind === "listType" || type.kind === "recordType" ? typeKinds(type) : 0;
}

export const needsTest = (one: Operand, type: Type): boolean => !isOnly(one.kinds, surelyAccepted(type));

/** Fails unless the value fits. With no `at`, the failure is the caller's. `subject` opens the message. */
export function checkType(body: Body, one: Operand, type: Type, subject: string, at: Span | null): void {
  if (!needsTest(one, type)) return;
  const { js } = valueOperand(body, one);
  const declared = type.kind === "namedType" ? [typeData(body.unit, type)] : [];
  const failure = body.call("wrongType", literal(subject), literal(printType(type)), js, ...declared);
  body.line(`if(!(${typeTest(body.unit, type, js)}))${at ? body.at(at, failure) : failure};`);
}
