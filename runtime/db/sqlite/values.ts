import type { Host } from "../../context/host.ts";
import type { SqliteCell } from "../../context/host-database.ts";
import { Dec, decText, parseDec } from "../../values/dec.ts";
import { isList } from "../../values/list.ts";
import { isMap } from "../../values/map.ts";
import { float, int, WholeFloat } from "../../values/numbers.ts";
import type { Mask } from "../../values/value.ts";
import { Html, type Value } from "../../values/value.ts";
import { type CellReader, finite, jsonText, unstorable } from "../rows.ts";

export function toCell(value: Value, mask: Mask): SqliteCell {
  if (typeof value === "string" || typeof value === "bigint" || value === null) return value;
  if (typeof value === "number") return Number.isSafeInteger(value) ? BigInt(value) : finite(value);
  if (typeof value === "boolean") return value ? 1n : 0n;
  if (value instanceof WholeFloat) return value.value;
  if (value instanceof Dec) return decText(value);
  if (value instanceof Html) return value.markup;
  if (isList(value) || isMap(value)) return jsonText(value, mask);
  throw unstorable(value);
}

const DECIMAL_TYPE = /^(?:(?:decimal|numeric)\s*\(|money$|decimal_text$)/i;

/** A column may hold anything, whatever its declared type: what does not fit that type is read as it is stored. */
export function cellReader(host: Host, declaredType: string | null): CellReader<SqliteCell> {
  const plain = (cell: SqliteCell): Value => {
    if (typeof cell === "string" || cell === null) return cell;
    if (typeof cell === "bigint") return int(cell);
    return typeof cell === "number" ? float(cell) : host.decodeUtf8(cell);
  };
  if (declaredType === null) return plain;
  if (/^bool(ean)?$/i.test(declaredType)) return (cell) => (cell === 1n ? true : cell === 0n ? false : plain(cell));
  if (!DECIMAL_TYPE.test(declaredType)) return plain;
  return (cell) => {
    if (typeof cell === "object") return plain(cell);
    // A double holds 15 digits for sure. More would show the error of SQLite's own arithmetic.
    return parseDec(String(typeof cell === "number" ? Number(cell.toPrecision(15)) : cell)) ?? plain(cell);
  };
}
