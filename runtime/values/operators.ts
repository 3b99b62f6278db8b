import { isBytes, joinBytes } from "./bytes.ts";
import {
  addDecs,
  Dec,
  divideDecs,
  divideRounded,
  isExact,
  multiplyDecs,
  negateDec,
  type RoundingMode,
  remainderOfDecs,
  toDec,
} from "./dec.ts";
import { fail } from "./failure.ts";
import { concatenated, isList } from "./list.ts";
import { isMap, merged } from "./map.ts";
import { ITEM_BYTES, needRoomFor } from "./memory.ts";
import { moneyOperation } from "./money.ts";
import { float, int, isFloat, isInt, isNum, nearestQuotient, toNumber } from "./numbers.ts";
import { nestedText, textOf } from "./print.ts";
import { joinTexts } from "./text.ts";
import { describeKind, ErrorValue, type Int, type Mask, type Value } from "./value.ts";

// Emitted code handles the common pairs in place, and calls these for the rest.

function refuse(operator: string, a: Value, b: Value): never {
  const error = [a, b].find((operand) => operand instanceof ErrorValue);
  const cause = error ? `: ${nestedText(error)}` : "";
  return fail(`\`${operator}\` cannot take ${describeKind(a)} and ${describeKind(b)}${cause}`);
}

export function add(a: Value, b: Value, mask: Mask = null): Value {
  if (isList(a) && isList(b)) return concatenated(a, b);
  if (isBytes(a) && isBytes(b)) return joinBytes(a, b);
  return isMap(a) && isMap(b) ? (moneyOperation("+", a, b) ?? merged(a, b)) : addScalars(a, b, mask);
}

/**
 * `+` for when one side is known to be no list, map or bytes. A page that needs only this does not load the code for
 * those.
 */
export function addScalars(a: Value, b: Value, mask: Mask = null): Value {
  if (typeof a === "string" || typeof b === "string") return joinTexts(textOf(a, mask), textOf(b, mask));
  if (isNum(a) && isNum(b)) {
    const sum = toNumber(a) + toNumber(b);
    if (isFloat(a) || isFloat(b)) return float(sum);
    if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(sum)) return sum;
    return int(BigInt(a) + BigInt(b));
  }
  return isExact(a) && isExact(b) ? addDecs(toDec(a), toDec(b)) : refuse("+", a, b);
}

export const subtract = (a: Value, b: Value): Value =>
  (isMap(a) && isMap(b) ? moneyOperation("-", a, b) : undefined) ?? subtractScalars(a, b);

export function subtractScalars(a: Value, b: Value): Value {
  if (isInt(a) && isInt(b)) return int(BigInt(a) - BigInt(b));
  if (isNum(a) && isNum(b)) return float(toNumber(a) - toNumber(b));
  return isExact(a) && isExact(b) ? addDecs(toDec(a), negateDec(toDec(b))) : refuse("-", a, b);
}

export function multiply(a: Value, b: Value): Value {
  if (isInt(a) && isInt(b)) return int(BigInt(a) * BigInt(b));
  if (isNum(a) && isNum(b)) return float(toNumber(a) * toNumber(b));
  return isExact(a) && isExact(b) ? multiplyDecs(toDec(a), toDec(b)) : refuse("*", a, b);
}

const divisor = (value: Int) => (value === 0 ? fail("division by zero") : BigInt(value));

export function divide(a: Value, b: Value): Value {
  if (isInt(a) && isInt(b)) {
    const [top, bottom] = [BigInt(a), divisor(b)];
    return top % bottom === 0n ? int(top / bottom) : float(nearestQuotient(top, bottom));
  }
  if (isNum(a) && isNum(b)) return float(toNumber(a) / toNumber(b));
  return isExact(a) && isExact(b) ? divideDecs(toDec(a), toDec(b)) : refuse("/", a, b);
}

export function remainder(a: Value, b: Value): Value {
  if (isInt(a) && isInt(b)) return int(BigInt(a) % divisor(b));
  if (isNum(a) && isNum(b)) return float(toNumber(a) % toNumber(b));
  return isExact(a) && isExact(b) ? remainderOfDecs(toDec(a), toDec(b)) : refuse("%", a, b);
}

/** `floor(a / b)`, `ceil(a / b)` and the like on two ints, without rounding to a float first. */
export const roundedQuotient = (a: Int, b: Int, mode: RoundingMode): Int =>
  int(divideRounded(BigInt(a), divisor(b), mode));

export function negate(value: Value): Value {
  if (isInt(value)) return typeof value === "number" ? 0 - value : int(-value);
  if (isFloat(value)) return float(-toNumber(value));
  return value instanceof Dec ? negateDec(value) : fail(`\`-\` cannot take ${describeKind(value)}`);
}

/** Converts the operand beside a float to a JavaScript number, or fails. */
export const besideFloat = (value: Value, operator: string): number =>
  isNum(value) ? toNumber(value) : refuse(operator, 0.5, value);

export const MAX_RANGE = 10_000_000;

export function checkRangeEnds(start: Value, end: Value): void {
  if (!isInt(start) || !isInt(end)) refuse("..", start, end);
}

export function range(start: Value, end: Value): Value[] {
  checkRangeEnds(start, end);
  const first = BigInt(start as Int);
  const length = Math.max(0, Number(BigInt(end as Int) - first));
  if (length > MAX_RANGE) fail("a range holds at most 10,000,000 items, unless a `for` walks it directly");
  needRoomFor(ITEM_BYTES * length);
  const items: Value[] = new Array(length);
  const small = typeof start === "number" && typeof end === "number";
  for (let index = 0; index < length; index++) items[index] = small ? start + index : int(first + BigInt(index));
  return items;
}
