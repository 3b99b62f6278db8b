import { driverError, type SqliteCell } from "../../../context/host-database.ts";
import { Dec, decText, negateDec, type RoundingMode } from "../../../values/dec.ts";
import {
  add,
  decOfCell,
  divide,
  multiply,
  REAL_DIGITS,
  remainder,
  rescaled,
  significantDigits,
  subtract,
  wholeDigits,
} from "./arithmetic.ts";
import { fromSortable, toSortable } from "./sortable.ts";

// The SQL functions that rewritten statements call. Each host gives them to every connection that it opens. They are
// never part of a stored definition, so any other program can still use the file.

const MAX_INTEGER = 2n ** 63n - 1n;
const MAX_ROUNDING = 400;

const decOf = (cell: SqliteCell) => fromSortable(cell as string);

/** The row is refused as a `check` would refuse it. */
const refusal = (message: string) => driverError(message, "SQLITE_CONSTRAINT_CHECK");

function numberIn(cell: SqliteCell, scale: SqliteCell, column: SqliteCell): Dec {
  const dec = decOfCell(cell, Number(scale));
  if (dec !== null) return dec;
  const shown = cell instanceof Uint8Array ? "a blob" : JSON.stringify(`${cell}`.slice(0, 40));
  throw new Error(column ? `${column} holds ${shown}, which is no dec: correct that row` : `${shown} is no dec`);
}

/** Rounds to a declared scale, and refuses what the declared precision cannot hold. */
function fitted(dec: Dec, precision: SqliteCell, scale: SqliteCell, place: string): Dec {
  const rounded = rescaled(dec, Number(scale));
  if (wholeDigits(rounded) <= Number(precision) - Number(scale)) return rounded;
  throw refusal(`${decText(dec)} is too large for ${place}decimal(${precision},${scale}): declare more digits`);
}

/** A precision of 0 stands for a column that declares none. */
function stored(dec: Dec, precision: SqliteCell, scale: SqliteCell, column: SqliteCell): SqliteCell {
  const value = Number(precision) > 0 ? fitted(dec, precision, scale, `${column}, a `) : dec;
  const whole = rescaled(value, 0);
  const isWhole = subtract(value, whole).coefficient === 0n;
  if (isWhole && whole.coefficient <= MAX_INTEGER && whole.coefficient >= -MAX_INTEGER) return whole.coefficient;
  // Give it as text, so that SQLite converts it to exactly the same real as a literal in a comparison.
  if (significantDigits(value) <= REAL_DIGITS) return decText(value);
  throw refusal(
    `${column} would lose digits of ${decText(value)}, because SQLite keeps ${REAL_DIGITS}: round the value, or declare the column decimal_text`,
  );
}

/** SQLite turns an integer that overflows into a real. A smaller real comes from an integer column that holds one. */
function fromUnits(units: SqliteCell, scale: SqliteCell, column: SqliteCell): Dec {
  if (typeof units === "number" && Math.abs(units) > Number.MAX_SAFE_INTEGER) {
    throw new Error(
      `arithmetic on ${column} has passed 18 digits: write cast(${column} as numeric) to lift that limit`,
    );
  }
  const dec = numberIn(units, 0n, null);
  return new Dec(dec.coefficient, dec.scale + Number(scale));
}

const binary = (operate: (a: Dec, b: Dec) => Dec) => (a: SqliteCell, b: SqliteCell) => operate(decOf(a), decOf(b));

const rounding = (mode: RoundingMode) => (a: SqliteCell, scale: SqliteCell) =>
  rescaled(decOf(a), Math.max(-MAX_ROUNDING, Math.min(Math.trunc(Number(scale)) || 0, MAX_ROUNDING)), mode);

const OPERATIONS = {
  of: numberIn,
  units: fromUnits,
  add: binary(add),
  subtract: binary(subtract),
  multiply: binary(multiply),
  divide: binary(divide),
  remainder: binary(remainder),
  negate: (a) => negateDec(decOf(a)),
  abs: (a) => (decOf(a).coefficient < 0n ? negateDec(decOf(a)) : decOf(a)),
  round: rounding("half_up"),
  trunc: rounding("down"),
  ceil: rounding("ceiling"),
  floor: rounding("floor"),
  fit: (a, precision, scale) => fitted(decOf(a), precision, scale, ""),
  text: (a) => decText(decOf(a)),
  store: (a, precision, scale, column) => stored(decOf(a), precision, scale, column),
  /** The same for a value that is not sortable text, which saves a call for each row of an insert. */
  keep(cell, precision, scale, column) {
    const dec = decOfCell(cell);
    if (dec === null) throw refusal(`${column} holds decs, and was given something else: convert it with \`dec\``);
    return stored(dec, precision, scale, column);
  },
} satisfies Record<string, (...args: SqliteCell[]) => Dec | SqliteCell>;

export type DecFunction = keyof typeof OPERATIONS | "sum";

export const decFunctionName = (name: DecFunction): string => `_quillo_dec_${name}`;

/** Each gives null if any argument is null. */
export const DEC_FUNCTIONS = Object.entries(OPERATIONS).map(([name, operate]) => ({
  name: decFunctionName(name as DecFunction),
  deterministic: true,
  call(...args: SqliteCell[]): SqliteCell {
    if (args.includes(null)) return null;
    const result = (operate as (...args: SqliteCell[]) => Dec | SqliteCell)(...args);
    return result instanceof Dec ? toSortable(result) : result;
  },
}));

export interface DecTotal {
  readonly sum: Dec;
  readonly count: number;
}

/** An aggregate that is also a window function, for which `inverse` takes a row out again. */
export const DEC_SUM = {
  name: decFunctionName("sum"),
  start: (): DecTotal => ({ sum: new Dec(0n, 0), count: 0 }),
  step: (total: DecTotal, cell: SqliteCell): DecTotal =>
    cell === null ? total : { sum: add(total.sum, decOf(cell)), count: total.count + 1 },
  inverse: (total: DecTotal, cell: SqliteCell): DecTotal =>
    cell === null ? total : { sum: subtract(total.sum, decOf(cell)), count: total.count - 1 },
  result: ({ sum, count }: DecTotal): SqliteCell => (count === 0 ? null : toSortable(sum)),
};
