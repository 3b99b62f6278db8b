import { fail } from "../../values/failure.ts";
import { daysInMonth, isLeapYear } from "../../values/types.ts";
import type { Num, Value } from "../../values/value.ts";
import { wholeNumber } from "./arithmetic.ts";
import {
  clockOf,
  type Day,
  dayAt,
  dayNumber,
  dayText,
  instantOf,
  isRealDay,
  type Moment,
  momentIn,
  offsetText,
  outsideTheYears,
  readDate,
  readMoment,
  weekdayOf,
} from "./calendar.ts";
import { briefly } from "./convert.ts";

const whole = (value: Num) => Number(wholeNumber(value));

export function dateOf(_: unknown, year: Num, month: Num, day: Num): string {
  const date = { year: whole(year), month: whole(month), day: whole(day) };
  return isRealDay(date)
    ? dayText(date)
    : fail(`there is no day ${date.day} in month ${date.month} of year ${date.year}`);
}

export function isValid(_: unknown, value: Value, kind: string | null = null): boolean {
  if (kind !== null && kind !== "date" && kind !== "date-time") {
    fail(`the kind must be "date" or "date-time", not ${briefly(kind)}`);
  }
  const moment = typeof value === "string" ? momentIn(value) : null;
  return moment !== null && (kind === null || kind === (moment.time ? "date-time" : "date"));
}

export function partsOf(_: unknown, text: string): Value {
  const moment = readMoment(text);
  const { year, month, day, time } = moment;
  const parts = { year, month, day, weekday: weekdayOf(moment) };
  return time ? { ...parts, ...clockOf(time.seconds), offset: offsetText(time.offset) } : parts;
}

export const weekday = (_: unknown, text: string): number => weekdayOf(readMoment(text));

/** The remainder keeps a year of any size exact. */
const yearInCycle = (year: Num) => Number(BigInt(wholeNumber(year)) % 400n);

export const leapYear = (_: unknown, given: Num | string): boolean =>
  isLeapYear(typeof given === "string" ? readMoment(given).year : yearInCycle(given));

export function monthLength(_: unknown, given: Num | string, month?: Num): number {
  if (typeof given === "string") {
    const date = readMoment(given);
    return daysInMonth(date.year, date.month);
  }
  const number = month === undefined ? fail("a year needs a month after it") : whole(month);
  if (number < 1 || number > 12) fail(`the month must be from 1 to 12, not ${number}`);
  return daysInMonth(yearInCycle(given), number);
}

export const addDays = (_: unknown, text: string, days: Num): string =>
  dayText(dayAt(dayNumber(readDate(text)) + whole(days)));

const monthNumber = ({ year, month }: Day) => year * 12 + month - 1;

function monthsLater(date: Day, months: number): Day {
  const target = monthNumber(date) + months;
  const year = Math.floor(target / 12);
  const month = (target % 12) + 1;
  if (year < 1 || year > 9999) outsideTheYears();
  return { year, month, day: Math.min(date.day, daysInMonth(year, month)) };
}

export const addMonths = (_: unknown, text: string, months: Num): string =>
  dayText(monthsLater(readDate(text), whole(months)));

export const addYears = (_: unknown, text: string, years: Num): string =>
  dayText(monthsLater(readDate(text), 12 * whole(years)));

export const daysBetween = (_: unknown, from: string, to: string): number =>
  -dayNumber(readDate(from)) + dayNumber(readDate(to)) + 0;

function wholeMonths(earlier: Day, later: Day): number {
  const months = monthNumber(later) - monthNumber(earlier);
  return monthsLater(earlier, months).day > later.day ? months - 1 : months;
}

export function monthsBetween(_: unknown, from: string, to: string): number {
  const start = readDate(from);
  const end = readDate(to);
  return from <= to ? wholeMonths(start, end) : 0 - wholeMonths(end, start);
}

export const startOfMonth = (_: unknown, text: string): string => dayText({ ...readDate(text), day: 1 });

export function endOfMonth(_: unknown, text: string): string {
  const { year, month } = readDate(text);
  return dayText({ year, month, day: daysInMonth(year, month) });
}

const fractionOf = ({ time }: Moment, digits: number) =>
  time ? +time.fraction.slice(0, digits).padEnd(digits, "0") : 0;

export function toMs(_: unknown, text: string): number {
  const moment = readMoment(text);
  return instantOf(moment) * 1000 + fractionOf(moment, 3);
}

export function compareMoments(_: unknown, first: string, second: string): number {
  const a = readMoment(first);
  const b = readMoment(second);
  return Math.sign(instantOf(a) - instantOf(b) || fractionOf(a, 9) - fractionOf(b, 9));
}
