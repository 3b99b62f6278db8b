export type DateStyle = "short" | "medium" | "long" | "full";

export type PluralCategory = "zero" | "one" | "two" | "few" | "many" | "other";

/** One piece of a formatted number, as `Intl.NumberFormat` names it: `integer`, `group`, `currency`... */
export interface NumberPart {
  readonly type: string;
  readonly value: string;
}

/**
 * Time zones and CLDR's data. Arguments and results are all JSON. A `locale` is any text that a program gave: case, `_`
 * and extensions are forgiven, and an unknown language is `en-US`.
 */
export interface LocaleHost {
  /** Seconds east of UTC in an IANA zone at an instant; null for an unknown zone. */
  zoneOffset(zone: string, ms: number): number | null;
  /** `decimal` is a sign, digits and a point, already rounded: each of its decimals is written. */
  formatNumber(locale: string, decimal: string): string;
  /** Rounds half away from zero where CLDR shows fewer decimals than `decimal` has. */
  formatMoney(locale: string, currency: string, decimal: string): string;
  moneyParts(locale: string, currency: string, decimal: string): NumberPart[];
  /** The day in UTC that holds the instant. */
  formatDate(locale: string, style: DateStyle, ms: number): string;
  /** The name of that day's month or weekday. */
  dateName(locale: string, field: "month" | "weekday", width: "long" | "short", ms: number): string;
  /** `decimal` is the number as it is shown, since "1" and "1.0" may differ. */
  pluralCategory(locale: string, decimal: string): PluralCategory;
}
