import { Dec, divideDecs, multiplyDecs, negateDec } from "../../values/dec.ts";
import { fail } from "../../values/failure.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { isMap } from "../../values/map.ts";
import { moneyOperation } from "../../values/money.ts";
import { float, int, isInt, isNum, toNumber } from "../../values/numbers.ts";
import { add } from "../../values/operators.ts";
import { describeKind, type Float, type Int, type Value } from "../../values/value.ts";
import { briefly, wholeToInt } from "./convert.ts";
import { floatPower } from "./float-power.ts";

/** Amounts in different currencies give an error value, as they do with `+`. */
function sumOfMoney(items: readonly Value[]): Value {
  let total: Value = null;
  for (const [index, item] of items.entries()) {
    // Taking an amount from itself gives the zero of its currency, and nothing for a map that is not money.
    total ??= isMap(item) ? (moneyOperation("-", item, item) ?? null) : null;
    const next: Value | undefined = isMap(total) && isMap(item) ? moneyOperation("+", total, item) : undefined;
    total = next ?? fail(`item ${index} is ${describeKind(item)}, not ${index === 0 ? "a number or " : ""}money`);
    if (!isMap(total)) break;
  }
  return total;
}

export function sum(items: readonly Value[]): Value {
  if (isMap(items[0])) return sumOfMoney(items);
  let index = 0;
  let plain = 0;
  let isFloat = false;
  for (; index < items.length; index++) {
    const item = items[index];
    if (typeof item !== "number") break;
    isFloat ||= !Number.isSafeInteger(item);
    if (!isFloat && Math.abs(plain + item) > Number.MAX_SAFE_INTEGER) break;
    plain += item;
  }
  let total: Value = isFloat ? float(plain) : plain;
  for (; index < items.length; index++) {
    const item = items[index];
    if (!isNum(item) && !(item instanceof Dec)) fail(`item ${index} is ${describeKind(item)}, not a number`);
    total = add(total, item);
  }
  return total;
}

export function abs(value: Int | Float | Dec): Value {
  if (typeof value === "number") return Math.abs(value);
  if (typeof value === "bigint") return value < 0n ? int(-value) : value;
  if (value instanceof Dec) return value.coefficient < 0n ? negateDec(value) : value;
  return float(Math.abs(value.value));
}

function intPower(base: Int, exponent: Int): Int {
  if (base === 0 || base === 1) return exponent === 0 ? 1 : base;
  if (base === -1) return BigInt(exponent) % 2n === 0n ? 1 : -1;
  // Any other base has overflowed by the 64th power.
  const times = Math.min(Number(exponent), 64);
  let product = 1;
  for (let done = 0; done < times; done++) product *= Number(base);
  return Number.isSafeInteger(product) ? product : int(BigInt(base) ** BigInt(times));
}

function decPower(base: Dec, exponent: bigint): Dec {
  const one = new Dec(1n, 0);
  if (exponent < 0n) return divideDecs(one, decPower(base, -exponent));
  let product = one;
  let square = base;
  for (let left = exponent; left > 0n; left >>= 1n) {
    if (left & 1n) product = multiplyDecs(product, square);
    if (left > 1n) square = multiplyDecs(square, square);
  }
  return product;
}

export function pow(base: Int | Float | Dec, exponent: Int | Float): Value {
  if (base instanceof Dec) {
    return isInt(exponent) ? decPower(base, BigInt(exponent)) : fail("the power of a dec must be an int, not a float");
  }
  const x = toNumber(base);
  const y = toNumber(exponent);
  if (isInt(base) && isInt(exponent) && y >= 0) return intPower(base, exponent);
  return float(floatPower(x, y));
}

const isInt32 = (value: Int): value is number => typeof value === "number" && (value | 0) === value;
const wrapped = (value: bigint) => int(BigInt.asIntN(64, value));

export const bitAnd = (a: Int, b: Int): Int => (isInt32(a) && isInt32(b) ? a & b : byHalves(a, b, (x, y) => x & y));
export const bitOr = (a: Int, b: Int): Int => (isInt32(a) && isInt32(b) ? a | b : byHalves(a, b, (x, y) => x | y));
export const bitXor = (a: Int, b: Int): Int => (isInt32(a) && isInt32(b) ? a ^ b : byHalves(a, b, (x, y) => x ^ y));

const highHalf = (value: Int) => (typeof value === "number" ? Math.floor(value / 2 ** 32) : Number(value >> 32n));
const lowHalf = (value: Int) => (typeof value === "number" ? value | 0 : Number(BigInt.asIntN(32, value)));

/**
 * A bitwise operation on 64-bit ints, done on their 32-bit halves. Hashes and checksums need this, and bigints would be
 * slow.
 */
function byHalves(a: Int, b: Int, combine: (a: number, b: number) => number): Int {
  const high = combine(highHalf(a), highHalf(b));
  const low = combine(lowHalf(a), lowHalf(b)) >>> 0;
  const joined = high * 2 ** 32 + low;
  return Number.isSafeInteger(joined) ? joined : (BigInt(high) << 32n) + BigInt(low);
}

const shiftCount = (count: Int) =>
  count >= 0 && count <= 63 ? Number(count) : fail(`the count must be from 0 to 63, not ${count}`);

const twoTo = (count: number) => (count < 31 ? 1 << count : 2 ** count);

export function shiftLeft(value: Int, count: Int): Int {
  const product = Number(value) * twoTo(shiftCount(count));
  return Number.isSafeInteger(product) ? product : wrapped(BigInt(value) << BigInt(count));
}

export const shiftRight = (value: Int, count: Int): Int =>
  typeof value === "number" ? Math.floor(value / twoTo(shiftCount(count))) : int(value >> BigInt(shiftCount(count)));

/** The int that an int or a whole float stands for. */
export function wholeNumber(value: Value): Int {
  if (isInt(value)) return value;
  const whole = isNum(value) && Number.isInteger(toNumber(value)) ? wholeToInt(toNumber(value)) : null;
  return whole ?? fail(`${briefly(value)} is not a whole number`);
}

function magnitudes(args: Value[]): bigint[] {
  const [only] = args;
  const wholes = (args.length === 1 && isList(only) ? itemsOf(only) : args).map((item) => BigInt(wholeNumber(item)));
  return wholes.map((whole) => (whole < 0n ? -whole : whole));
}

const divisorOf = (a: bigint, b: bigint): bigint => (b === 0n ? a : divisorOf(b, a % b));

export const gcd = (args: Value[]): Int => int(magnitudes(args).reduce(divisorOf, 0n));

export function lcm(args: Value[]): Int {
  const wholes = magnitudes(args);
  if (wholes.includes(0n)) return 0;
  return wholes.reduce<Int>(
    (multiple, whole) => int((BigInt(multiple) / divisorOf(BigInt(multiple), whole)) * whole),
    1,
  );
}
