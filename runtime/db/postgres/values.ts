import { parse as parseArray } from "postgres-array";
import type { ColumnKind } from "../../context/sql-inspection.ts";
import { isBytes, toHex } from "../../values/bytes.ts";
import { parseInt64 } from "../../values/conversions.ts";
import { Dec, decText, parseDec } from "../../values/dec.ts";
import { parseJson } from "../../values/json-parse.ts";
import { JsonProblem } from "../../values/json-problem.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { isMap } from "../../values/map.ts";
import { float, floatText, WholeFloat } from "../../values/numbers.ts";
import type { Mask } from "../../values/value.ts";
import { Html, type Value } from "../../values/value.ts";
import { DatabaseError } from "../errors.ts";
import { finite, jsonText, unstorable } from "../rows.ts";

export const OID = {
  inferred: 0,
  bool: 16,
  bytea: 17,
  int8: 20,
  int2: 21,
  int4: 23,
  text: 25,
  oid: 26,
  json: 114,
  float4: 700,
  float8: 701,
  varchar: 1043,
  timestamptz: 1184,
  numeric: 1700,
  jsonb: 3802,
} as const;

/** For each type that is an array, the type of its items; 0 for the other types that have been looked up. */
export type ItemTypes = Map<number, number>;

export const knownScalars = (): ItemTypes => new Map(Object.values(OID).map((type) => [type, 0]));

/**
 * The PostgreSQL type that a value implies. For text, bytes, null, lists and maps, the server infers it from the
 * statement.
 */
export function ownType(value: Value): number {
  if (typeof value === "number") return Number.isSafeInteger(value) ? OID.int8 : OID.float8;
  if (typeof value === "bigint") return OID.int8;
  if (typeof value === "boolean") return OID.bool;
  return value instanceof WholeFloat ? OID.float8 : value instanceof Dec ? OID.numeric : OID.inferred;
}

const isWholeNumberType = (type: number) => type === OID.int2 || type === OID.int4 || type === OID.int8;
const isJsonType = (type: number) => type === OID.json || type === OID.jsonb;

function arrayText(items: readonly Value[], itemType: number, itemTypes: ItemTypes, mask: Mask): string {
  const written = items.map((item) => {
    if (isList(item) && !isJsonType(itemType)) return arrayText(itemsOf(item), itemType, itemTypes, mask);
    const text = toText(item, itemType, itemTypes, mask);
    return text === null ? "NULL" : `"${text.replace(/["\\]/g, "\\$&")}"`;
  });
  return `{${written}}`;
}

export function toText(value: Value, type: number, itemTypes: ItemTypes, mask: Mask): string | null {
  if (typeof value === "string" || value === null) return value;
  if (typeof value === "number") return String(finite(value));
  if (typeof value === "bigint") return String(value);
  if (typeof value === "boolean") return String(isWholeNumberType(type) ? Number(value) : value);
  if (value instanceof WholeFloat) return floatText(value.value);
  if (value instanceof Dec) return decText(value);
  if (value instanceof Html) return value.markup;
  if (isBytes(value)) {
    // The server would store the hex digits themselves in a column of text.
    if (type !== OID.bytea)
      throw new DatabaseError("bytes can be stored only as bytea: where no column says so, write `?::bytea`");
    return `\\x${toHex(value)}`;
  }
  const itemType = itemTypes.get(type);
  if (isList(value) && itemType) return arrayText(itemsOf(value), itemType, itemTypes, mask);
  if (isList(value) || isMap(value)) return jsonText(value, mask);
  throw unstorable(value);
}

type TextReader = (text: string) => Value;

function readJson(text: string): Value {
  const value = parseJson(text);
  if (value instanceof JsonProblem) throw new DatabaseError(`a JSON column cannot be read: ${value.message}`);
  return value;
}

const INSTANT = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)(\.\d+)?([+-])(\d\d)(?::(\d\d))?(?::(\d\d))?$/;

/** Keeps the microseconds. `infinity` and years that ISO 8601 cannot write stay as they are. */
function readInstant(text: string): string {
  const parts = INSTANT.exec(text);
  if (parts === null) return text;
  const [, day, time, fraction = "", sign, hours, minutes = 0, seconds = 0] = parts;
  const offset = (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * (sign === "-" ? -1000 : 1000);
  const utc = new Date(Date.parse(`${day}T${time}Z`) - offset).toISOString();
  return `${utc.slice(0, -5)}${fraction}Z`;
}

const hexDigit = (code: number) => (code & 15) + (code >> 6) * 9;

/** The server writes `\x` and then two hex digits for each byte. */
function readBytea(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length / 2 - 1);
  for (let index = 0; index < bytes.length; index++)
    bytes[index] = (hexDigit(text.charCodeAt(2 * index + 2)) << 4) | hexDigit(text.charCodeAt(2 * index + 3));
  return bytes;
}

const readInt8: TextReader = (text) => (text.length < 16 ? Number(text) : parseInt64(text));
const readFloat: TextReader = (text) => float(Number(text));

/** How a cell of each type is read, and the kind of value that comes of it. Any other type stays text. */
const COLUMN_TYPES: Record<number, { read: TextReader; kind: ColumnKind | null } | undefined> = {
  [OID.bool]: { read: (text) => text === "t", kind: "bool" },
  [OID.bytea]: { read: readBytea, kind: "bytes" },
  [OID.int2]: { read: Number, kind: "int" },
  [OID.int4]: { read: Number, kind: "int" },
  [OID.oid]: { read: Number, kind: "int" },
  [OID.int8]: { read: readInt8, kind: "int" },
  [OID.float4]: { read: readFloat, kind: "float" },
  [OID.float8]: { read: readFloat, kind: "float" },
  [OID.numeric]: { read: (text) => parseDec(text) ?? text, kind: "dec" },
  [OID.json]: { read: readJson, kind: null },
  [OID.jsonb]: { read: readJson, kind: null },
  [OID.timestamptz]: { read: readInstant, kind: "str" },
};

/** A few of the catalogue's types count as arrays but have no braces. */
const readArray = (text: string, readItem: TextReader): Value =>
  text.endsWith("}") ? parseArray(text, readItem) : text;

/** What `cellReader` gives for a type that is no array. JSON can be anything. */
export const kindOfType = (type: number): ColumnKind | null => (COLUMN_TYPES[type] ? COLUMN_TYPES[type].kind : "str");

const asIs = <T>(text: T) => text;

export function cellReader(type: number, itemTypes: ItemTypes): (cell: string | null) => Value {
  const itemType = itemTypes.get(type);
  const readScalar = COLUMN_TYPES[itemType || type]?.read;
  const read = itemType ? (text: string) => readArray(text, readScalar ?? asIs) : readScalar;
  return read ? (cell) => (cell === null ? null : read(cell)) : asIs;
}
