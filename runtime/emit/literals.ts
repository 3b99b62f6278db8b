import { BIG, BOOL, DEC, SMALL } from "../analysis/program/kinds.ts";
import type { Expr, Literal, Spread } from "../syntax/ast.ts";
import { isFieldKey, MAX_FIELDS } from "../values/map.ts";
import { bareFloat, literal, NULL_OPERAND, type Operand, operand, text } from "./operand.ts";
import type { Unit } from "./unit.ts";

/** In brackets, so that it can stand after a minus or before a dot. */
const numeral = (digits: string) => `(${digits})`;

export function emitLiteral(unit: Unit, node: Literal): Operand {
  switch (node.kind) {
    case "null":
      return NULL_OPERAND;
    case "bool":
      return operand(`${node.value}`, BOOL);
    case "string":
      return text(node.value);
    case "float":
      return bareFloat(numeral(Object.is(node.value, -0) ? "-0" : `${node.value}`));
    case "dec":
      return operand(unit.constant(`new ${unit.helper("Dec")}(${node.digits}n,${node.scale})`), DEC);
    case "int":
      return Number.isSafeInteger(Number(node.value))
        ? operand(numeral(`${node.value}`), SMALL)
        : operand(numeral(`${node.value}n`), BIG);
  }
}

export const fitsFields = (keys: readonly string[]): boolean => keys.length <= MAX_FIELDS && keys.every(isFieldKey);

/** A map from written keys and the JavaScript of their values. */
export function mapLiteral(unit: Unit, entries: readonly (readonly [key: string, js: string])[]): string {
  if (fitsFields(entries.map(([key]) => key))) return `{${entries.map(([key, js]) => `${literal(key)}:${js}`)}}`;
  return `${unit.helper("mapFrom")}([${entries.map(([key, js]) => `[${literal(key)},${js}]`)}])`;
}

/** The JavaScript for a literal, or for a list or map of only literals. Null for anything else. */
export function constantOf(unit: Unit, node: Expr | Spread): string | null {
  switch (node.kind) {
    case "float":
      return `${unit.helper("float")}(${emitLiteral(unit, node).js})`;
    case "null":
    case "bool":
    case "string":
    case "dec":
    case "int":
      return emitLiteral(unit, node).js;
    case "list": {
      const items = constantsOf(unit, node.items);
      return items && `[${items}]`;
    }
    case "map": {
      const entries = node.entries.filter((entry) => entry.kind === "entry");
      const written = node.entries.map((entry) => (entry.kind === "entry" ? entry.value : entry));
      const values = constantsOf(unit, written);
      if (values === null) return null;
      const pairs = entries.map(({ key }, index) => [key, values[index]] as const);
      return `(${mapLiteral(unit, pairs)})`;
    }
    default:
      return null;
  }
}

function constantsOf(unit: Unit, nodes: readonly (Expr | Spread)[]): string[] | null {
  const constants: string[] = [];
  for (const node of nodes) {
    const constant = constantOf(unit, node);
    if (constant === null) return null;
    constants.push(constant);
  }
  return constants;
}
