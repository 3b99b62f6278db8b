import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { failureOf, linesOf } from "../db/engines.ts";
import { loaded, newClock } from "../db/loaded.ts";

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;

async function running(source: string, settings = {}) {
  const clock = newClock();
  return { clock, ...(await loaded(source, { clock, settings: { log: "off", ...settings } })) };
}

test.each([
  ['"20m"', 60 * MINUTE, ["01-15T09:40", "01-15T10:00", "01-15T10:20"]],
  ["1800", 60 * MINUTE, ["01-15T10:00", "01-15T10:30"]],
  ['"5,50/5 9-10 * * *"', 40 * MINUTE, ["01-15T09:50", "01-15T09:55", "01-15T10:05"]],
  ['"0 */12 * * 7"', 7 * DAY, ["01-17T00:00", "01-17T12:00"]],
  ['"30 4 20 * 1"', 8 * DAY, ["01-18T04:30", "01-20T04:30"]],
  ['"0 6 * * 6-7"', 7 * DAY, ["01-16T06:00", "01-17T06:00"]],
  ['"@weekly"', 3 * DAY, ["01-17T00:00"]],
  ['"@monthly"', 20 * DAY, ["02-01T00:00"]],
])("schedule(%s) runs at its times, and never at the start", async (when, span, expected) => {
  const { clock, printed } = await running(`schedule(${when}, () => print(slice(date.now(), 5, 16)))`);
  await clock.advance(span);
  expect(printed).toEqual(expected);
});

test.each([
  ['schedule("0 24 * * *", tidy)', "does not fit the hour"],
  ['schedule("*/0 * * * *", tidy)', "does not fit the minute"],
  ['schedule("0 0 31 2 *", tidy)', "never comes"],
  ['schedule("0 0 0 * * *", tidy)', "neither a duration"],
  ['schedule("0 0 * * MON", tidy)', "neither a duration"],
  ["schedule(0, tidy)", "positive"],
  ["every(0.5, tidy)", "1 ms or more"],
  ['schedule("1h", tidy); every(5, tidy)', "already a job named `tidy`"],
  ["every(5, () => 1); every(6, () => 2)", "already a job named `every-2`"],
  ['every(5, tidy, { name: "two words" })', "no job's name"],
])("%s is refused", async (call, message) => expect(await failureOf(`fn tidy() = null\n${call}`)).toContain(message));

test("a run that is still going skips the next, on every server", async () => {
  const first = await running('schedule("1m", () => { print(slice(date.now(), 11, 16)); sleep(150_000) })');
  const second = await loaded("", { folder: first.folder, clock: first.clock, settings: { log: "off" } });
  await first.clock.advance(7 * MINUTE);
  expect([...first.printed, ...second.printed].sort()).toEqual(["09:31", "09:34", "09:37"]);
});

test("a failure is logged with the job's name, and later runs go on", async () => {
  const { clock, printed, logged } = await running(`let runs = 0
    fn shaky() { runs += 1; print(runs, tenant()); if runs == 1 { 1 / 0 }; if runs == 2 { err("no paper") } }
    with_tenant("a", () => schedule("1m", shaky))`);
  await clock.advance(3 * MINUTE);
  expect(printed).toEqual(["1 null", "2 null", "3 null"]);
  expect(logged).toEqual([
    expect.stringMatching(/main.qwe:2: .*zero \[job shaky\]/),
    expect.stringContaining("no paper"),
  ]);
});

test("a job that ends with a list is logged if an item is an error that nothing has looked at", async () => {
  const { clock, logged } = await running(`fn careless() = for text in ["1", "x"] => int(text)
    fn careful() { let numbers = careless(); print(is_err(numbers[1])); numbers }
    schedule("1m", careless)
    schedule("1m", careful)`);
  await clock.advance(MINUTE);
  expect(logged).toEqual([expect.stringContaining('the job careless gave an error: cannot convert "x" to an int')]);
});

test("--no-jobs stops `schedule` alone, and `every` needs no database", async () => {
  const source = 'schedule(1, () => print("job"))\nevery(400, () => print(now() % 2000))';
  const { clock, printed, folder } = await running(source, { jobs: false });
  await clock.advance(1300);
  expect([printed, readdirSync(folder)]).toEqual([["400", "800", "1200"], ["main.qwe"]]);
});

test("stopping finishes the run under way and starts no other", async () => {
  const { clock, printed, program } = await running('every(1000, () => { sleep(5000); print("finished") })');
  await clock.advance(1000);
  await clock.finish(() => program.stop());
  expect(printed).toEqual(["finished"]);
  await clock.advance(MINUTE);
  expect(printed).toEqual(["finished"]);
});

test("a failure in `parallel` passes up at once, and stops the others at any depth", async () => {
  const { clock, printed } = await running(`let start = now()
    let slow = () => { sleep(500); print("not reached") }
    print(attempt(() => parallel(slow, () => parallel(slow, slow), () => { sleep(10); 1 / 0 })) ?? now() - start)
    let _ = attempt(() => parallel(slow, () => 1 / 0, () => print("not started"))) ?? null`);
  await clock.advance(MINUTE);
  expect(printed).toEqual(["10"]);
});

test("`parallel` applies session changes in argument order, and takes turns in a transaction", async () => {
  expect(
    await linesOf(`parallel(() => { sleep(10); set_session({ by: 1 }) }, () => set_session({ by: 2 }))
      print(session())
      db.transaction(() => parallel(() => { sleep(10); print("first") }, () => print("second")))`),
  ).toEqual(["{ by: 2 }", "first", "second"]);
  expect(await failureOf("parallel(() => 1, 2)")).toContain("not an int");
});
