// A time may be a date's text, milliseconds (as `now()` gives) or seconds (as `unixepoch()` does). A comparison of two
// units always comes out one way, so that a link would never expire, or a lock never hold.

import { fail } from "./failure.ts";
import { isNum, toNumber } from "./numbers.ts";

export const namesExpiry = (name: string): boolean => /expir|until|deadline|^exp$/i.test(name);

const [CENTURY_START, CENTURY_END] = [2000, 2100].map((year) => Date.UTC(year, 0) / 1000);
const isInCentury = (seconds: number): boolean => seconds >= CENTURY_START && seconds < CENTURY_END;

/** Null for a value that is no time of this century, such as the 0 or the run of nines that stands for "never". */
function unitOf(time: unknown): string | null {
  if (typeof time === "string" && /^20\d\d-\d\d-\d\d/.test(time)) return "a date's text";
  const number = isNum(time) ? toNumber(time) : typeof time === "string" ? Number(time) : 0;
  return isInCentury(number) ? "seconds" : isInCentury(number / 1000) ? "milliseconds" : null;
}

/** What is wrong with comparing the expiry of this name with another time; null if nothing is. */
export function mixedUnits(name: unknown, expiry: unknown, other: unknown): string | null {
  const [held, given] = [unitOf(expiry), unitOf(other)];
  if (held === given || held === null || given === null) return null;
  return `${name} holds ${held}, and is compared with ${given}: write both in one way`;
}

export function refuseMixedUnits(name: string, expiry: unknown, other: unknown): void {
  const problem = mixedUnits(name, expiry, other);
  if (problem) fail(problem);
}
