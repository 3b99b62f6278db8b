import { expect, test } from "vitest";
import { loaded, newClock } from "../db/loaded.ts";

// Oslo's clocks go from 02:00 to 03:00 on 2027-03-28, and from 03:00 back to 02:00 on 2027-10-31.
test.each([
  ["0 9 * * *", "Europe/Oslo", "03-27T00:00", 48, ["27T08:00", "28T07:00"]],
  ["30 2 * * *", "Europe/Oslo", "03-27T00:00", 72, ["27T01:30", "28T01:30", "29T00:30"]],
  ["30 2,3 * * *", "Europe/Oslo", "03-28T00:00", 12, ["28T01:30"]],
  ["30 2 * * *", "Europe/Oslo", "10-30T00:00", 72, ["30T00:30", "31T00:30", "01T01:30"]],
  ["30 2 * * *", "Europe/Oslo", "10-31T00:45", 12, []],
  ["15,45 * * * *", "Europe/Oslo", "10-31T00:00", 2.5, ["31T00:15", "31T00:45", "31T01:15", "31T01:45", "31T02:15"]],
  ["@hourly", "Europe/Oslo", "03-27T23:30", 3, ["28T00:00", "28T01:00", "28T02:00"]],
  ["@daily", "America/Santiago", "09-04T00:00", 72, ["04T04:00", "05T04:00", "06T03:00"]],
  ["0 0 * * 1", "Pacific/Auckland", "01-15T00:00", 96, ["17T11:00"]],
])("%s in %s from %s", async (line, zone, from, hours, expected) => {
  const clock = newClock();
  clock.now = Date.parse(`2027-${from}Z`);
  const source = `schedule("${line}", () => print(date.now()), { zone: "${zone}" })`;
  const { printed } = await loaded(source, { clock, settings: { log: "off" } });
  await clock.advance(hours * 3_600_000);
  expect(printed.map((time) => time.slice(8, 16))).toEqual(expected);
});

test.each([
  ['"@daily"', "Europe/Olso", "unknown time zone"],
  ['"1d"', "Europe/Oslo", "an interval has no zone"],
])("%s in %s is refused", async (when, zone, message) => {
  const loading = loaded(`schedule(${when}, () => 1, { zone: "${zone}" })`);
  await expect(loading).rejects.toMatchObject({ message: expect.stringContaining(message) });
});
