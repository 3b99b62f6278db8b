// Several clients send every argument as text: "20" for an int, "[1, 2]" for a list. Prompts and resource URIs can
// carry nothing else. Arguments that do not fit their types as they are get a second try after this conversion.

import { fromBase64 } from "../values/bytes.ts";
import { parseJson } from "../values/json-parse.ts";
import { JsonProblem } from "../values/json-problem.ts";
import { isList, itemsOf } from "../values/list.ts";
import { entriesOf, entryOf, isMap, keysOf, mapFrom } from "../values/map.ts";
import { WholeFloat } from "../values/numbers.ts";
import { accepts, asDec, type Field, type Type } from "../values/types.ts";
import type { List, Value, ValueMap } from "../values/value.ts";
import { alternatives, resolved } from "./schema.ts";

/** Converts only the parts that do not fit, so `"007"` for a str stays as it is. The result may still not fit. */
export function coerced(type: Type, value: Value): Value {
  const options = alternatives(type).map(resolved);
  if (isList(value)) return coercedList(options, value);
  if (isMap(value)) return coercedMap(options, value);
  if (accepts(type, value)) return value;
  // To JSON Schema, 2.0 is an integer.
  if (value instanceof WholeFloat) return value.value + 0;
  return typeof value === "string" ? fromText(type, options, value) : value;
}

function fromText(type: Type, options: readonly Type[], text: string): Value {
  const takes = (kind: Type["kind"]) => options.some((option) => option.kind === kind);
  if (takes("dec") && asDec(text) !== null) return text;
  if (takes("bytes")) return fromBase64(text) ?? text;
  const parsed = parseJson(text);
  if (parsed instanceof JsonProblem || typeof parsed === "string") return text;
  if (isList(parsed)) return takes("list") ? coercedList(options, parsed) : text;
  if (isMap(parsed)) return takes("shape") || takes("map") ? coercedMap(options, parsed) : text;
  const scalar = coerced(type, parsed);
  return text === text.trim() && accepts(type, scalar) ? scalar : text;
}

/** Whether the value already fits one of several lists or records. If so, it must not be converted to fit another. */
const fitsAsItIs = (candidates: readonly Type[], value: Value) =>
  candidates.length > 1 && candidates.some((candidate) => accepts(candidate, value));

function coercedList(options: readonly Type[], list: List): Value {
  const lists = options.filter((option) => option.kind === "list");
  const itemType = lists[0]?.item;
  if (!itemType || fitsAsItIs(lists, list)) return list;
  return itemsOf(list).map((item) => coerced(itemType, item));
}

function coercedMap(options: readonly Type[], map: ValueMap): Value {
  const records = options.filter((option) => option.kind === "shape");
  if (records.length === 0 || fitsAsItIs(records, map)) return map;
  const { fields } = records.find((record) => looksLike(record.fields, map)) ?? records[0];
  return mapFrom(
    entriesOf(map).map(([key, item]) => {
      const field = fields.find(({ name }) => name === key);
      return [key, field ? coerced(field.type, item) : item];
    }),
  );
}

/** Tells the records of a union apart by their keys, and by tags such as `kind: "circle"`. */
const looksLike = (fields: readonly Field[], map: ValueMap) =>
  keysOf(map).every((key) => fields.some(({ name }) => name === key)) &&
  fields.every(({ name, type }) => type.kind !== "literal" || entryOf(map, name) === type.text);
