// The members of `vec` for linear algebra and tables. A matrix is a list of rows of one length.

import { index as valueAt } from "../../values/access.ts";
import { Dec } from "../../values/dec.ts";
import { fail } from "../../values/failure.ts";
import { isList, itemAt, itemsOf } from "../../values/list.ts";
import { isMap } from "../../values/map.ts";
import { float, isFloat } from "../../values/numbers.ts";
import { describeKind, type Int, type List, type Value } from "../../values/value.ts";
import { checkedLength, floatsOf, listOf } from "./arguments.ts";
import { euclideanLength, Sample } from "./exact.ts";
import { sumOfProducts } from "./sums.ts";

type Rows = readonly (readonly Value[])[];

const isMatrix = (list: List) => list.length > 0 && isList(itemAt(list, 0));

function rowsOf(matrix: List): Rows {
  const rows = itemsOf(matrix).map((row, index) =>
    isList(row) ? itemsOf(row) : fail(`row ${index} is ${describeKind(row)}, not a list`),
  );
  const odd = rows.findIndex(({ length }) => length !== rows[0].length);
  if (odd >= 0) fail(`the rows differ in length: row 0 has ${rows[0].length}, and row ${odd} has ${rows[odd].length}`);
  // Check the size first: the argument may repeat one row many times, and so be far smaller in memory than the matrix.
  checkedLength(rows.length * (rows[0]?.length ?? 0), "the size of a matrix");
  return rows;
}

const columnsOf = (rows: Rows): Value[][] => listOf(rows[0]?.length ?? 0, (at) => rows.map((row) => row[at]));

export const transpose = (_: unknown, matrix: List): Value => columnsOf(rowsOf(matrix));

export const norm = (_: unknown, list: List): Value =>
  float(euclideanLength(new Sample(isMatrix(list) ? (rowsOf(list) as Value[][]).flat() : list)));

function plainDot(xs: Float64Array, ys: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < xs.length; index++) sum += xs[index] * ys[index];
  return sum;
}

const largestOf = (rows: Float64Array[]) =>
  rows.reduce((most, row) => row.reduce((own, x) => Math.max(own, Math.abs(x)), most), 0);

/** A builtin cannot be interrupted, so it refuses work that would hold the process for more than a few seconds. */
const MAX_MULTIPLICATIONS = 2e9;
/** Decs and large ints take about this many times as long as floats. */
const COST_OF_EXACT = 200;

function productOf(rows: Rows, columns: Rows): Value[][] {
  const inner = rows[0]?.length ?? 0;
  const other = columns[0]?.length ?? inner;
  if (inner !== other) fail(`the first has ${inner} columns, so the second needs ${inner} rows, not ${other}`);
  checkedLength(rows.length * columns.length, "the size of the result");
  const [left, right] = [rows, columns].map((lists) => lists.map((items) => floatsOf(items as Value[])));
  const has = (test: (item: Value) => boolean) =>
    [rows, columns].some((lists) => lists.some((items) => items.some(test)));
  const hasFloat = has(isFloat);
  const isPlain =
    hasFloat ||
    (!has((item) => item instanceof Dec) && largestOf(left) * largestOf(right) * inner <= Number.MAX_SAFE_INTEGER);
  if (rows.length * columns.length * inner * (isPlain ? 1 : COST_OF_EXACT) > MAX_MULTIPLICATIONS) {
    fail("the matrices are too large to multiply");
  }
  if (!isPlain) return rows.map((row) => columns.map((column) => sumOfProducts(row as Value[], column as Value[])));
  return left.map((row) => right.map((column) => (hasFloat ? float(plainDot(row, column)) : plainDot(row, column))));
}

/** A plain list counts as one row on the left and as one column on the right, and that dimension is dropped again. */
export function matmul(_: unknown, a: List, b: List): Value {
  if (!isMatrix(a) && !isMatrix(b)) return sumOfProducts(a, b);
  const product = productOf(isMatrix(a) ? rowsOf(a) : [itemsOf(a)], isMatrix(b) ? columnsOf(rowsOf(b)) : [itemsOf(b)]);
  if (!isMatrix(a)) return product[0];
  return isMatrix(b) ? product : product.map(([only]) => only);
}

/** A text is a key only of a map, and an int only of a list. */
const cellOf = (row: Value, key: string | Int): Value =>
  (typeof key === "string" ? isMap(row) : isList(row)) ? valueAt(row, key) : null;

export const column = (_: unknown, rows: List, key: string | Int): Value =>
  itemsOf(rows).map((row, index) =>
    row === null || isMap(row) || isList(row)
      ? cellOf(row, key)
      : fail(`row ${index} is ${describeKind(row)}, not a map or a list`),
  );
