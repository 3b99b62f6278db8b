import type { Context } from "../../context/context.ts";
import { fail } from "../../values/failure.ts";
import { builtinError, type Float, type Int, type Value } from "../../values/value.ts";
import { wholeNumber } from "./arithmetic.ts";
import {
  clockSeconds,
  dayNumber,
  dayText,
  instantOf,
  type Moment,
  momentAt,
  momentText,
  offsetSeconds,
  outsideTheYears,
  readDate,
  readDateTime,
  SECONDS_A_DAY,
} from "./calendar.ts";
import { briefly } from "./convert.ts";

/** Gives the seconds east of UTC at an instant. */
type Zone = (instant: number) => number;

/** Names that some versions of `Intl` take, though they are no zones of the IANA database. */
const NOT_IANA =
  /^(?:(?!CET|EET|EST|GMT|HST|MET|MST|PRC|ROC|ROK|UCT|UTC|WET)\w{3}|Factory|SystemV\/.*|Etc\/Unknown|US\/Pacific-New|Canada\/East-Saskatchewan)$/i;

function zoneNamed({ program: { host } }: Context, name: string): Zone | null {
  if (/^(?:UTC|Z)$/i.test(name)) return () => 0;
  if (/^[+-]\d\d(?::?\d\d)?$/.test(name)) {
    const offset = offsetSeconds(name);
    return offset === null ? null : () => offset;
  }
  if (!/^[a-z][\w+/-]{1,63}$/i.test(name) || NOT_IANA.test(name)) return null;
  return (instant) => host.zoneOffset(name, instant * 1000) ?? unknownZone(name);
}

const unknownZone = (name: string): never =>
  fail(`unknown time zone ${briefly(name)}: write a name such as "Europe/Oslo", or an offset such as "+02:00"`);

const readZone = (ctx: Context, name: string | null | undefined) =>
  zoneNamed(ctx, name ?? "UTC") ?? unknownZone(name as string);

export function isZone(ctx: Context, value: Value): boolean {
  if (typeof value !== "string" || zoneNamed(ctx, value) === null) return false;
  return /^[+-]|^z$/i.test(value) || ctx.program.host.zoneOffset(value, 0) !== null;
}

/** Well beyond the years, and well within what `Date` holds. */
const MAX_INSTANT = 1e12;

function inZone(instant: number, zone: Zone, fraction?: string): Moment {
  return Math.abs(instant) < MAX_INSTANT ? momentAt(instant, zone(instant), fraction) : outsideTheYears();
}

const currentMoment = (ctx: Context, zone: string | null | undefined) =>
  inZone(Math.floor(ctx.program.host.now() / 1000), readZone(ctx, zone));

export const today = (ctx: Context, zone?: string | null): string => dayText(currentMoment(ctx, zone));

export const now = (ctx: Context, zone?: string | null): string => momentText(currentMoment(ctx, zone));

export const fromMs = (ctx: Context, ms: Int | Float, zone?: string | null): string =>
  momentText(inZone(Math.floor(Number(wholeNumber(ms)) / 1000), readZone(ctx, zone)));

export function toZone(ctx: Context, text: string, zone?: string | null): string {
  const moment = readDateTime(text);
  const { fraction } = moment.time;
  return momentText(inZone(instantOf(moment), readZone(ctx, zone), /[1-9]/.test(fraction) ? fraction : ""));
}

export const dateIn = (ctx: Context, text: string, zone?: string | null): string =>
  dayText(inZone(instantOf(readDateTime(text)), readZone(ctx, zone)));

function readClock(text: string): number {
  const parts = /^(\d\d):(\d\d)(?::(\d\d))?$/.exec(text);
  return (
    (parts && clockSeconds(parts[1], parts[2], parts[3])) ?? fail(`${briefly(text)} is no time (HH:MM or HH:MM:SS)`)
  );
}

interface ClockChangeOptions {
  readonly repeated?: "earlier" | "later";
  readonly skipped?: "earlier" | "later" | "error";
}

function whenClocksShow(date: string, time: string, zone: Zone, { repeated, skipped }: ClockChangeOptions = {}): Value {
  const shown = dayNumber(readDate(date)) * SECONDS_A_DAY + readClock(time);
  const before = zone(shown - SECONDS_A_DAY);
  const after = zone(shown + SECONDS_A_DAY);
  const offset = (repeated === "later" ? [after, before] : [before, after]).find((one) => zone(shown - one) === one);
  if (offset !== undefined) return momentText(momentAt(shown - offset, offset));
  if (skipped === "error") return builtinError(`the clocks there skip ${time} on ${date}`);
  return momentText(inZone(shown - (skipped === "earlier" ? after : before), zone));
}

/** `(date, time, zone, options)`, or `(date and time, zone, options)`. */
export function at(
  ctx: Context,
  text: string,
  second: string | null = null,
  third?: string | ClockChangeOptions,
  fourth?: ClockChangeOptions,
): Value {
  if (!/^.{10}[T ]/.test(text)) {
    if (typeof third === "object") fail("after a date and a time comes the zone, or null, and then the options");
    return whenClocksShow(text, second ?? "00:00", readZone(ctx, third), fourth);
  }
  if (typeof third === "string" || fourth) fail("after a date with its time come just the zone and the options");
  return whenClocksShow(text.slice(0, 10), text.slice(11), readZone(ctx, second), third);
}
