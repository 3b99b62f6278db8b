import { Cron } from "croner";
import type { Context } from "../../context/context.ts";
import { fail } from "../../values/failure.ts";
import { nestedText } from "../../values/print.ts";
import type { Fn, Int } from "../../values/value.ts";
import { addJob, everyMultipleOf, type JobOptions, type Timetable } from "./jobs.ts";
import { readWhen } from "./timetable-text.ts";

const DAY_MS = 86_400_000;

/**
 * Converts a timetable of local times into one of instants. When clocks go forward an hour, a skipped 02:30 is due at
 * 03:30. When they go back, a repeated time is due once, unless the job runs every hour.
 */
function inZone(shownAfter: Timetable, offsetAt: (ms: number) => number, isHourly: boolean): Timetable {
  return (after) => {
    const offsets = [offsetAt(after - DAY_MS), offsetAt(after + DAY_MS)];
    const spread = Math.abs(offsets[0] - offsets[1]);
    let first = Number.POSITIVE_INFINITY;
    // Near a change of the clocks, the order of shown times is not that of their instants.
    for (let shown = shownAfter(after + Math.min(...offsets)), last = first; shown < last; shown = shownAfter(shown)) {
      const [early, late] = [offsetAt(shown - DAY_MS), offsetAt(shown + DAY_MS)];
      const instants = [early, late].filter((one) => offsetAt(shown - one) === one).map((one) => shown - one);
      const due = (isHourly ? instants : [instants[0] ?? shown - early]).find((instant) => instant > after);
      if (due === undefined || due >= first) continue;
      first = due;
      last = Math.min(last, shown + spread);
    }
    return first;
  };
}

function readTimetable({ program: { host } }: Context, when: string | Int, zone: string | undefined): Timetable {
  const now = host.now();
  const line = readWhen(when);
  if (typeof line === "number") {
    if (zone !== undefined)
      fail('an interval has no zone: for a time of day there, write a cron line such as "0 9 * * *"');
    return everyMultipleOf(1000 * line);
  }

  let cron: Cron;
  try {
    cron = new Cron(line, { utcOffset: 0 });
  } catch {
    return fail(`in ${nestedText(when)}, a step is longer than its field`);
  }
  const next: Timetable = (after) => cron.nextRun(new Date(after))?.getTime() ?? Number.POSITIVE_INFINITY;
  if (next(now) === Number.POSITIVE_INFINITY) fail(`${nestedText(when)} names a day that never comes`);
  if (zone === undefined) return next;
  const offsetAt = (ms: number) =>
    1000 *
    (host.zoneOffset(zone, ms) ?? fail(`unknown time zone ${nestedText(zone)}: write a name such as "Europe/Oslo"`));
  offsetAt(now);
  return inZone(next, offsetAt, /^(@hourly|\S+ (\*|0-23)(\/1)? )/.test(line));
}

export const schedule = (
  ctx: Context,
  when: string | Int,
  work: Fn,
  options: JobOptions & { zone?: string } = {},
): null => addJob(ctx, "job", readTimetable(ctx, when, options.zone), work, options);
