// A table's rows as records of a declared type.

import type { Context } from "../../../context/context.ts";
import type { Steps } from "../../../context/waiting.ts";
import { build } from "../../../values/build.ts";
import { entryOf, mapFrom } from "../../../values/map.ts";
import { textOf } from "../../../values/print.ts";
import { type Field, isOptional, Mismatch, type Type } from "../../../values/types.ts";
import type { Value, ValueMap } from "../../../values/value.ts";
import { type CellOptions, Column, Evidence } from "./cells.ts";
import { unguardFormula } from "./formulas.ts";
import { CsvProblem, refuse } from "./problem.ts";
import { eachRow, type Row, readTable } from "./table.ts";

export interface RecordOptions extends CellOptions {
  readonly separator?: string;
  readonly columns?: ValueMap;
}

const LONGEST_SHOWN = 40;

/** `Unit Price`, `unit_price` and `UNIT-PRICE` are one name. */
const folded = (name: string) =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "") || name.trim();

/** Excel writes `="007"` to keep a number's zeros. */
const cellText = (cell = "") => unguardFormula(cell.trim()).replace(/^="(.*)"$/, "$1");

const isRequired = ({ type, hasDefault }: Field) => !hasDefault && !isOptional(type);

const shown = (cell: string) =>
  JSON.stringify(cell.length > LONGEST_SHOWN ? `${cell.slice(0, LONGEST_SHOWN)}...` : cell);

/** Where each field's column is; -1 for one that the file lacks and may lack. */
function positionsIn(header: Row, fields: readonly Field[], titles: readonly string[]): number[] {
  const names = header.map(folded);
  const positions = titles.map((title) => names.indexOf(folded(title)));
  const twice = positions.find((at) => at >= 0 && names.lastIndexOf(names[at]) !== at);
  if (twice !== undefined) refuse(`two columns are called ${shown(header[twice])}`);
  const isNoHeader = positions.every((at) => at < 0);
  const missing = titles.filter((_, index) => positions[index] < 0 && (isNoHeader || isRequired(fields[index])));
  if (missing.length === 0) return positions;
  const found = header.slice(0, 20).map(shown).join(", ");
  return refuse(`there is no column ${missing.map(shown).join(" or ")}${found && `: the header has ${found}`}`);
}

export function* readRecords(
  ctx: Context,
  text: string,
  type: Type,
  fields: readonly Field[],
  options: RecordOptions,
): Steps<Value[]> {
  const titles = fields.map(({ name }) => textOf(entryOf(options.columns ?? {}, name) ?? name));
  const wanted = new Set(titles.map(folded));
  const table = readTable(
    text,
    options.separator,
    (row) => new Set(row.map(folded).filter((name) => wanted.has(name))).size,
  );
  if (table.headerAt < 0) refuse("the file is empty");
  const header = table.rows[table.headerAt];
  const positions = positionsIn(header, fields, titles);
  const evidence = new Evidence();
  const columns = fields
    .map((field, index) => ({
      field,
      at: positions[index],
      reader: new Column(field.type, evidence, table.separator, options),
    }))
    .filter(({ at }) => at >= 0);

  const rows: [cells: string[], number: number][] = [];
  eachRow(table, (row, number) => {
    // Exports that were joined, or printed page by page, repeat their header.
    if (row.length > 1 && row.length === header.length && row.every((cell, at) => cell === header[at])) return;
    const cells = columns.map(({ at }) => cellText(row[at]));
    for (const [index, cell] of cells.entries()) if (cell !== "") columns[index].reader.notice(cell);
    rows.push([cells, number]);
  });

  const records: Value[] = [];
  for (const [cells, number] of rows) {
    const place = (index: number) => `row ${number}, column ${shown(header[columns[index]?.at]?.trim() ?? "")}`;
    const entries = columns.map(({ field, reader }, index): [string, Value] => {
      try {
        return [field.name, reader.read(cells[index], isRequired(field))];
      } catch (thrown) {
        throw thrown instanceof CsvProblem
          ? new CsvProblem(`${place(index)}: ${shown(cells[index])} ${thrown.message}`)
          : thrown;
      }
    });
    const building = build(ctx, type, mapFrom(entries));
    const built = building instanceof Promise ? ((yield building) as Value | Mismatch) : building;
    if (built instanceof Mismatch) {
      const index = columns.findIndex(({ field }) => field.name === built.steps[0]);
      refuse(`${place(index)}: ${built.isOwnMessage ? "" : "the cell "}${built.problem}`);
    }
    records.push(built);
  }
  return records;
}
