import { fail } from "../../values/failure.ts";
import { daysInMonth } from "../../values/types.ts";
import { briefly } from "./convert.ts";

export const SECONDS_A_DAY = 86_400;

export interface Day {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

export interface Time {
  /** Since midnight, on the clock. */
  readonly seconds: number;
  /** The digits after the point, as written. */
  readonly fraction: string;
  /** Seconds east of UTC. */
  readonly offset: number;
}

/** A date, or with a time a date-time. */
export interface Moment extends Day {
  readonly time: Time | null;
}

export const isRealDay = ({ year, month, day }: Day): boolean =>
  year >= 1 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);

/** The calendar repeats after so many years and days. */
const CYCLE_YEARS = 400;
const CYCLE_DAYS = 146_097;

/** Days since 1970-01-01. The cycle is added because `Date.UTC` reads years below 100 as 19xx. */
export const dayNumber = ({ year, month, day }: Day): number =>
  Date.UTC(year + CYCLE_YEARS, month - 1, day) / (SECONDS_A_DAY * 1000) - CYCLE_DAYS;

export const outsideTheYears = (): never => fail("the result is outside the years 1 to 9999");

export function dayAt(number: number): Day {
  const date = new Date(number * SECONDS_A_DAY * 1000);
  const year = date.getUTCFullYear();
  return year >= 1 && year <= 9999
    ? { year, month: date.getUTCMonth() + 1, day: date.getUTCDate() }
    : outsideTheYears();
}

/** Monday is 1. */
export const weekdayOf = (day: Day): number => (((dayNumber(day) % 7) + 10) % 7) + 1;

/** Whole seconds since 1970 in UTC; a date counts as its midnight there. */
export const instantOf = (moment: Moment): number =>
  dayNumber(moment) * SECONDS_A_DAY + (moment.time ? moment.time.seconds - moment.time.offset : 0);

export function momentAt(instant: number, offset: number, fraction = ""): Moment {
  const days = Math.floor((instant + offset) / SECONDS_A_DAY);
  const { year, month, day } = dayAt(days);
  return { year, month, day, time: { seconds: instant + offset - days * SECONDS_A_DAY, fraction, offset } };
}

export const clockOf = (seconds: number) => ({
  hour: Math.floor(seconds / 3600),
  minute: Math.floor(seconds / 60) % 60,
  second: seconds % 60,
});

/** Null unless a clock can show it. */
export function clockSeconds(hour: number | string, minute: number | string = 0, second: number | string = 0) {
  return +hour < 24 && +minute < 60 && +second < 60 ? +hour * 3600 + +minute * 60 + +second : null;
}

/** `Z`, or a sign and two-digit hours, minutes and seconds in any layout; null if it is out of range. */
export function offsetSeconds(text: string): number | null {
  const [hours = 0, minutes, seconds] = text.match(/\d\d/g) ?? [];
  const size = clockSeconds(hours, minutes, seconds);
  return size && text[0] === "-" ? -size : size;
}

export const padded = (value: number, width = 2): string => `${value}`.padStart(width, "0");

function clockText(seconds: number): string {
  const { hour, minute, second } = clockOf(seconds);
  return `${padded(hour)}:${padded(minute)}:${padded(second)}`;
}

export const offsetText = (offset: number): string =>
  offset === 0 ? "Z" : (offset < 0 ? "-" : "+") + clockText(Math.abs(offset)).slice(0, offset % 60 === 0 ? 5 : 8);

export const dayText = ({ year, month, day }: Day): string => `${padded(year, 4)}-${padded(month)}-${padded(day)}`;

export function momentText(moment: Moment): string {
  if (!moment.time) return dayText(moment);
  const { seconds, fraction, offset } = moment.time;
  return `${dayText(moment)}T${clockText(seconds)}${fraction && `.${fraction}`}${offsetText(offset)}`;
}

const STRICT = /^(\d{4})-(\d\d)-(\d\d)(?:T(\d\d):(\d\d):(\d\d)(?:\.(\d+))?(Z|[+-]\d\d:\d\d(?::\d\d)?))?$/;

/** Null unless the text is a real date or date-time. `layout` captures the eight parts in their usual order. */
export function momentIn(text: string, layout = STRICT): Moment | null {
  const parts = layout.exec(text);
  if (!parts) return null;
  let time: Time | null = null;
  if (parts[4] !== undefined) {
    const seconds = clockSeconds(parts[4], parts[5], parts[6]);
    const offset = offsetSeconds(parts[8]);
    if (seconds === null || offset === null) return null;
    time = { seconds, fraction: parts[7] ?? "", offset };
  }
  const moment = { year: +parts[1], month: +parts[2], day: +parts[3], time };
  return isRealDay(moment) ? moment : null;
}

export const readMoment = (text: string): Moment =>
  momentIn(text) ?? fail(`${briefly(text)} is no real date (YYYY-MM-DD) or date-time (YYYY-MM-DDTHH:MM:SSZ)`);

export function readDate(text: string): Day {
  const moment = momentIn(text) ?? fail(`${briefly(text)} is no real date (YYYY-MM-DD)`);
  return moment.time ? fail(`${briefly(text)} is a date-time, not a date: \`date.date_in\` gives its day`) : moment;
}

export function readDateTime(text: string): Moment & { readonly time: Time } {
  const moment = momentIn(text) ?? fail(`${briefly(text)} is no real date-time (YYYY-MM-DDTHH:MM:SSZ)`);
  const { time } = moment;
  return time ? { ...moment, time } : fail(`${briefly(text)} is a date, not a date-time: \`date.at\` gives it a time`);
}
