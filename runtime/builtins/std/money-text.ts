import type { Context } from "../../context/context.ts";
import type { LocaleHost } from "../../context/host-locale.ts";
import { Dec, decText } from "../../values/dec.ts";
import { readMoney } from "../../values/money.ts";
import { charactersOf, trimText } from "../../values/text.ts";
import { builtinError, type Eventually, type Value, type ValueMap } from "../../values/value.ts";
import { briefly } from "./convert.ts";
import { inLocale } from "./locale.ts";
import { moneyOf, withCurrency } from "./money.ts";
import { roundingMode } from "./rounding.ts";

export function formatMoney(ctx: Context, map: ValueMap, locale?: string | null): Eventually<string> {
  const { units, currency } = readMoney(map);
  const amount = decText(new Dec(units, currency.decimals));
  return inLocale(ctx, locale, (found) => ctx.program.host.formatMoney(found, currency.code, amount));
}

/**
 * Replaces the special spaces, apostrophes and minus signs that a locale prints with those that people type, and drops
 * direction marks.
 */
const asTyped = (text: string) =>
  text
    .replace(/[\u061c\u200e\u200f\u202a-\u202e]/g, "")
    .replace(/[\u00a0\u2009\u202f]/g, " ")
    .replaceAll("\u2019", "'")
    .replaceAll("\u2212", "-");

const literally = (text: string) => text.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&");

/** How a locale writes a currency, learnt from samples. */
function notationOf(host: LocaleHost, locale: string, code: string) {
  const parts = host.moneyParts(locale, code, "-1234567890123");
  const written = (type: string, from = parts) =>
    from.filter((part) => part.type === type).map((part) => asTyped(part.value));
  const groups = written("integer").map(charactersOf);
  const digits = groups.flat();
  return {
    symbol: written("currency")[0],
    group: written("group")[0] ?? "",
    // A currency without decimals shows no mark.
    point: written("decimal")[0] ?? written("decimal", host.moneyParts(locale, "XTS", "1"))[0],
    upperGroupSize: groups.at(-2)?.length ?? 3,
    digits: [digits[9], ...digits.slice(0, 9)],
    endsInMinus: parts.at(-1)?.type === "minusSign",
  };
}

/** Far more than any amount and symbol take. */
const MAX_LENGTH = 200;

/** The amount as a sign, digits and a point; null if the text is not one in this notation. */
function amountIn(given: string, host: LocaleHost, locale: string, code: string): string | null {
  if (given.length > MAX_LENGTH) return null;
  const { symbol, group, point, upperGroupSize, digits, endsInMinus } = notationOf(host, locale, code);
  const text = trimText(asTyped(given)).replace(/\p{Nd}/gu, (digit) =>
    digits.includes(digit) ? `${digits.indexOf(digit)}` : digit,
  );
  const unit = `(?:${literally(symbol)}|${code})`;
  const grouped = (size: number) => `\\d{1,${size}}(?:${literally(group)}\\d{${size}})*${literally(group)}\\d{3}`;
  const number = `(\\d+|${grouped(3)}|${grouped(upperGroupSize)})(?:${literally(point)}(\\d+))?`;
  const signFirst = endsInMinus && text.endsWith("-") ? `-${text.slice(0, -1)}` : text;
  const parts = new RegExp(`^(-?)(?:(${unit}) *)?(-?)${number}(?: *(${unit}))?$`, "i").exec(signFirst);
  if (!parts) return null;
  const [, outerMinus, leadingUnit, innerMinus, whole, fraction, trailingUnit] = parts;
  if ((outerMinus && innerMinus) || (leadingUnit && trailingUnit)) return null;
  return outerMinus + innerMinus + whole.replace(/\D/g, "") + (fraction ? `.${fraction}` : "");
}

export function parseMoney(
  ctx: Context,
  text: string,
  code: string,
  locale?: string | null,
  mode?: string,
): Eventually<Value> {
  if (mode !== undefined) roundingMode(mode);
  return withCurrency(code, (currency) =>
    inLocale(ctx, locale, (found) => {
      const amount = amountIn(text, ctx.program.host, found, currency.code);
      if (amount !== null) return moneyOf(ctx, amount, code, mode);
      return builtinError(`${briefly(text)} is not an amount of ${currency.code} as ${briefly(found)} writes one`);
    }),
  );
}
