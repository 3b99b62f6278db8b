import type { Context } from "../../context/context.ts";
import { fail } from "../../values/failure.ts";
import { memoized } from "../../values/memoized.ts";
import { needRoomFor, OBJECT_BYTES } from "../../values/memory.ts";
import { trimText } from "../../values/text.ts";
import { builtinError, type Value } from "../../values/value.ts";
import {
  clockOf,
  clockSeconds,
  dayNumber,
  isRealDay,
  type Moment,
  momentIn,
  momentText,
  offsetSeconds,
  offsetText,
  padded,
  readMoment,
  SECONDS_A_DAY,
  type Time,
  weekdayOf,
} from "./calendar.ts";
import { briefly } from "./convert.ts";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");

type Part = string | { readonly token: string };

const PART = /(YYYY|YY|M{1,4}|DD?|dddd|ddd|HH?|hh?|mm|ss|A|Z)|\[([^\]]*)\]?|./gs;

const partsOf = memoized((pattern: string): Part[] => {
  needRoomFor(pattern.length * OBJECT_BYTES);
  return Array.from(pattern.matchAll(PART), ([text, token, quoted]) => (token ? { token } : (quoted ?? text)));
});

const isTimeToken = (token: string) => "HhmsAZ".includes(token[0]);
const englishName = (name: string, token: string) => (token.length === 4 ? name : name.slice(0, 3));

function timeField(token: string, { seconds, offset }: Time): string {
  const { hour, minute, second } = clockOf(seconds);
  if (token === "Z") return offsetText(offset);
  if (token === "A") return hour < 12 ? "AM" : "PM";
  const number = token === "mm" ? minute : token === "ss" ? second : token[0] === "H" ? hour : hour % 12 || 12;
  return padded(number, token.length);
}

const startInMs = (moment: Moment) => dayNumber(moment) * SECONDS_A_DAY * 1000;

function byPattern(ctx: Context, moment: Moment, pattern: string, locale: string): string {
  const field = (token: string) => {
    if (isTimeToken(token)) {
      return timeField(token, moment.time ?? fail(`the pattern has \`${token}\`, but a date has no time of day`));
    }
    if (token[0] === "Y") return padded(moment.year, 4).slice(-token.length);
    if (token.length <= 2) return padded(token[0] === "M" ? moment.month : moment.day, token.length);
    const isMonth = token[0] === "M";
    if (locale === "en")
      return englishName(isMonth ? MONTHS[moment.month - 1] : WEEKDAYS[weekdayOf(moment) - 1], token);
    const width = token.length === 4 ? "long" : "short";
    return ctx.program.host.dateName(locale, isMonth ? "month" : "weekday", width, startInMs(moment));
  };
  let text = "";
  for (const part of partsOf(pattern)) text += typeof part === "string" ? part : field(part.token);
  return text;
}

const LANGUAGES = /^(?:en|de|fr|es|it|nl|pt)(?=-|$)/;
const OWN_FORMS = /^(?:en-(?:gb|ca|ie|au|nz|in|za)|de-at|fr-c[ah]|es-mx|it-ch|nl-be|pt-pt)(?=-|$)/;

function dateLocale(given: string): string {
  const name = given.toLowerCase().replaceAll("_", "-");
  return (OWN_FORMS.exec(name) ?? LANGUAGES.exec(name))?.[0] ?? "en";
}

interface FormatOptions {
  readonly locale?: string;
  readonly style?: "short" | "medium" | "long" | "full";
  readonly pattern?: string;
}

export function formatDate(ctx: Context, text: string, how: string | FormatOptions): string {
  const moment = readMoment(text);
  if (typeof how === "string") return byPattern(ctx, moment, how, "en");
  const { style = "medium", pattern } = how;
  const locale = dateLocale(how.locale ?? "en");
  if (pattern !== undefined) return byPattern(ctx, moment, pattern, locale);
  return ctx.program.host.formatDate(locale, style, startInMs(moment));
}

/** What the token takes from the start of `rest`, and the number that stands for. */
function readField(token: string, rest: string): [text: string, value: number] | null {
  if (token === "A" || token === "ddd" || token === "dddd" || token.startsWith("MMM")) {
    const names =
      token === "A" ? ["AM", "PM"] : (token[0] === "M" ? MONTHS : WEEKDAYS).map((name) => englishName(name, token));
    const index = names.findIndex((name) => rest.slice(0, name.length).toLowerCase() === name.toLowerCase());
    return index < 0 ? null : [names[index], index + 1];
  }
  const text = (token === "Z" ? /^(?:Z|[+-]\d\d:?\d\d)/ : token === "YYYY" ? /^\d{4}/ : /^\d\d?/).exec(rest)?.[0];
  if (text === undefined || text.length < token.length) return null;
  const value = token === "Z" ? offsetSeconds(text) : Number(text) + (token === "YY" ? 2000 : 0);
  return value === null ? null : [text, value];
}

function readByPattern(text: string, parts: Part[]): Moment | null {
  /** By each token's letter. */
  const found: Record<string, number | undefined> = {};
  let at = 0;
  for (const part of parts) {
    if (typeof part === "string") {
      if (!text.startsWith(part, at)) return null;
      at += part.length;
      continue;
    }
    const field = readField(part.token, text.slice(at));
    if (!field) return null;
    at += field[0].length;
    found[part.token[0]] = field[1];
  }
  const { Y: year = 0, M: month = 0, D: day = 0, H, h, m, s, A: half, Z: offset = 0 } = found;
  const written = H ?? h ?? 0;
  const hour = half !== undefined && written <= 12 ? (written % 12) + 12 * (half - 1) : written;
  const seconds = clockSeconds(hour, m, s);
  if (at < text.length || seconds === null || h === 0 || (h ?? 0) > 12 || (half === 1 && hour > 12)) return null;
  const moment = {
    year,
    month,
    day,
    time: Object.keys(found).some(isTimeToken) ? { seconds, fraction: "", offset } : null,
  };
  return isRealDay(moment) ? moment : null;
}

const LOOSE =
  /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(Z|[+-]\d\d(?:\d\d|:\d\d(?::\d\d)?)?))?$/;
const HTTP_DATE = "ddd, DD MMM YYYY HH:mm:ss [GMT]";

export function parseDate(_: unknown, given: string, pattern: string | null = null): Value {
  const text = trimText(given);
  if (pattern === null) {
    const moment = momentIn(text, LOOSE) ?? readByPattern(text, partsOf(HTTP_DATE));
    if (moment) return momentText(moment);
    const problem = momentIn(`${text}Z`, LOOSE) ? "has a time but no offset" : "is no real date or date-time";
    return builtinError(`${briefly(text)} ${problem}`);
  }
  const parts = partsOf(pattern);
  if (![..."YMD"].every((letter) => parts.some((part) => typeof part !== "string" && part.token[0] === letter))) {
    return builtinError(`the pattern ${briefly(pattern)} needs a year, a month and a day`);
  }
  const moment = readByPattern(text, parts);
  return moment ? momentText(moment) : builtinError(`${briefly(text)} is no real date of the form ${briefly(pattern)}`);
}
