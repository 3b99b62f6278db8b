import {
  Dec,
  decFromFloat,
  decText,
  divideRounded,
  exactDigits,
  isExact,
  powerOfTen,
  type RoundingMode,
  toDec,
} from "./dec.ts";
import { fail } from "./failure.ts";
import { entryOf, isMap, sizeOf } from "./map.ts";
import { fitsInt } from "./numbers.ts";
import { nestedText } from "./print.ts";
import { trimText } from "./text.ts";
import { builtinError, type ErrorValue, type Value, type ValueMap } from "./value.ts";

/** By number of decimals: ISO 4217's current codes, and those withdrawn since 2007. */
const CODES = [
  "BIF BYR CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
  "",
  "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD CDF CHE CHF " +
    "CHW CNY COP COU CRC CUC CUP CVE CYP CZK DKK DOP DZD EEK EGP ERN ETB EUR FJD FKP GBP GEL GHC GHS GIP GMD GTQ GYD " +
    "HKD HNL HRK HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL LTL LVL MAD MDL MGA MKD MMK " +
    "MNT MOP MRO MRU MTL MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB " +
    "SAR SBD SCR SDD SDG SEK SGD SHP SIT SKK SLE SLL SOS SRD SSP STD STN SVC SYP SZL THB TJS TMM TMT TOP TRY TTD TWD " +
    "TZS UAH USD USN USS UYU UZS VEB VED VEF VES WST XAD XCD XCG YER ZAR ZMK ZMW ZWD ZWG ZWL ZWR",
  "BHD IQD JOD KWD LYD OMR TND",
  "CLF UYW",
];

export interface Currency {
  readonly code: string;
  readonly decimals: number;
}

let currencies: Map<string, Currency> | undefined;

export function currencyOf(code: string): Currency | undefined {
  currencies ??= new Map(
    CODES.flatMap((codes, decimals) => (codes.match(/\w+/g) ?? []).map((code) => [code, { code, decimals }] as const)),
  );
  return currencies.get(code) ?? currencies.get(trimText(code).replace(/[a-z]/g, (letter) => letter.toUpperCase()));
}

/** Text may be finer than a dec, since it is rounded to the currency. The counts keep reading it quick. */
const AMOUNT = /^[+-]?(?=\.?\d)\d{0,200}(?:\.\d{0,200})?$/;

/** Null for what is no amount: a float never is one. */
export function amountOf(value: Value): Dec | null {
  if (isExact(value)) return toDec(value);
  const text = typeof value === "string" ? trimText(value) : "";
  return AMOUNT.test(text) ? exactDigits(text) : null;
}

/** Null if the amount is too fine for the currency and there is no mode to round by. */
export function minorUnits({ coefficient, scale }: Dec, { decimals }: Currency, mode?: RoundingMode): bigint | null {
  if (scale <= decimals) return scale === decimals ? coefficient : coefficient * powerOfTen(decimals - scale);
  const divisor = powerOfTen(scale - decimals);
  return mode || coefficient % divisor === 0n ? divideRounded(coefficient, divisor, mode ?? "down") : null;
}

/** For the amount of a transfer, which is `given` itself or its entry `slot`. Any other amount rounds alike on both sides. */
export function refuseHalfUnit(given: Value, column: string, decimals: number, slot: string | number): void {
  const value = typeof slot === "string" && isMap(given) ? (entryOf(given, slot) ?? null) : given;
  const amount = amountOf(value) ?? (typeof value === "number" ? decFromFloat(value) : null);
  if (amount === null || amount.scale <= decimals) return;
  const unit = powerOfTen(amount.scale - decimals);
  const left = (amount.coefficient % unit) * 2n;
  if (left === unit || left === -unit)
    fail(
      `${column} keeps ${decimals} decimals, so the two halves of a transfer of ${decText(amount)} would not match: round the amount first`,
    );
}

export const tooFine = ({ code, decimals }: Currency): string =>
  `the amount is too fine: ${code} has ${decimals} decimals`;

export const TOO_LARGE = "the amount is too large: its minor units do not fit in an int";

export const moneyMap = (units: bigint, { code, decimals }: Currency): ValueMap | ErrorValue =>
  fitsInt(units) ? { amount: new Dec(units, decimals), currency: code } : builtinError(TOO_LARGE);

function partsOf(map: ValueMap): [Dec, Currency] | undefined {
  const code = entryOf(map, "currency");
  const currency = typeof code === "string" && currencyOf(code);
  const amount = currency && amountOf(entryOf(map, "amount") ?? null);
  return currency && amount ? [amount, currency] : undefined;
}

export interface Money {
  readonly units: bigint;
  readonly currency: Currency;
}

/** Fails on a map that is not money, or is too fine with no mode to round by. */
export function readMoney(map: ValueMap, mode?: RoundingMode): Money {
  const [amount, currency] =
    partsOf(map) ??
    fail(`${nestedText(map)} is not money: it needs an \`amount\` that is no float, and a known \`currency\``);
  return { units: minorUnits(amount, currency, mode) ?? fail(tooFine(currency)), currency };
}

export const differingCurrencies = (a: Money, b: Money): string =>
  `the currencies differ: ${a.currency.code} and ${b.currency.code}`;

const looksLikeMoney = (map: ValueMap) =>
  entryOf(map, "currency") !== undefined && entryOf(map, "amount") !== undefined && sizeOf(map) === 2;

/** Undefined unless both maps have just money's two keys. */
export function moneyOperation(operator: "+" | "-", a: ValueMap, b: ValueMap): Value | undefined {
  if (!looksLikeMoney(a) || !looksLikeMoney(b)) return undefined;
  const left = readMoney(a);
  const right = readMoney(b);
  if (left.currency !== right.currency) return builtinError(differingCurrencies(left, right));
  return moneyMap(operator === "+" ? left.units + right.units : left.units - right.units, left.currency);
}
