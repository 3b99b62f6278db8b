import { group } from "./declare.ts";

const money = { type: "map", about: "Money: `{ amount, currency }`" };
const currency = { type: "str", about: "An ISO 4217 code, in any case" };
const locale = {
  type: "str?",
  about: 'A language tag, such as `"de-CH"`',
  default: 'the request\'s locale, or else `"en-US"`',
};

export const MONEY = group({ group: "Money", pure: true }, [
  {
    name: "money.of",
    parameters: {
      amount: { type: "dec | int | str", about: "A dec, an int, or text of digits with a sign and a point" },
      currency,
      mode: { type: "str", about: "A rounding mode, for an amount with too many decimals", optional: true },
    },
    result: "map | error(str)",
    summary: "Makes money from an exact amount and a currency code.",
    load: async () => (await import("./std/money.ts")).moneyOf,
  },
  {
    name: "money.zero",
    parameters: { currency },
    result: "map | error(str)",
    summary: "Gives nothing of a currency, to start a total with.",
    load: async () => (await import("./std/money.ts")).zero,
  },
  {
    name: "money.from_minor",
    parameters: { units: { type: "int", about: "A count of the currency's smallest unit" }, currency },
    result: "map | error(str)",
    summary: "Makes money from a count of minor units, such as cents.",
    load: async () => (await import("./std/money.ts")).fromMinor,
  },
  {
    name: "money.minor_units",
    parameters: { currency },
    result: "int | error(str)",
    summary: "Gives the number of decimals that a currency has.",
    load: async () => (await import("./std/money.ts")).decimalsOf,
  },
  {
    name: "money.to_minor",
    parameters: { money },
    result: "int",
    summary: "Gives money as a count of minor units, such as cents.",
    load: async () => (await import("./std/money.ts")).toMinor,
  },
  {
    name: "money.add",
    parameters: { a: money, b: money },
    result: "map | error(str)",
    summary: "Adds two amounts of one currency.",
    load: async () => (await import("./std/money.ts")).addMoney,
  },
  {
    name: "money.sub",
    parameters: { a: money, b: money },
    result: "map | error(str)",
    summary: "Subtracts one amount from another of the same currency.",
    load: async () => (await import("./std/money.ts")).subtractMoney,
  },
  {
    name: "money.mul",
    parameters: {
      money,
      factor: { type: "dec | int", about: "A quantity or a rate" },
      mode: { type: "str?", about: "A rounding mode, as for `round`", default: '`"half_even"`' },
    },
    result: "map | error(str)",
    summary: "Multiplies money by a quantity or a rate, and rounds once.",
    load: async () => (await import("./std/money.ts")).multiplyMoney,
  },
  {
    name: "money.round",
    parameters: {
      money: { type: "map", about: "An `{ amount, currency }` whose amount may have any decimals" },
      mode: { type: "str", about: "A rounding mode, as for `round`", default: '`"half_even"`' },
    },
    result: "map | error(str)",
    summary: "Rounds a hand-made amount to its currency's decimals.",
    load: async () => (await import("./std/money.ts")).roundMoney,
  },
  {
    name: "money.neg",
    parameters: { money },
    result: "map",
    summary: "Gives money with the opposite sign.",
    load: async () => (await import("./std/money.ts")).negateMoney,
  },
  {
    name: "money.is_zero",
    parameters: { money },
    result: "bool",
    summary: "Tells whether an amount of money is zero.",
    load: async () => (await import("./std/money.ts")).isZero,
  },
  {
    name: "money.compare",
    parameters: { a: money, b: money },
    result: "int",
    summary: "Tells which of two amounts of one currency is greater.",
    load: async () => (await import("./std/money.ts")).compareMoney,
  },
  {
    name: "money.allocate",
    parameters: { money, shares: { type: "list | int", about: "The number of equal shares, or a list of ratios" } },
    result: "list",
    summary: "Splits money into shares that add up to it exactly.",
    load: async () => (await import("./std/money.ts")).allocate,
  },
  {
    name: "money.format",
    parameters: { money, locale },
    result: "str",
    summary: "Writes money for people, as a locale does.",
    waits: "with-locale",
    load: async () => (await import("./std/money-text.ts")).formatMoney,
  },
  {
    name: "money.parse",
    parameters: {
      text: { type: "str", about: "The amount as it was typed" },
      currency,
      locale,
      mode: { type: "str", about: "A rounding mode, for an amount with too many decimals", optional: true },
    },
    result: "map | error(str)",
    summary: "Reads an amount of money as a person typed it in a locale.",
    waits: "with-locale",
    load: async () => (await import("./std/money-text.ts")).parseMoney,
  },
]);
