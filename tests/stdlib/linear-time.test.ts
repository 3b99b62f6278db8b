import { expect, test } from "vitest";
import { site } from "../web/support.ts";

// Each takes a fraction of a second in linear time, and far longer than the compute limit in quadratic time.
const WORK = {
  contains: ['contains(repeat("a", 4 * n), repeat("a", n) + "b" + repeat("a", n)) == false', true],
  emoji_lengths: [
    '{ let a = ""; let b = ""; for _ in 0..n { a += "😀"; b += "😁"; if len(a) != len(b) { break } }; len(a) }',
    200_000,
  ],
  set_on_one_list: [
    "{ let xs = range(n); let total = 0; for i in 0..n { total += set(xs, i, 1)[i] }; total }",
    200_000,
  ],
  prepending: ["len(reduce(range(n), [], (list, x) => [x, ...list]))", 200_000],
  ends_with: [
    '{ let s = ""; for _ in 0..n { s += "0123456789"; if !ends_with(s, "9") { break } }; len(s) }',
    2_000_000,
  ],
};

test.each(Object.entries(WORK))("%s takes linear time", async (_, [code, result]) => {
  const { ask } = await site(`let n = 200000\nroute GET / = ${code}`, { settings: { maxComputeMs: 5000 } });
  const start = performance.now();
  expect((await ask("GET /")).json).toBe(result);
  expect(performance.now() - start).toBeLessThan(5000);
});
