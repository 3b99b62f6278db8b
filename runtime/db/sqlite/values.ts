import type { SqliteCell } from "../../context/host-database.ts";
import { Dec, decText, fitDec } from "../../values/dec.ts";
import { isList } from "../../values/list.ts";
import { isMap } from "../../values/map.ts";
import { float, int, WholeFloat } from "../../values/numbers.ts";
import { Html, type Mask, type Value } from "../../values/value.ts";
import { type CellReader, finite, jsonText, unstorable } from "../rows.ts";
import { decOfCell, REAL_DIGITS, significantDigits } from "./decs/arithmetic.ts";
import { fromSortable } from "./decs/sortable.ts";
import { BOOL, type SqlType } from "./typing/types.ts";

function toCell(value: Value, mask: Mask): SqliteCell {
  if (typeof value === "string" || typeof value === "bigint" || value === null) return value;
  if (typeof value === "number") return Number.isSafeInteger(value) ? BigInt(value) : finite(value);
  if (typeof value === "boolean") return value ? 1n : 0n;
  if (value instanceof WholeFloat) return value.value;
  if (value instanceof Dec) return decText(value);
  if (value instanceof Uint8Array) return value;
  if (value instanceof Html) return value.markup;
  if (isList(value) || isMap(value)) return jsonText(value, mask);
  throw unstorable(value);
}

/** The values of one run of a statement. */
export interface Bound {
  readonly cells: SqliteCell[];
  /**
   * The types that the cells do not show: one letter of `PLACEHOLDER_TYPES` for each value, without the trailing plain
   * ones.
   */
  readonly kinds: string;
  /** What `last_insert_rowid()` and `changes()` are to give. Their placeholders come after the statement's own. */
  readonly lastWrite?: readonly SqliteCell[];
}

const PLACEHOLDER_TYPES: Record<string, SqlType> = {
  b: BOOL,
  d: { kind: "digits", column: "", fitsReal: true },
  D: { kind: "digits", column: "", fitsReal: false },
};

export const placeholderType = (kinds: string, index: number): SqlType =>
  PLACEHOLDER_TYPES[kinds[index]] ?? { kind: "string" };

/** A bool's kind matters only to a statement that may give it back. */
export function bind(values: readonly Value[], mask: Mask, notesBools: boolean): Bound {
  const cells: SqliteCell[] = [];
  let kinds = "";
  for (const value of values) {
    if (value instanceof Dec) kinds = kinds.padEnd(cells.length) + (significantDigits(value) > REAL_DIGITS ? "D" : "d");
    else if (notesBools && typeof value === "boolean") kinds = `${kinds.padEnd(cells.length)}b`;
    cells.push(toCell(value, mask));
  }
  return { cells, kinds };
}

function plain(cell: SqliteCell): Value {
  if (typeof cell === "bigint") return int(cell);
  if (typeof cell === "number") return float(cell);
  return typeof cell === "string" || cell === null ? cell : new Uint8Array(cell.buffer, cell.byteOffset, cell.length);
}

const readBool = (cell: SqliteCell) => (cell === 1n ? true : cell === 0n ? false : plain(cell));

function readComputed(cell: SqliteCell): Value {
  if (cell === null) return null;
  const { coefficient, scale } = fromSortable(cell as string);
  return fitDec(coefficient, scale);
}

/** A column may hold anything, whatever its declared type: what does not fit that type is read as it is stored. */
export function cellReader(type: SqlType): CellReader<SqliteCell> {
  if (type.kind === "bool") return readBool;
  if (type.kind === "computed") return readComputed;
  if (type.kind !== "stored" && type.kind !== "digits") return plain;
  const scale = type.kind === "stored" ? (type.scale ?? 0) : 0;
  return (cell) => {
    const dec = decOfCell(cell, scale);
    return dec === null ? plain(cell) : fitDec(dec.coefficient, dec.scale);
  };
}
