import { Cron } from "croner";
import type { Context } from "../../context/context.ts";
import { fail } from "../../values/failure.ts";
import { durationSeconds } from "../../values/options.ts";
import { nestedText } from "../../values/print.ts";
import type { Fn, Int } from "../../values/value.ts";
import { addJob, everyMultipleOf, type JobOptions, type Timetable } from "./jobs.ts";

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

function readTimetable(when: string | Int, now: number): Timetable {
  if (typeof when !== "string" || /^\d+[a-z]$/.test(when)) {
    return everyMultipleOf(1000 * durationSeconds(when, "the interval"));
  }
  const line = checkedLine(when);
  let cron: Cron;
  try {
    cron = new Cron(line, { utcOffset: 0 });
  } catch {
    return fail(`in ${nestedText(when)}, a step is longer than its field`);
  }
  const next: Timetable = (after) => cron.nextRun(new Date(after))?.getTime() ?? Number.POSITIVE_INFINITY;
  return next(now) < Number.POSITIVE_INFINITY ? next : fail(`${nestedText(when)} names a day that never comes`);
}

export const schedule = (ctx: Context, when: string | Int, work: Fn, options?: JobOptions): null =>
  addJob(ctx, "job", readTimetable(when, ctx.program.host.now()), work, options);
