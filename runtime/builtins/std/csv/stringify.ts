import type { Context } from "../../../context/context.ts";
import { isBytes, toBase64 } from "../../../values/bytes.ts";
import { Dec } from "../../../values/dec.ts";
import { fail } from "../../../values/failure.ts";
import { writeJson } from "../../../values/json-write.ts";
import { isList, itemsOf } from "../../../values/list.ts";
import { entryOf, isMap, keysOf } from "../../../values/map.ts";
import { inSlices, joinMapped } from "../../../values/memory.ts";
import { isNum } from "../../../values/numbers.ts";
import { textOf } from "../../../values/print.ts";
import { describeKind, ErrorValue, type List, type Value } from "../../../values/value.ts";
import { guardFormula } from "./formulas.ts";
import type { DecimalMark } from "./numbers.ts";
import { checkSeparator } from "./parse.ts";

interface StringifyOptions {
  readonly separator?: string;
  readonly decimal?: DecimalMark;
  readonly columns?: List;
  readonly bom?: boolean;
}

function cellText(value: Value, decimal: DecimalMark): string {
  if (typeof value === "string") return guardFormula(value);
  if (value === null) return "";
  if (isNum(value) || value instanceof Dec) return textOf(value).replace(".", decimal);
  if (value instanceof ErrorValue) fail(`a cell holds an error: ${textOf(value.payload)}`);
  if (!isList(value) && !isMap(value)) return guardFormula(isBytes(value) ? toBase64(value) : textOf(value));
  const json = writeJson(value);
  return typeof json === "string" ? json : fail(json.message);
}

export function stringifyCsv(_: Context, given: List, options: StringifyOptions = {}): string {
  const { separator = ",", decimal = ".", columns, bom = false } = options;
  checkSeparator(separator);
  const rows = itemsOf(given);
  const names = new Set(columns ? (itemsOf(columns) as string[]) : []);
  for (const row of columns ? [] : rows) if (isMap(row)) for (const name of keysOf(row)) names.add(name);
  const header = [...names];
  const cellsOf = (row: Value): readonly Value[] =>
    isMap(row)
      ? header.map((name) => entryOf(row, name) ?? null)
      : isList(row)
        ? itemsOf(row)
        : fail(`each row must be a map or a list, not ${describeKind(row)}`);
  // Quote every common separator, since a spreadsheet in another country splits on another one.
  const quoted = (cell: string, isNumber: boolean) =>
    cell.includes(separator) || (!isNumber && /[",;\t|\r\n]|^\s|\s$/.test(cell))
      ? `"${inSlices(cell, (slice) => slice.replaceAll('"', '""'))}"`
      : cell;
  const line = (row: Value) =>
    `${joinMapped(cellsOf(row), (value) => quoted(cellText(value, decimal), isNum(value) || value instanceof Dec), separator)}\r\n`;
  return (bom ? "\ufeff" : "") + joinMapped(header.length > 0 ? [header, ...rows] : rows, line, "");
}
