import fc from "fast-check";
import { expect, test } from "vitest";
import { builtins, SEEDED } from "./builtins.ts";

const [fromMs, ms, addDays, daysBetween, addMonths, monthsBetween, weekday, at, format, parse, validZone] =
  await builtins(
    ..."from_ms ms add_days days_between add_months months_between weekday at format parse valid_zone"
      .split(" ")
      .map((name) => `date.${name}`),
  );

const between = (from: string, to: string) => fc.date({ min: new Date(from), max: new Date(to), noInvalidDate: true });
const instants = between("0001-02-01", "9999-11-01");
const dayOf = (date: Date) => date.toISOString().slice(0, 10);
const zones = fc.constantFrom(
  "UTC",
  "-09:30",
  "Europe/Dublin",
  "America/Sao_Paulo",
  "Australia/Lord_Howe",
  "Pacific/Apia",
);

test("the calendar agrees with Date over all its years", () => {
  const agrees = (a: Date, b: Date) => {
    expect(ms(a.toISOString())).toBe(a.getTime());
    expect(weekday(dayOf(a))).toBe(a.getUTCDay() || 7);
    expect(addDays(dayOf(a), daysBetween(dayOf(a), dayOf(b)))).toBe(dayOf(b));
  };
  fc.assert(fc.property(instants, instants, agrees), SEEDED);
});

test("months_between is the most months that can be added", () => {
  const holds = (...dates: Date[]) => {
    const [from, to] = dates.map(dayOf).sort();
    const months = monthsBetween(from, to);
    expect(addMonths(from, months) <= to && addMonths(from, months + 1) > to).toBe(true);
    expect(monthsBetween(to, from) + months).toBe(0);
  };
  const near = between("2027-01-01", "2028-04-01");
  fc.assert(fc.property(near, near, holds), { ...SEEDED, numRuns: 1000 });
});

test("an instant survives any zone, and date.at finds it from the clock", () => {
  const holds = (date: Date, zone: string) => {
    const local = fromMs(date.getTime(), zone);
    expect(ms(local)).toBe(Math.floor(date.getTime() / 1000) * 1000);
    expect(["earlier", "later"].map((repeated) => at(local.slice(0, 19), zone, { repeated }))).toContain(local);
  };
  fc.assert(fc.property(fc.oneof(instants, between("1900-01-01", "2030-01-01")), zones, holds), SEEDED);
});

test("a pattern reads back what it writes", () => {
  const patterns = fc.constantFrom("dddd, MMMM D YYYY [at] h:mm:ss A Z", "YYYYMMDDHHmmssZ", "ddd D/M/YYYY H.mm.ss Z");
  const comesBack = (date: Date, pattern: string) => {
    const text = fromMs(date.getTime(), "-03:30");
    expect(parse(format(text, pattern), pattern)).toBe(text);
  };
  fc.assert(fc.property(instants, patterns, comesBack), SEEDED);
});

test("every zone that Intl lists is valid", () => {
  expect(Intl.supportedValuesOf("timeZone").filter((zone) => !validZone(zone))).toEqual([]);
});
