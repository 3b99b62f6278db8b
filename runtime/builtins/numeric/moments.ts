// The members of `stats` that rest on sums. Each works with exact sums and rounds once, at the end.

import exp from "@stdlib/math-base-special-exp";
import ln from "@stdlib/math-base-special-ln";
import { fail } from "../../values/failure.ts";
import { float, floatText } from "../../values/numbers.ts";
import type { Float, List, Value } from "../../values/value.ts";
import { checkSameLength, floatList, floatsOf, unlessOverflowed } from "./arguments.ts";
import { nearestRatio, nearestRoot, ONE, Sample } from "./exact.ts";
import { checkCount, ranksOf } from "./ranks.ts";

function sampleOf(list: List, least: 1 | 2): Sample {
  checkCount(list, least);
  return new Sample(list);
}

export const meanOf = (sample: Sample): number =>
  sample.isFinite ? nearestRatio(sample.sum(), BigInt(sample.length) * sample.one) : sample.nonFiniteSum();

export const mean = (_: unknown, list: List): Float => float(meanOf(sampleOf(list, 1)));

function weightedMean(sample: Sample, weights: Sample): number {
  checkSameLength(sample, weights);
  if (!weights.isFinite) fail("the weights must be finite");
  const total = weights.sum();
  if (total === 0n) fail("the weights add up to 0");
  if (!sample.isFinite) return sample.floats.reduce((sum, x, index) => sum + x * weights.floats[index], 0);
  const sign = total < 0n ? -1n : 1n;
  return nearestRatio(sign * sample.sumOfProducts(weights), sign * total * sample.one);
}

export const fmean = (_: unknown, list: List, weights?: List | null): Float =>
  weights ? float(weightedMean(sampleOf(list, 1), new Sample(weights))) : mean(_, list);

function notNegative(list: List, what: string): Float64Array {
  checkCount(list, 1);
  const floats = floatsOf(list);
  const index = floats.findIndex((x) => x < 0);
  return index < 0 ? floats : fail(`${what} ${index} is ${floatText(floats[index])}, and none may be negative`);
}

export function geometricMean(_: unknown, list: List): Float {
  const floats = notNegative(list, "item");
  if (floats.every((x) => x === floats[0])) return float(floats[0]);
  return float(
    Math.min(
      exp(meanOf(new Sample(floats.map((x) => ln(x))))),
      floats.reduce((a, b) => Math.max(a, b)),
    ),
  );
}

export function harmonicMean(_: unknown, list: List, weights?: List | null): Float {
  const all = notNegative(list, "item");
  const given = weights ? notNegative(weights, "weight") : null;
  if (given) checkSameLength(all, given);
  // An item with no weight plays no part, even if it is 0.
  const floats = given ? all.filter((_x, index) => given[index] !== 0) : all;
  const least = floats.reduce((a, b) => Math.min(a, b), Infinity);
  if (floats.length > 0 && (least === 0 || !Number.isFinite(least))) return float(least);
  // Measured against the least item, no inverse can overflow.
  const inverses = new Sample(floats.map((x) => least / x));
  return float(least / (given ? weightedMean(inverses, new Sample(given.filter((x) => x !== 0))) : meanOf(inverses)));
}

/** The count times the sum of the products of the deviations from the means. `xs.one * ys.one` stands for 1. */
const spreadOf = (xs: Sample, ys: Sample): bigint =>
  BigInt(xs.length) * xs.sumOfProducts(ys) - (xs === ys ? xs.sum() ** 2n : xs.sum() * ys.sum());

/** What a spread is divided by. `correction` (Bessel's) is 1 for a sample, whose own mean uses up a degree of freedom. */
const divisorFor = ({ length, one }: Sample, other: Sample, correction: 0 | 1) =>
  BigInt(length) * BigInt(length - correction) * one * other.one;

export const deviationOf = (sample: Sample, correction: 0 | 1): number =>
  sample.isFinite ? nearestRoot(spreadOf(sample, sample), divisorFor(sample, sample, correction)) : Number.NaN;

function covarianceOf(xs: Sample, ys: Sample, correction: 0 | 1): Float {
  checkSameLength(xs, ys);
  return xs.isFinite && ys.isFinite
    ? unlessOverflowed(nearestRatio(spreadOf(xs, ys), divisorFor(xs, ys, correction)))
    : Number.NaN;
}

const varianceOf = (sample: Sample, correction: 0 | 1) => covarianceOf(sample, sample, correction);

export const pvariance = (_: unknown, list: List): Float => varianceOf(sampleOf(list, 1), 0);
export const variance = (_: unknown, list: List): Float => varianceOf(sampleOf(list, 2), 1);
export const pstdev = (_: unknown, list: List): Float => unlessOverflowed(deviationOf(sampleOf(list, 1), 0));
export const stdev = (_: unknown, list: List): Float => unlessOverflowed(deviationOf(sampleOf(list, 2), 1));
export const covariance = (_: unknown, xs: List, ys: List): Float => covarianceOf(sampleOf(xs, 2), new Sample(ys), 1);

export function correlation(_: unknown, first: List, second: List, method = "linear"): Float {
  checkSameLength(first, second);
  checkCount(first, 2);
  const [xs, ys] = [first, second].map((list) => new Sample(method === "ranked" ? ranksOf(list) : list));
  if (!xs.isFinite || !ys.isFinite) return Number.NaN;
  const [shared, own] = [spreadOf(xs, ys), spreadOf(xs, xs) * spreadOf(ys, ys)];
  if (own === 0n) fail("all the items of one list are equal, so it has no correlation");
  return float((shared < 0n ? -1 : 1) * nearestRoot(shared * shared, own));
}

export function linearRegression(_: unknown, first: List, second: List, proportional = false): Value {
  checkSameLength(first, second);
  const [xs, ys] = [sampleOf(first, 2), new Sample(second)];
  if (!xs.isFinite || !ys.isFinite) return { slope: Number.NaN, intercept: Number.NaN };
  const [rise, run] = proportional
    ? [xs.sumOfProducts(ys), xs.sumOfProducts(xs)]
    : [spreadOf(xs, ys), spreadOf(xs, xs)];
  if (run === 0n) fail("all the xs are equal, so no one line fits best");
  const intercept = proportional ? 0 : nearestRatio(ys.sum() * run - xs.sum() * rise, BigInt(xs.length) * run * ys.one);
  return { slope: unlessOverflowed(nearestRatio(rise * xs.one, run * ys.one)), intercept: unlessOverflowed(intercept) };
}

export function zscore(_: unknown, list: List): Value {
  const sample = new Sample(list);
  const { floats, length } = sample;
  if (length === 0 || !sample.isFinite) return floatList(floats.fill(Number.NaN));
  // Scores are the same at any scale, so they are worked out from the parts as those stand.
  const [count, sum] = [BigInt(length), sample.sum()];
  const centre = nearestRatio(sum, count * ONE);
  const deviation = nearestRoot(spreadOf(sample, sample), (count * ONE) ** 2n);
  if (deviation === 0) return floatList(floats.fill(0));
  // The mean was rounded. If it is large, that error shows in each deviation, so `rest` corrects for it.
  const rest = nearestRatio(sum - count * new Sample(Float64Array.of(centre)).sum(), count * ONE);
  const [nearest, ...lost] = sample.parts;
  const score = (x: number, index: number) =>
    Number.isFinite(x - centre)
      ? (lost.reduce((gap, part) => gap + part[index], x - centre) - rest) / deviation
      : x / deviation - centre / deviation;
  return floatList(nearest.map(score));
}
