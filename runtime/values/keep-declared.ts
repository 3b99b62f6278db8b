import { isList, itemsOf } from "./list.ts";
import { entriesOf, isMap, mapFrom } from "./map.ts";
import { accepts, optionsOf, type Type } from "./types.ts";
import type { Value } from "./value.ts";

const anyOf = (options: Type[]): Type => (options.length === 1 ? options[0] : { kind: "union", options });

type Cutter = (value: Value) => Value;

const cutters = new WeakMap<Type, Cutter>();

/**
 * The value without the fields that its type does not declare, at any depth. Unlike `build`, it refuses nothing and
 * converts nothing: a row that does not quite fit its type must still lose its password hash.
 */
export function keepDeclared(type: Type, value: Value): Value {
  if (typeof value !== "object") return value;
  let cut = cutters.get(type);
  if (!cut) {
    cut = cutterFor(type);
    cutters.set(type, cut);
  }
  return cut(value);
}

function cutterFor(type: Type): Cutter {
  const options = optionsOf(type);
  const shapes = options.filter((option) => option.kind === "shape");
  const itemTypes = options.flatMap((option) =>
    option.kind === "list" ? (option.item ?? { kind: "any" as const }) : [],
  );
  // Rows that stand where one record was declared are each cut as that record.
  const itemType = itemTypes.length > 0 ? anyOf(itemTypes) : type;
  const names = new Set(shapes.flatMap(({ fields }) => fields.map(({ name }) => name)));
  const typesOf = (name: string) =>
    shapes.flatMap(({ fields }) => fields.filter((one) => one.name === name).map((one) => one.type));
  const fieldTypes = new Map([...names].map((name) => [name, anyOf(typesOf(name))]));
  const takes = (kind: "any" | "map") => options.some((option) => option.kind === kind);
  if (takes("any")) return (value) => value;
  const cutsMaps = shapes.length > 0 && !takes("map");

  return (value) => {
    if (isList(value)) return itemsOf(value).map((item) => keepDeclared(itemType, item));
    if (!cutsMaps || !isMap(value)) return value;
    const fitting = shapes.length > 1 ? shapes.filter((shape) => accepts(shape, value)) : [];
    if (fitting.length === 1) return keepDeclared(fitting[0], value);
    const kept: [string, Value][] = [];
    for (const [name, entry] of entriesOf(value)) {
      const fieldType = fieldTypes.get(name);
      if (fieldType) kept.push([name, keepDeclared(fieldType, entry)]);
    }
    return mapFrom(kept);
  };
}
