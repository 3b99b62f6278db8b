import { parseDec } from "./dec.ts";
import { fitsInt, float, int } from "./numbers.ts";
import { isDate } from "./types.ts";
import type { Float, Int, Value } from "./value.ts";

/** A sign and ASCII digits, within 64 bits; else null. */
export function parseInt64(text: string): Int | null {
  const start = text[0] === "-" || text[0] === "+" ? 1 : 0;
  if (start === text.length) return null;
  let size = 0;
  for (let index = start; index < text.length; index++) {
    const digit = text.charCodeAt(index) - 48;
    if (digit < 0 || digit > 9) return null;
    size = size * 10 + digit;
  }
  if (size <= Number.MAX_SAFE_INTEGER) return text[0] === "-" ? 0 - size : size;
  // The bound keeps BigInt from reading a megabyte of digits.
  const exact = size < 1e19 ? BigInt(text) : null;
  return exact !== null && fitsInt(exact) ? int(exact) : null;
}

/** A sign, ASCII digits, a point and an exponent; else null. Too large is infinity. */
export const parseFloat64 = (text: string): Float | null =>
  /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/.test(text) ? float(Number(text)) : null;

export type ScalarKind = "int" | "float" | "dec" | "num" | "bool" | "str" | "date";

const BOOLS = new Map(Object.entries({ true: true, on: true, 1: true, false: false, off: false, 0: false }));

/** What text from a request's path, query or form is as that kind; null if it will not convert. */
export function textToScalar(text: string, kind: ScalarKind): Value {
  switch (kind) {
    case "int":
      return parseInt64(text);
    case "float":
      return Number.isFinite(Number(text)) ? parseFloat64(text) : null;
    case "num":
      return parseInt64(text) ?? textToScalar(text, "float");
    case "dec":
      return parseDec(text);
    case "bool":
      return BOOLS.get(text) ?? null;
    case "date":
      return isDate(text) ? text : null;
    case "str":
      return text;
  }
}
