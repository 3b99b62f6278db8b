// Dates as people and spreadsheets write them: `31.01.2027`, `1/31/2027`, `31-Jan-2027`, `2027-01-31 00:00:00`.

import { isDate } from "../../../values/types.ts";

export type DateOrder = "dmy" | "mdy";

const MONTHS = "january february march april may june july august september october november december".split(" ");

const MIDNIGHT = /[ T](?:0?0:00(?::00(?:\.0+)?)?Z?|12:00(?::00)? AM)$/i;

function monthNumber(name: string): number {
  return name.length < 3 ? 0 : MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;
}

function isoDate(year: string, month: string | number, day: string): string | null {
  const text = `${year}-${`${month}`.padStart(2, "0")}-${day.padStart(2, "0")}`;
  return isDate(text) ? text : null;
}

/**
 * The date that a cell means with the day first and with the month first, or null where that is no date. Most spellings
 * give the same for both.
 */
export function readDate(cell: string): Record<DateOrder, string | null> {
  const parts = cell
    .replace(MIDNIGHT, "")
    .replace(/(?<=\d)(?:st|nd|rd|th)\b/i, "")
    .split(/[-/., ]+/);
  const [first, second = "", third = ""] = parts;
  const either = (date: string | null) => ({ dmy: date, mdy: date });
  if (/^\d{8}$/.test(cell)) return either(isoDate(cell.slice(0, 4), cell.slice(4, 6), cell.slice(6)));
  if (parts.length !== 3) return either(null);
  if (first.length === 4 && /^\d+$/.test(first)) return either(isoDate(first, monthNumber(second) || second, third));
  if (monthNumber(first) > 0) return either(isoDate(third, monthNumber(first), second));
  if (monthNumber(second) > 0) return either(isoDate(third, monthNumber(second), first));
  return { dmy: isoDate(third, second, first), mdy: isoDate(third, first, second) };
}
