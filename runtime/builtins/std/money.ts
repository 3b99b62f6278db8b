import { type Dec, divideRounded, isExact, powerOfTen, toDec } from "../../values/dec.ts";
import { fail } from "../../values/failure.ts";
import { isList, itemsOf } from "../../values/list.ts";
import {
  amountOf,
  type Currency,
  currencyOf,
  differingCurrencies,
  type Money,
  minorUnits,
  moneyMap,
  readMoney,
  TOO_LARGE,
  tooFine,
} from "../../values/money.ts";
import { fitsInt, int } from "../../values/numbers.ts";
import { builtinError, ErrorValue, type Int, type List, type Value, type ValueMap } from "../../values/value.ts";
import { briefly } from "./convert.ts";
import { roundingMode } from "./rounding.ts";

export function withCurrency<T>(code: string, use: (currency: Currency) => T): T | ErrorValue {
  const currency = currencyOf(code);
  return currency ? use(currency) : builtinError(`unknown currency code ${briefly(code)}`);
}

export function moneyOf(_: unknown, given: Dec | Int | string, code: string, modeName?: string): Value {
  const mode = modeName === undefined ? undefined : roundingMode(modeName);
  return withCurrency(code, (currency) => {
    const amount = amountOf(given);
    if (!amount) return builtinError(`${briefly(given)} is not an amount`);
    const units = minorUnits(amount, currency, mode);
    return units === null ? builtinError(tooFine(currency)) : moneyMap(units, currency);
  });
}

export const fromMinor = (_: unknown, units: Int, code: string): Value =>
  withCurrency(code, (currency) => moneyMap(BigInt(units), currency));

export const zero = (ctx: unknown, code: string): Value => fromMinor(ctx, 0, code);

export const decimalsOf = (_: unknown, code: string): Value => withCurrency(code, (currency) => currency.decimals);

export function toMinor(_: unknown, map: ValueMap): Int {
  const { units } = readMoney(map);
  return fitsInt(units) ? int(units) : fail(TOO_LARGE);
}

function readBoth(first: ValueMap, second: ValueMap): [Money, Money] {
  const a = readMoney(first);
  const b = readMoney(second);
  return a.currency === b.currency ? [a, b] : fail(differingCurrencies(a, b));
}

export function addMoney(_: unknown, first: ValueMap, second: ValueMap): Value {
  const [a, b] = readBoth(first, second);
  return moneyMap(a.units + b.units, a.currency);
}

export function subtractMoney(_: unknown, first: ValueMap, second: ValueMap): Value {
  const [a, b] = readBoth(first, second);
  return moneyMap(a.units - b.units, a.currency);
}

export function compareMoney(_: unknown, first: ValueMap, second: ValueMap): number {
  const [a, b] = readBoth(first, second);
  return Math.sign(Number(a.units - b.units));
}

export function multiplyMoney(_: unknown, map: ValueMap, factor: Dec | Int, mode?: string | null): Value {
  const { units, currency } = readMoney(map);
  const { coefficient, scale } = toDec(factor);
  return moneyMap(divideRounded(units * coefficient, powerOfTen(scale), roundingMode(mode ?? "half_even")), currency);
}

export function roundMoney(_: unknown, map: ValueMap, mode = "half_even"): Value {
  const { units, currency } = readMoney(map, roundingMode(mode));
  return moneyMap(units, currency);
}

function moneyOrFail(units: bigint, currency: Currency): ValueMap {
  const map = moneyMap(units, currency);
  return map instanceof ErrorValue ? fail(TOO_LARGE) : map;
}

export function negateMoney(_: unknown, map: ValueMap): Value {
  const { units, currency } = readMoney(map);
  return moneyOrFail(-units, currency);
}

export const isZero = (_: unknown, map: ValueMap): boolean => readMoney(map).units === 0n;

const MAX_SHARES = 100_000;

/** The ratios as whole numbers of one unit. */
function weightsOf(ratios: List | Int): bigint[] {
  const count = isList(ratios) ? ratios.length : ratios;
  if (count < 1 || count > MAX_SHARES) fail(`there must be from 1 to 100,000 shares, not ${count}`);
  if (!isList(ratios)) return new Array(Number(count)).fill(1n);
  const decs = itemsOf(ratios).map((ratio) => {
    const dec = isExact(ratio) ? toDec(ratio) : null;
    return dec && dec.coefficient >= 0n
      ? dec
      : fail(`a ratio must be an int or a dec of 0 or more, not ${briefly(ratio)}`);
  });
  const finest = decs.reduce((most, dec) => Math.max(most, dec.scale), 0);
  return decs.map((dec) => dec.coefficient * powerOfTen(finest - dec.scale));
}

export function allocate(_: unknown, map: ValueMap, ratios: List | Int): Value {
  const { units, currency } = readMoney(map);
  const weights = weightsOf(ratios);
  const total = weights.reduce((sum, weight) => sum + weight);
  if (total === 0n) fail("the ratios must not all be 0");
  const sign = units < 0n ? -1n : 1n;
  const size = units * sign;
  const shares = weights.map((weight) => ({ units: (size * weight) / total, remainder: (size * weight) % total }));
  const spare = shares.reduce((left, share) => left - share.units, size);
  const byLargestRemainder = [...shares].sort((a, b) => Number(b.remainder - a.remainder));
  for (const share of byLargestRemainder.slice(0, Number(spare))) share.units++;
  return shares.map((share) => moneyOrFail(share.units * sign, currency));
}
