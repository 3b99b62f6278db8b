import { parseFloat64, parseInt64 } from "../../values/conversions.ts";
import { Dec, decFromFloat, decText, isExact, parseDec, powerOfTen, toDec } from "../../values/dec.ts";
import { fitsInt, float, int, isInt, isNum, toNumber } from "../../values/numbers.ts";
import { nestedText } from "../../values/print.ts";
import { sliceText, trimText } from "../../values/text.ts";
import { builtinError, describeKind, type ErrorValue, type Int, type Value } from "../../values/value.ts";

/** A value as a message shows it: short, whatever its size. */
export function briefly(value: Value): string {
  if (typeof value === "string") return nestedText(value.length > 80 ? `${sliceText(value, 0, 40)}...` : value);
  return isNum(value) || value instanceof Dec ? nestedText(value) : describeKind(value);
}

const cannotConvert = (value: Value, kind: string): ErrorValue =>
  builtinError(`cannot convert ${briefly(value)} to ${kind}`);

/** The int for a whole JavaScript number; null if there is none. */
export function wholeToInt(whole: number): Int | null {
  if (Number.isSafeInteger(whole)) return whole + 0;
  return whole >= -(2 ** 63) && whole < 2 ** 63 ? BigInt(whole) : null;
}

function intOrNull(value: Value): Int | null {
  if (typeof value === "string") return parseInt64(trimText(value));
  if (isInt(value)) return value;
  if (isNum(value)) return wholeToInt(Math.trunc(toNumber(value)));
  if (typeof value === "boolean") return Number(value);
  if (!(value instanceof Dec)) return null;
  const whole = value.coefficient / powerOfTen(value.scale);
  return fitsInt(whole) ? int(whole) : null;
}

export const convertToInt = (value: Value): Value => intOrNull(value) ?? cannotConvert(value, "an int");

function floatWord(text: string): number | null {
  if (/^[+-]?inf$/i.test(text)) return text[0] === "-" ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  return /^nan$/i.test(text) ? Number.NaN : null;
}

export function convertToFloat(value: Value): Value {
  if (isNum(value)) return float(toNumber(value));
  if (value instanceof Dec) return float(Number(decText(value)));
  const text = typeof value === "string" ? trimText(value) : "";
  return parseFloat64(text) ?? floatWord(text) ?? cannotConvert(value, "a float");
}

export function convertToDec(value: Value): Value {
  if (isExact(value)) return toDec(value);
  const dec =
    typeof value === "string" ? parseDec(trimText(value)) : isNum(value) ? decFromFloat(toNumber(value)) : null;
  return dec ?? cannotConvert(value, "a dec");
}
