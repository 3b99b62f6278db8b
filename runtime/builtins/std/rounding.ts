import {
  Dec,
  divideRounded,
  exactDigits,
  fitDec,
  MAX_SCALE,
  powerOfTen,
  ROUNDING_MODES,
  type RoundingMode,
  toDec,
} from "../../values/dec.ts";
import { fail } from "../../values/failure.ts";
import { float, int, isInt, plainDigits, toNumber } from "../../values/numbers.ts";
import type { Float, Int, Value } from "../../values/value.ts";
import { briefly, wholeToInt } from "./convert.ts";

export const roundingMode = (name: string): RoundingMode =>
  ROUNDING_MODES.find((mode) => mode === name) ??
  fail(`unknown rounding mode ${briefly(name)}: the modes are ${ROUNDING_MODES.join(", ")}`);

/** A finite float's shortest digits, which may be more than a program's dec can hold. */
export const shortestDigits = (value: number): Dec => exactDigits(plainDigits(value));

/** With exactly `digits` decimals. Negative digits round to tens, hundreds and so on, and leave no decimals. */
export function roundDigits({ coefficient, scale }: Dec, digits: number, mode: RoundingMode): Dec {
  if (digits >= scale) return new Dec(coefficient * powerOfTen(digits - scale), digits);
  const rounded = divideRounded(coefficient, powerOfTen(scale - digits), mode);
  return digits >= 0 ? new Dec(rounded, digits) : new Dec(rounded * powerOfTen(-digits), 0);
}

function roundDec(value: Dec, digits: number, mode: RoundingMode): Dec {
  const { coefficient, scale } = roundDigits(value, Math.min(digits, MAX_SCALE), mode);
  return fitDec(coefficient, scale);
}

/** An int for a num, unless no int holds it; a dec without decimals for a dec. */
export function toWhole(value: Int | Float | Dec, cut: (value: number) => number, mode: RoundingMode): Value {
  if (value instanceof Dec) return roundDec(value, 0, mode);
  return typeof value === "bigint" ? value : (wholeToInt(cut(toNumber(value))) ?? value);
}

const halfAway = (value: number) => (value < 0 ? -Math.round(-value) : Math.round(value));

const MAX_FLOAT_DIGITS = 15;
const POWERS_OF_TEN = [1, 10, 100, 1e3, 1e4, 1e5, 1e6];

function roundFloat(value: number, digits: number): number {
  if (!Number.isFinite(value)) return value;
  const scaled = value * POWERS_OF_TEN[digits];
  // Unless the scaled value is close to a half, the multiplication's rounding error cannot change the result.
  if (Math.abs(scaled) < 1e9 && Math.abs(Math.abs(scaled % 1) - 0.5) > 1e-6) {
    return halfAway(scaled) / POWERS_OF_TEN[digits];
  }
  const { coefficient, scale } = roundDigits(shortestDigits(Math.abs(value)), digits, "half_up");
  return Math.sign(value) * Number(`${coefficient}e-${scale}`);
}

/** No number has so many whole digits. */
const LEAST_DIGITS = -400;

export function round(value: Int | Float | Dec, given: Int | undefined, mode: string | undefined): Value {
  const digits = Math.max(Number(given ?? 0), LEAST_DIGITS);
  if (value instanceof Dec) return roundDec(value, digits, roundingMode(mode ?? "half_even"));
  if (mode !== undefined) fail("a rounding mode is only for a dec: convert the number with `dec` first");
  if (isInt(value) as boolean) {
    return digits >= 0 ? value : int(roundDigits(toDec(value as Int), digits, "half_up").coefficient);
  }
  if (given === undefined) return toWhole(value, halfAway, "half_up");
  return float(roundFloat(toNumber(value), Math.min(digits, MAX_FLOAT_DIGITS)));
}
