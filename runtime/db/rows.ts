import type { Program } from "../context/program.ts";
import { JsonProblem } from "../values/json-problem.ts";
import { writeJson } from "../values/json-write.ts";
import { isFieldKey, MAX_FIELDS, mapFrom } from "../values/map.ts";
import { floatText } from "../values/numbers.ts";
import type { Mask } from "../values/value.ts";
import { describeKind, ErrorValue, type Value, type ValueMap } from "../values/value.ts";
import { DatabaseError } from "./errors.ts";

export type CellReader<Cell> = (cell: Cell) => Value;
export type RowReader<Cell> = (cells: readonly Cell[]) => ValueMap;

/** A row is a map, so one of the two would be lost: `select *` over a join would give the user's id as the post's. */
export function refuseRepeatedColumns(names: readonly string[]): void {
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated !== undefined)
    throw new DatabaseError(
      `the query gives two columns named \`${repeated}\`: list the columns, and rename one with \`as\``,
    );
}

/** An object literal gives every row the same shape at once, which is quicker than the drivers' own objects. */
export function rowReader<Column extends { readonly name: string }, Cell>(
  program: Program,
  columns: readonly Column[],
  readerOf: (column: Column) => CellReader<Cell>,
): RowReader<Cell> {
  const names = columns.map(({ name }) => name);
  const readers = columns.map(readerOf);
  refuseRepeatedColumns(names);
  if (names.length > MAX_FIELDS || !names.every(isFieldKey)) {
    return (cells) => mapFrom(names.map((name, index) => [name, readers[index](cells[index])]));
  }
  const fields = names.map((name, index) => `${JSON.stringify(name)}:read${index}(cells[${index}])`);
  const parameters = names.map((_, index) => `read${index}`);
  const build = program.host.compileFunction(parameters, `return (cells) => ({${fields}})`);
  return build(...(readers as never[])) as RowReader<Cell>;
}

export function finite(value: number): number {
  if (Number.isFinite(value)) return value;
  throw new DatabaseError(`${floatText(value)} cannot be stored in a database`);
}

export function jsonText(value: Value, mask: Mask): string {
  const text = writeJson(value, { mask });
  if (text instanceof JsonProblem) throw new DatabaseError(text.message);
  return text;
}

/** An error value given as a value is the call's result. */
export const unstorable = (value: Value): ErrorValue =>
  value instanceof ErrorValue ? value : new DatabaseError(`${describeKind(value)} cannot be stored in a database`);
