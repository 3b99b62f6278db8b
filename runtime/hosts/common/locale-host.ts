import type { LocaleHost } from "../../context/host-locale.ts";
import { memoized } from "../../values/memoized.ts";

/** The longest name that the language, script and region of `given` make, and that has data. */
const knownLocale = memoized((given: string) => {
  const subtags = /^([a-z]{2,3})(-[a-z]{4}\b)?(-(?:[a-z]{2}|\d{3})\b)?(?:-|$)/i.exec(given.replaceAll("_", "-"));
  // Left to itself, Intl would fall back to the machine's locale.
  return (subtags && Intl.NumberFormat.supportedLocalesOf(subtags.slice(1).join(""))[0]) ?? "en-US";
});

/** Making a formatter costs as much as a hundred uses of one. */
function formatters<Setting, Format>(make: (locale: string, setting: Setting) => Format) {
  const byLocale = memoized((locale: string) => memoized((setting: Setting) => make(locale, setting)));
  return (locale: string, setting: Setting) => byLocale(knownLocale(locale))(setting);
}

const exactly = (decimals: number) => ({ minimumFractionDigits: decimals, maximumFractionDigits: decimals });
const decimalsOf = (decimal: string) => (decimal.includes(".") ? decimal.length - decimal.indexOf(".") - 1 : 0);

const numberFormat = formatters((locale, decimals: number) => new Intl.NumberFormat(locale, exactly(decimals)));
const moneyFormat = formatters(
  (locale, currency: string) => new Intl.NumberFormat(locale, { style: "currency", currency }),
);
const pluralRules = formatters((locale, decimals: number) => new Intl.PluralRules(locale, exactly(decimals)));

const dateFormat = formatters((locale, setting: string) => {
  const [option, value] = setting.split(" ");
  return new Intl.DateTimeFormat(locale, { [option]: value, timeZone: "UTC", calendar: "gregory" });
});

const offsetFormat = memoized((timeZone: string) => {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset", year: "numeric" });
  } catch {
    return null;
  }
});

function zoneOffset(zone: string, ms: number): number | null {
  const written = offsetFormat(zone)?.format(ms);
  if (written === undefined) return null;
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT(\D)(\d+):(\d+)(?::(\d+))?$/.exec(written) ?? [];
  const size = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return sign === "+" ? size : 0 - size;
}

/** The most decimals that Intl writes on Node 20. */
const MAX_DECIMALS = 20;

function formatNumber(locale: string, decimal: string): string {
  const decimals = decimalsOf(decimal);
  if (decimals <= MAX_DECIMALS) return numberFormat(locale, decimals).format(decimal as `${number}`);
  const localDigits = decimal.slice(-decimals).replace(/\d/g, (digit) => numberFormat(locale, 0).format(Number(digit)));
  return numberFormat(locale, 1)
    .formatToParts(`${decimal.slice(0, -decimals)}0` as `${number}`)
    .map(({ type, value }) => (type === "fraction" ? localDigits : value))
    .join("");
}

export const localeHost: LocaleHost = {
  zoneOffset,
  formatNumber,
  formatMoney: (locale, currency, decimal) => moneyFormat(locale, currency).format(decimal as `${number}`),
  moneyParts: (locale, currency, decimal) => moneyFormat(locale, currency).formatToParts(decimal as `${number}`),
  formatDate: (locale, style, ms) => dateFormat(locale, `dateStyle ${style}`).format(ms),
  dateName: (locale, field, width, ms) => dateFormat(locale, `${field} ${width}`).format(ms),
  pluralCategory: (locale, decimal) =>
    pluralRules(locale, Math.min(decimalsOf(decimal), MAX_DECIMALS)).select(Number(decimal)),
};
