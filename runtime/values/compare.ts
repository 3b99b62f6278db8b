import { bytesEqual, isBytes } from "./bytes.ts";
import { compareDecs, Dec, decFromFloat, isExact, toDec } from "./dec.ts";
import { fail } from "./failure.ts";
import { isList, itemAt } from "./list.ts";
import { entriesOf, entryOf, isMap, sizeOf } from "./map.ts";
import { isNum, toNumber, WholeFloat } from "./numbers.ts";
import { describeKind, ErrorValue, type Float, Html, type Int, type List, Response, type Value } from "./value.ts";

/** JavaScript compares a bigint with a number exactly. */
const unboxed = (value: Int | Float) => (value instanceof WholeFloat ? value.value : value);

export function equals(a: Value, b: Value): boolean {
  if (typeof a === "string" || a === null || b === null) return a === b;
  if (typeof a === "number" && typeof b === "number") return a === b;
  if (isNum(a))
    return isNum(b) ? unboxed(a) >= unboxed(b) && unboxed(a) <= unboxed(b) : b instanceof Dec && decEquals(b, a);
  if (typeof a !== "object") return a === b;
  if (isList(a)) return isList(b) && listsEqual(a, b);
  if (isMap(a)) {
    if (!isMap(b) || sizeOf(a) !== sizeOf(b)) return false;
    return entriesOf(a).every(([key, value]) => {
      const other = entryOf(b, key);
      return other !== undefined && equals(value, other);
    });
  }
  if (a instanceof Dec) return decEquals(a, b);
  if (isBytes(a)) return isBytes(b) && bytesEqual(a, b);
  if (a instanceof Html) return b instanceof Html && a.markup === b.markup;
  if (a instanceof ErrorValue) return b instanceof ErrorValue && equals(a.payload, b.payload);
  return a === b || (isPlainResponse(a) && isPlainResponse(b) && equals(partsOf(a), partsOf(b)));
}

const isPlainResponse = (value: Value): value is Response => value?.constructor === Response;
const partsOf = ({ status, headers, body }: Response) => [status, headers, body];

function decEquals(dec: Dec, value: Value): boolean {
  const other = isExact(value) ? toDec(value) : isNum(value) && decFromFloat(toNumber(value));
  return other instanceof Dec && compareDecs(dec, other) === 0;
}

function listsEqual(a: List, b: List): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (!equals(itemAt(a, index), itemAt(b, index))) return false;
  return true;
}

/** Negative, zero or positive. Fails on a pair that has no order. */
export function compare(a: Value, b: Value): number {
  if (typeof a === "string" && typeof b === "string") return compareTexts(a, b);
  if (isNum(a) && isNum(b)) {
    const left = unboxed(a);
    const right = unboxed(b);
    return left < right ? -1 : left > right ? 1 : left <= right ? 0 : fail("NaN has no order");
  }
  if (isExact(a) && isExact(b)) return compareDecs(toDec(a), toDec(b));
  if (!isList(a) || !isList(b)) return fail(`cannot order ${describeKind(a)} and ${describeKind(b)}`);
  for (let index = 0; index < a.length && index < b.length; index++) {
    const order = compare(itemAt(a, index), itemAt(b, index));
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

/** By code point. UTF-16 order differs only where a surrogate meets a unit above the surrogates. */
export function compareTexts(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++) {
    if (a.charCodeAt(index) !== b.charCodeAt(index)) {
      return (a.codePointAt(index) as number) - (b.codePointAt(index) as number);
    }
  }
  return a.length - b.length;
}
