// `math`, `stats` and `vec` against the results of Python and NumPy, which fixtures/numeric.py wrote down.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runExamples } from "../../tools/refcheck/pool.mjs";
import { runSource } from "../support/in-process.ts";
import { example } from "../support/refcheck.ts";

const CASES = readFileSync(new URL("fixtures/numeric.tsv", import.meta.url), "utf8")
  .trimEnd()
  .split("\n")
  .map((line) => line.split("\t"));

const programFor = (cases: string[][]) =>
  `fn show(work) {
    let result = attempt(work)
    print(if is_err(result) { "fails" } else { json.stringify(result) })
}
${cases.map(([call]) => `show(() => ${call})`).join("\n")}`;

const TOLERANCE = 1e-12;
/** Below about 1e-308 a float has too few digits for the tolerance, and may be off by its last one. */
const LEAST_GAP = 1e-323;

/** Ints must be equal, and floats close. Python writes a float with a point or an exponent, as Quillo does. */
function agrees(got: string, wanted: string): boolean {
  const [ours, theirs] = [got, wanted].map((text) => text.split(/([[\]{},:])/));
  const isFloat = (token: string) => /^-?\d.*[.e]/.test(token);
  const isClose = (a: number, b: number) => Math.abs(a - b) <= Math.max(TOLERANCE * Math.abs(b), LEAST_GAP);
  const same = (token: string, other: string) =>
    token === other || (isFloat(other) && (isFloat(token) || Math.abs(+token) >= 1e16) && isClose(+token, +other));
  return ours.length === theirs.length && ours.every((token, index) => same(token, theirs[index]));
}

test("results agree with Python's", async () => {
  const { printed, logged } = await runSource(programFor(CASES));
  expect(logged).toBe("");
  const lines = printed.trimEnd().split("\n");
  const wrong = CASES.flatMap(([call, wanted], index) =>
    agrees(lines[index], wanted) ? [] : `${call} gave ${lines[index]}, not ${wanted}`,
  );
  expect(wrong).toEqual([]);
});

test("the mean and the variances are the very floats that exact arithmetic gives", async () => {
  const exact = CASES.filter(
    ([call, wanted]) => /^stats\.(mean|p?variance|p?stdev)\(/.test(call) && wanted !== "fails",
  );
  const { printed } = await runSource(programFor(exact));
  expect(printed.trimEnd().split("\n").map(Number)).toEqual(exact.map(([, wanted]) => Number(wanted)));
});

test("every digit is the same in QuickJS as on Node", async () => {
  const batches = Array.from({ length: Math.ceil(CASES.length / 200) }, (_, index) =>
    example(programFor(CASES.slice(200 * index, 200 * index + 200))),
  );
  const [inSandbox, onNode] = await Promise.all([runExamples(batches, "sandbox"), runExamples(batches, "node")]);
  expect(JSON.stringify(onNode)).toContain("fails");
  expect(inSandbox).toEqual(onNode);
}, 120_000);

test("an exact sum holds over more items than one carry covers", async () => {
  const { printed } = await runSource(`let xs = vec.full(1200000, 0.9999999999999999)
print(stats.mean(xs) == xs[0], stats.pvariance(xs))`);
  expect(printed).toBe("true 0.0\n");
});
