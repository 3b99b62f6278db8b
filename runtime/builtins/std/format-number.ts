import type { Context } from "../../context/context.ts";
import { Dec, decText, MAX_SCALE, toDec, trimZeros } from "../../values/dec.ts";
import { fail } from "../../values/failure.ts";
import { floatText, toNumber } from "../../values/numbers.ts";
import type { Eventually, Float, Int } from "../../values/value.ts";
import { inLocale } from "./locale.ts";
import { roundDigits, roundingMode, shortestDigits } from "./rounding.ts";

const clamped = (digits: Int) => Math.max(0, Math.min(Number(digits), MAX_SCALE));

/** The least and the most decimals to write; null for as many as the number has. */
type Digits = Int | { readonly min?: Int; readonly max?: Int } | null;

function digitRange(digits: Digits): [number, number] | null {
  if (digits === null) return null;
  if (typeof digits !== "object") return [clamped(digits), clamped(digits)];
  const least = clamped(digits.min ?? 0);
  const most = clamped(digits.max ?? Math.max(least, 3));
  return least <= most ? [least, most] : fail(`option \`min\`, ${least}, is greater than \`max\`, ${most}`);
}

export function formatNumber(
  ctx: Context,
  value: Int | Float | Dec,
  locale?: string | null,
  digits: Digits = null,
  modeName?: string | null,
): Eventually<string> {
  const mode = roundingMode(modeName ?? "half_up");
  const range = digitRange(digits);
  const isExact = value instanceof Dec || typeof value === "bigint";
  if (!isExact && !(Math.abs(toNumber(value)) < 2 ** 96)) return floatText(toNumber(value));
  const exact = isExact ? toDec(value) : shortestDigits(toNumber(value));
  const isTooSmall = exact.scale > MAX_SCALE && Math.abs(toNumber(value as Float)) < 1e-28;
  if (!range && isTooSmall) return floatText(toNumber(value as Float));
  const shown = range ? trimZeros(roundDigits(exact, range[1], mode), range[0]) : exact;
  const lostSign = shown.coefficient === 0n && exact.coefficient < 0n ? "-" : "";
  return inLocale(ctx, locale, (found) => ctx.program.host.formatNumber(found, lostSign + decText(shown)));
}
