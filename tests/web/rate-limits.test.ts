import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { countIn, emptyTally } from "../../runtime/web/protection/sliding-window.ts";
import { failureOf } from "../db/engines.ts";
import { loaded, newClock } from "../db/loaded.ts";

test("no window ever admits more than the limit, and waiting as told is enough", () => {
  const calls = fc.array(fc.tuple(fc.nat(400), fc.integer({ min: 1, max: 3 })), { maxLength: 400, size: "max" });
  fc.assert(
    fc.property(calls, fc.integer({ min: 3, max: 90 }), fc.boolean(), (steps, limit, countRefused) => {
      const windowMs = 6000;
      const tally = emptyTally();
      const admitted: [number, number][] = [];
      let now = 1_800_000_000_000;
      for (const [gap, cost] of steps) {
        now += gap;
        const attempt = { limit, windowMs, cost, countRefused };
        const { allowed, retryAfterMs } = countIn(tally, now, attempt);
        if (allowed) admitted.push([now, cost]);
        const total = admitted.reduce((sum, [time, each]) => sum + (time > now - windowMs ? each : 0), 0);
        const passesAfter = (ms: number) => countIn(structuredClone(tally), now + ms, attempt).allowed;
        if (total > limit || tally.buckets.length > 2 * 60) return false;
        if (!allowed && (!passesAfter(retryAfterMs) || passesAfter(retryAfterMs - 1))) return false;
      }
      return true;
    }),
    { seed: 4 },
  );
});

test("a key that is counted by the minute and by the day keeps both close to the truth in 60 buckets", () => {
  const [minute, day, tally] = [60_000, 86_400_000, emptyTally()];
  const passes = (now: number, windowMs: number, limit: number, cost = 0) =>
    countIn(tally, now, { limit, windowMs, cost, countRefused: true }).allowed;
  let now = 1_800_000_000_000;
  for (let call = 0; call < 20_000; call++) {
    now += 10_000;
    passes(now, call % 2 ? minute : day, 1, 1);
  }
  expect(tally.buckets.length).toBe(2 * 60);
  expect([6, 8].map((limit) => passes(now, minute, limit))).toEqual([false, true]);
  expect([8640, 8640 * 1.25].map((limit) => passes(now, day, limit))).toEqual([false, true]);
});

describe.each(["memory", "db"])("the %s store", (store) => {
  const lines = async (source: string) => {
    const start = `fn hit(key, window = "1m", cost = 1) = rate_limit(key, 2, window, { cost, store: "${store}" })\n`;
    return (await loaded(start + source, { clock: newClock() })).printed;
  };

  test("the window slides, and refused calls count", async () => {
    expect(await lines('print(for seconds in [0, 40, 10, 15, 46] { sleep(1000 * seconds); hit("k") })')).toEqual([
      "[true, true, false, false, true]",
    ]);
  });

  test("a cost of 0 only asks", async () => {
    expect(await lines('print(for cost in [0, 0, 0, 2, 0] => hit("k", "1m", cost))')).toEqual([
      "[true, true, true, true, false]",
    ]);
  });

  test("tenants and keys are apart, windows share a key's calls, and a reset clears one key", async () => {
    expect(
      await lines(`let long = repeat("k\\0", 5000)
        for key in ["a", "b", long] { hit(key, "1m", 2) }
        print(hit("a"), hit(long), hit("a", "1h"), with_tenant("t", () => hit("a")))
        with_tenant("t", () => rate_limit_reset("b"))
        for key in ["a", long] { rate_limit_reset(key) }
        print(hit("a"), hit(long), hit("b"))`),
    ).toEqual(["false false false true", "true true false"]);
  });

  test("a rollback does not take a count back", async () => {
    expect(
      await lines(
        'db.open("app.db"); let _ = db.transaction(() => { hit("k", "1m", 2); err("undo") }); print(hit("k"))',
      ),
    ).toEqual(["false"]);
  });
});

test.each([
  ['rate_limit("k", -1, "1m")', "0 or more"],
  ['rate_limit("k", 1, "soon")', "duration"],
  ['rate_limit("k", 1, "1m", { cost: -1 })', "`cost`"],
  ['rate_limit("k", 0, "1m", { reply: true })', "none is being answered"],
])("%s is refused", async (call, message) => expect(await failureOf(call)).toContain(message));
