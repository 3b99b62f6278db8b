import type { SqliteCell } from "../../../context/host-database.ts";
import { Dec, divideRounded, parseDec, powerOfTen, type RoundingMode, trimZeros } from "../../../values/dec.ts";

// The arithmetic of PostgreSQL's `numeric`. Unlike a program's own, it has no largest value and rounds only a quotient.

/** How many digits a real holds for sure. More would show the error of binary arithmetic. */
export const REAL_DIGITS = 15;

const digitsOf = (value: bigint) => `${value < 0n ? -value : value}`;

export const significantDigits = ({ coefficient }: Dec): number => digitsOf(coefficient).replace(/0+$/, "").length;

export const wholeDigits = ({ coefficient, scale }: Dec): number =>
  coefficient === 0n ? Number.NEGATIVE_INFINITY : digitsOf(coefficient).length - scale;

/** A negative scale rounds to tens, hundreds and so on. */
export function rescaled(dec: Dec, scale: number, mode: RoundingMode = "half_up"): Dec {
  if (scale >= dec.scale) return new Dec(dec.coefficient * powerOfTen(scale - dec.scale), scale);
  const coefficient = divideRounded(dec.coefficient, powerOfTen(dec.scale - scale), mode);
  return scale < 0 ? new Dec(coefficient * powerOfTen(-scale), 0) : new Dec(coefficient, scale);
}

function aligned(operate: (a: bigint, b: bigint) => bigint) {
  return (a: Dec, b: Dec): Dec => {
    const scale = Math.max(a.scale, b.scale);
    return new Dec(operate(rescaled(a, scale).coefficient, rescaled(b, scale).coefficient), scale);
  };
}

function nonZero(divisor: bigint): bigint {
  if (divisor === 0n) throw new Error("division by zero");
  return divisor;
}

export const add = aligned((a, b) => a + b);
export const subtract = aligned((a, b) => a - b);
export const remainder = aligned((a, b) => a % nonZero(b));
export const multiply = (a: Dec, b: Dec): Dec => new Dec(a.coefficient * b.coefficient, a.scale + b.scale);

/** The place and the value of the first digit in base 10,000, which is how PostgreSQL holds a number. */
function leadingGroup(dec: Dec): { weight: number; value: number } {
  if (dec.coefficient === 0n) return { weight: 0, value: 0 };
  const weight = Math.floor((wholeDigits(dec) - 1) / 4);
  const length = wholeDigits(dec) - 4 * weight;
  return { weight, value: Number(digitsOf(dec.coefficient).padEnd(length, "0").slice(0, length)) };
}

/** To the scale that PostgreSQL chooses: at least 16 significant digits, and no fewer decimals than either operand. */
export function divide(a: Dec, b: Dec): Dec {
  const [top, bottom] = [leadingGroup(a), leadingGroup(b)];
  const weight = top.weight - bottom.weight - Number(top.value <= bottom.value);
  const scale = Math.max(16 - 4 * weight, a.scale, b.scale);
  const dividend = a.coefficient * powerOfTen(scale + b.scale - a.scale);
  return new Dec(divideRounded(dividend, nonZero(b.coefficient), "half_up"), scale);
}

/**
 * A real this close to a whole number of units, such as cents, is taken to be that number plus floating-point error.
 */
const DRIFT_IN_UNITS = 1e-4;

/**
 * The dec that a cell stands for, with at least `scale` decimals, or null if it is no number. A cell that another
 * program stored with more decimals keeps them.
 */
export function decOfCell(cell: SqliteCell, scale = 0): Dec | null {
  if (typeof cell === "bigint" || Number.isSafeInteger(cell)) {
    return new Dec(BigInt(cell as number) * powerOfTen(scale), scale);
  }
  if (typeof cell === "object") return null;
  if (typeof cell === "number" && scale > 0) {
    const units = cell * 10 ** scale;
    const whole = Math.round(units);
    const isOnScale = Math.abs(whole) < 10 ** REAL_DIGITS && Math.abs(units - whole) < DRIFT_IN_UNITS;
    if (isOnScale) return new Dec(BigInt(whole), scale);
  }
  const read = parseDec(typeof cell === "number" ? cell.toPrecision(REAL_DIGITS) : cell.trim());
  const dec = read && typeof cell === "number" ? trimZeros(read) : read;
  return dec && dec.scale < scale ? rescaled(dec, scale) : dec;
}
