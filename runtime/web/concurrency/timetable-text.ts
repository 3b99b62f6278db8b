// Reads what `schedule` is given as its time, without the library that follows a cron line.

import { fail } from "../../values/failure.ts";
import { durationSeconds } from "../../values/options.ts";
import { nestedText } from "../../values/print.ts";
import type { Int } from "../../values/value.ts";

const NICKNAME = /^@(hourly|daily|weekly|monthly|yearly)$/;
const ITEM = String.raw`(\*|\d+(-\d+)?)(/\d+)?`;
const FIELD = new RegExp(`^${ITEM}(,${ITEM})*$`);

const RANGES = [
  ["minute", 0, 59],
  ["hour", 0, 23],
  ["day", 1, 31],
  ["month", 1, 12],
  ["weekday", 0, 7],
] as const;

/** The library takes more than five plain fields, and words its refusals in its own terms. */
function checkedLine(line: string): string {
  if (NICKNAME.test(line)) return line;
  const fields = line.trim().split(/\s+/);
  if (fields.length !== RANGES.length || !fields.every((field) => FIELD.test(field))) {
    fail(`${nestedText(line)} is neither a duration such as "15m" nor a cron line such as "30 4 * * 1-5" or "@daily"`);
  }
  const checked = fields.map((field, index) => {
    const [name, least, most] = RANGES[index];
    return field.replace(/(\d+)(?:-(\d+))?(\/\d+)?|\/\d+/g, (item, from, to = from, step) => {
      if (/\/0+$/.test(item) || Number(from) < least || Number(to) > most || Number(from) > Number(to)) {
        fail(`in ${nestedText(line)}, \`${field}\` does not fit the ${name}, which goes from ${least} to ${most}`);
      }
      return step && !item.includes("-") ? `${from}-${most}${step}` : item;
    });
  });
  return checked.join(" ");
}

/** An interval in seconds, or a cron line. */
export const readWhen = (when: string | Int): number | string =>
  typeof when !== "string" || /^\d+[a-z]$/.test(when) ? durationSeconds(when, "the interval") : checkedLine(when);
