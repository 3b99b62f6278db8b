import { group } from "./declare.ts";

const date = { type: "str", about: "A date, `YYYY-MM-DD`" };
const moment = { type: "str", about: "A date or a date-time" };
const dateTime = { type: "str", about: "A date-time with its offset" };
const zone = { type: "str?", about: "An IANA time zone or a fixed offset", default: '`"UTC"`' };
const count = { type: "num", about: "A whole number, negative to go back" };
const between = {
  from: { type: "str", about: "The date to count from" },
  to: { type: "str", about: "The date to count to" },
};
const CLOCK_CHANGE = {
  repeated: {
    type: '"earlier" | "later"',
    about: "Which to take of a time that happens twice",
    default: '`"earlier"`',
  },
  skipped: {
    type: '"earlier" | "later" | "error"',
    about: "Which way to move a time that the clocks skip, or to give an error value",
    default: '`"later"`',
  },
};

const CURRENT = group("Dates and time", [
  {
    name: "date.today",
    parameters: { zone },
    result: "str",
    summary: "Gives today's date in a time zone, by default UTC.",
    effects: ["time"],
    load: async () => (await import("./std/zones.ts")).today,
  },
  {
    name: "date.now",
    parameters: { zone },
    result: "str",
    summary: "Gives the current date-time in a time zone, by default UTC.",
    effects: ["time"],
    load: async () => (await import("./std/zones.ts")).now,
  },
]);

// Where a count is `num`, it must be whole: a float such as 3.0 passes.
const CALENDAR = group({ group: "Dates and time", pure: true }, [
  {
    name: "date.of",
    parameters: {
      year: { type: "num", about: "From 1 to 9999" },
      month: { type: "num", about: "From 1 to 12" },
      day: { type: "num", about: "The day of that month" },
    },
    result: "str",
    summary: "Makes a date from a year, a month and a day.",
    load: async () => (await import("./std/dates.ts")).dateOf,
  },
  {
    name: "date.valid",
    parameters: {
      value: { type: "any", about: "What to test" },
      form: { type: "str?", about: '`"date"` or `"date-time"`, to accept only that', default: "either" },
    },
    result: "bool",
    summary: "Tells whether a value is a real date or date-time.",
    load: async () => (await import("./std/dates.ts")).isValid,
  },
  {
    name: "date.valid_zone",
    parameters: { value: { type: "any", about: "What to test" } },
    result: "bool",
    summary: "Tells whether a value names a time zone or an offset.",
    load: async () => (await import("./std/zones.ts")).isZone,
  },
  {
    name: "date.parts",
    parameters: { date: moment },
    result: "map",
    summary: "Splits a date or date-time into its fields.",
    load: async () => (await import("./std/dates.ts")).partsOf,
  },
  {
    name: "date.weekday",
    parameters: { date: moment },
    result: "int",
    summary: "Gives the day of the week, from 1 for Monday to 7 for Sunday.",
    load: async () => (await import("./std/dates.ts")).weekday,
  },
  {
    name: "date.is_leap_year",
    parameters: { year: { type: "num | str", about: "A year, or a date or date-time in it" } },
    result: "bool",
    summary: "Tells whether a year, or a date's year, has a 29 February.",
    load: async () => (await import("./std/dates.ts")).leapYear,
  },
  {
    name: "date.days_in_month",
    parameters: {
      year: { type: "num | str", about: "A year, or a date or date-time in the month" },
      month: { type: "num", about: "From 1 to 12, when a year is given", optional: true },
    },
    result: "int",
    summary: "Gives the length of a month in days.",
    load: async () => (await import("./std/dates.ts")).monthLength,
  },
  {
    name: "date.add_days",
    parameters: { date, days: count },
    result: "str",
    summary: "Moves a date by so many days.",
    load: async () => (await import("./std/dates.ts")).addDays,
  },
  {
    name: "date.add_months",
    parameters: { date, months: count },
    result: "str",
    summary: "Moves a date by so many months, stopping at the end of a shorter month.",
    load: async () => (await import("./std/dates.ts")).addMonths,
  },
  {
    name: "date.add_years",
    parameters: { date, years: count },
    result: "str",
    summary: "Moves a date by so many years.",
    load: async () => (await import("./std/dates.ts")).addYears,
  },
  {
    name: "date.days_between",
    parameters: between,
    result: "int",
    summary: "Counts the days from one date to another.",
    load: async () => (await import("./std/dates.ts")).daysBetween,
  },
  {
    name: "date.months_between",
    parameters: between,
    result: "int",
    summary: "Counts the whole months from one date to another.",
    load: async () => (await import("./std/dates.ts")).monthsBetween,
  },
  {
    name: "date.start_of_month",
    parameters: { date },
    result: "str",
    summary: "Gives the first day of a date's month.",
    load: async () => (await import("./std/dates.ts")).startOfMonth,
  },
  {
    name: "date.end_of_month",
    parameters: { date },
    result: "str",
    summary: "Gives the last day of a date's month.",
    load: async () => (await import("./std/dates.ts")).endOfMonth,
  },
  {
    name: "date.ms",
    parameters: { date: moment },
    result: "int",
    summary: "Gives the milliseconds from the start of 1970 in UTC to a date or date-time.",
    load: async () => (await import("./std/dates.ts")).toMs,
  },
  {
    name: "date.from_ms",
    parameters: { ms: { type: "num", about: "Milliseconds since the start of 1970 in UTC" }, zone },
    result: "str",
    summary: "Writes milliseconds since 1970 as a date-time in a time zone.",
    load: async () => (await import("./std/zones.ts")).fromMs,
  },
  {
    name: "date.compare",
    parameters: { a: moment, b: moment },
    result: "int",
    summary: "Tells which of two dates or date-times comes first, whatever their offsets.",
    load: async () => (await import("./std/dates.ts")).compareMoments,
  },
  {
    name: "date.to_zone",
    parameters: { date_time: dateTime, zone },
    result: "str",
    summary: "Rewrites a date-time as another time zone's clocks show it.",
    load: async () => (await import("./std/zones.ts")).toZone,
  },
  {
    name: "date.date_in",
    parameters: { date_time: dateTime, zone },
    result: "str",
    summary: "Gives the date on which a date-time falls in a time zone.",
    load: async () => (await import("./std/zones.ts")).dateIn,
  },
  {
    name: "date.at",
    parameters: {
      date: { type: "str", about: "A date. If it has its time after a `T` or a space, leave out `time`" },
      time: { type: "str?", about: "`HH:MM` or `HH:MM:SS`", default: "midnight" },
      zone: {
        type: "str | map | null",
        about: "An IANA time zone or a fixed offset",
        default: '`"UTC"`',
        options: CLOCK_CHANGE,
      },
      options: { type: "map?", about: "What to do when the clocks change", optional: true, options: CLOCK_CHANGE },
    },
    result: "str | error(str)",
    summary: "Gives the date-time at which a time zone's clocks show a date and time.",
    load: async () => (await import("./std/zones.ts")).at,
  },
  {
    name: "date.format",
    parameters: {
      date: moment,
      format: {
        type: "str | map",
        about: "A pattern, or a map of options",
        options: {
          locale: { type: "str", about: "The language of names and of the style", default: '`"en"`' },
          style: {
            type: '"short" | "medium" | "long" | "full"',
            about: "How much is written out, when there is no pattern",
            default: '`"medium"`',
          },
          pattern: { type: "str", about: "A pattern, to use in place of a style" },
        },
      },
    },
    result: "str",
    summary: "Writes a date or date-time for people, by a pattern or in a locale's style.",
    load: async () => (await import("./std/date-patterns.ts")).formatDate,
  },
  {
    name: "date.parse",
    parameters: {
      text: { type: "str", about: "What to read" },
      pattern: { type: "str?", about: "Tokens as for `date.format`", default: "the ISO and HTTP forms" },
    },
    result: "str | error(str)",
    summary: "Reads a date or date-time from text, in a common form or by a pattern.",
    load: async () => (await import("./std/date-patterns.ts")).parseDate,
  },
]);

export const DATES = [...CURRENT, ...CALENDAR];
