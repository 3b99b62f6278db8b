import { fail } from "./failure.ts";
import { isInt } from "./numbers.ts";
import type { Int } from "./value.ts";

/** `coefficient / 10^scale`. The scale is kept, so 4.20 stays 4.20. */
export class Dec {
  constructor(
    readonly coefficient: bigint,
    readonly scale: number,
  ) {}
}

export const MAX_SCALE = 28;
const MAX_COEFFICIENT = 2n ** 96n - 1n;

export const ROUNDING_MODES = ["half_even", "half_up", "half_down", "up", "down", "ceiling", "floor"] as const;
export type RoundingMode = (typeof ROUNDING_MODES)[number];

const magnitude = (value: bigint) => (value < 0n ? -value : value);
const fitsDec = (coefficient: bigint): boolean => magnitude(coefficient) <= MAX_COEFFICIENT;
const powersOfTen: bigint[] = [];

export function powerOfTen(exponent: number): bigint {
  powersOfTen[exponent] ??= 10n ** BigInt(exponent);
  return powersOfTen[exponent];
}

export function divideRounded(dividend: bigint, divisor: bigint, mode: RoundingMode): bigint {
  const quotient = dividend / divisor;
  const twiceLeft = magnitude(dividend % divisor) * 2n;
  if (twiceLeft === 0n) return quotient;
  const negative = dividend < 0n !== divisor < 0n;
  const whole = magnitude(divisor);
  const tieGoesAway = mode === "half_up" || (mode === "half_even" && quotient % 2n !== 0n);
  const away = mode.startsWith("half")
    ? twiceLeft > whole || (twiceLeft === whole && tieGoesAway)
    : mode === "up" || mode === (negative ? "floor" : "ceiling");
  return away ? quotient + (negative ? -1n : 1n) : quotient;
}

/** `dividend / divisor / 10^scale`, rounded once, to the most decimals (`scale` at most) that fit. */
function nearestDec(dividend: bigint, divisor: bigint, scale: number): Dec {
  for (let kept = Math.min(scale, MAX_SCALE); kept >= 0; kept--) {
    const coefficient = divideRounded(dividend, divisor * powerOfTen(scale - kept), "half_even");
    if (fitsDec(coefficient)) return new Dec(coefficient, kept);
  }
  return fail("dec overflow: the whole part does not fit in 96 bits");
}

/** Rounds half to even what does not fit; fails if the whole part does not. */
export const fitDec = (coefficient: bigint, scale: number): Dec =>
  scale <= MAX_SCALE && fitsDec(coefficient) ? new Dec(coefficient, scale) : nearestDec(coefficient, 1n, scale);

/** Decs and ints mix in arithmetic and comparisons. A float mixes only with ints. */
export const isExact = (value: unknown): value is Dec | Int => value instanceof Dec || isInt(value);

export const toDec = (value: Dec | Int): Dec => (value instanceof Dec ? value : new Dec(BigInt(value), 0));

const scaledTo = (dec: Dec, scale: number) =>
  scale === dec.scale ? dec.coefficient : dec.coefficient * powerOfTen(scale - dec.scale);

export const negateDec = (dec: Dec): Dec => new Dec(-dec.coefficient, dec.scale);

export function addDecs(a: Dec, b: Dec): Dec {
  const scale = Math.max(a.scale, b.scale);
  return fitDec(scaledTo(a, scale) + scaledTo(b, scale), scale);
}

export const multiplyDecs = (a: Dec, b: Dec): Dec => fitDec(a.coefficient * b.coefficient, a.scale + b.scale);

export function divideDecs(a: Dec, b: Dec): Dec {
  if (b.coefficient === 0n) fail("division by zero");
  const dividend = a.coefficient * powerOfTen(MAX_SCALE + b.scale - a.scale);
  if (dividend % b.coefficient !== 0n) return nearestDec(dividend, b.coefficient, MAX_SCALE);
  const exact = trimZeros(new Dec(dividend / b.coefficient, MAX_SCALE), Math.max(0, a.scale - b.scale));
  return fitDec(exact.coefficient, exact.scale);
}

export function remainderOfDecs(a: Dec, b: Dec): Dec {
  if (b.coefficient === 0n) fail("division by zero");
  const scale = Math.max(a.scale, b.scale);
  return fitDec(scaledTo(a, scale) % scaledTo(b, scale), scale);
}

export function compareDecs(a: Dec, b: Dec): number {
  const scale = Math.max(a.scale, b.scale);
  const difference = scaledTo(a, scale) - scaledTo(b, scale);
  return difference < 0n ? -1 : difference > 0n ? 1 : 0;
}

export function trimZeros({ coefficient, scale }: Dec, leastScale = 0): Dec {
  while (scale > leastScale && coefficient % 10n === 0n) {
    coefficient /= 10n;
    scale--;
  }
  return new Dec(coefficient, scale);
}

export function decText({ coefficient, scale }: Dec): string {
  if (scale === 0) return String(coefficient);
  const digits = String(magnitude(coefficient)).padStart(scale + 1, "0");
  return `${coefficient < 0n ? "-" : ""}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** For text known to be a sign, digits and a point. It may have more digits than a program's dec can hold. */
export function exactDigits(text: string): Dec {
  const [whole, fraction = ""] = text.split(".");
  return new Dec(BigInt(whole + fraction), fraction.length);
}

const DEC_TEXT = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/;
const MAX_DIGITS = 29;

/** Reads sign, digits, point and exponent exactly; null if that is not the whole text, or no dec holds it. */
export function parseDec(text: string): Dec | null {
  const parts = DEC_TEXT.exec(text);
  if (!parts) return null;
  const [, sign, whole, fraction = "", exponent = "0"] = parts;
  const digits = (whole + fraction).replace(/^0+/, "");
  const scale = fraction.length - Number(exponent);
  if (scale > MAX_SCALE) return null;
  if (digits === "") return new Dec(0n, Math.max(0, scale));
  if (digits.length - Math.min(0, scale) > MAX_DIGITS) return null;
  const coefficient = BigInt(sign + digits) * powerOfTen(Math.max(0, -scale));
  return fitsDec(coefficient) ? new Dec(coefficient, Math.max(0, scale)) : null;
}

/** By the float's shortest digits; null if no dec holds them. */
export const decFromFloat = (value: number): Dec | null => parseDec(String(value));
