import { fail } from "./failure.ts";
import type { Float, Int } from "./value.ts";

/** A float that would otherwise read as an int: 3.0, or -0.0. */
export class WholeFloat {
  constructor(readonly value: number) {}
}

export const MAX_INT = 2n ** 63n - 1n;
export const MIN_INT = -(2n ** 63n);

export const isInt = (value: unknown): value is Int => Number.isSafeInteger(value) || typeof value === "bigint";

export const isFloat = (value: unknown): value is Float =>
  typeof value === "number" ? !Number.isSafeInteger(value) : value instanceof WholeFloat;

export const isNum = (value: unknown): value is Int | Float =>
  typeof value === "number" || typeof value === "bigint" || value instanceof WholeFloat;

/** The Quillo float for a JavaScript number. */
export const float = (value: number): Float => (Number.isSafeInteger(value) ? new WholeFloat(value) : value);

export const fitsInt = (value: bigint): boolean => value >= MIN_INT && value <= MAX_INT;

/** The Quillo int for a bigint; fails beyond 64 bits. */
export function int(value: bigint): Int {
  const small = Number(value);
  if (Number.isSafeInteger(small)) return small;
  return fitsInt(value) ? value : fail("int overflow: the result does not fit in 64 bits");
}

/** The nearest JavaScript number. */
export const toNumber = (value: Int | Float): number =>
  typeof value === "number" ? value : typeof value === "bigint" ? Number(value) : value.value;

const bitLength = (value: bigint) => (value < 0n ? -value : value).toString(2).length;

/** The float nearest to the exact quotient. Converting each side first would round twice. */
export function nearestQuotient(dividend: bigint, divisor: bigint): number {
  const shift = Math.max(0, 64 + bitLength(divisor) - bitLength(dividend));
  const scaled = dividend << BigInt(shift);
  const quotient = scaled / divisor;
  // An odd last bit stands for the remainder, so that a near tie is not taken for one.
  const sticky = scaled % divisor === 0n ? 0n : quotient < 0n ? -1n : 1n;
  return Number(quotient * 2n + sticky) / 2 ** (shift + 1);
}

/** The shortest digits that read back, never with an exponent. */
export function plainDigits(value: number): string {
  const text = String(value);
  if (!text.includes("e")) return text;
  const [mantissa, exponent] = text.split("e");
  const sign = value < 0 ? "-" : "";
  const digits = mantissa.replace(/[-.]/g, "");
  const power = Number(exponent);
  return sign + (power < 0 ? `0.${"0".repeat(-power - 1)}${digits}` : digits.padEnd(power + 1, "0"));
}

export function floatText(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "inf" : "-inf";
  if (Object.is(value, -0)) return "-0.0";
  return Number.isInteger(value) && Math.abs(value) < 1e16 ? `${value}.0` : plainDigits(value);
}

/**
 * The identity function. emit/splits.ts calls it in a rare branch, which V8 then optimises away until it first runs.
 */
export const itself = <T>(value: T): T => value;
