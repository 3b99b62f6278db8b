// The members of `stats` that describe, count or rescale data.

import { fail } from "../../values/failure.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { fitsInt, float, int, isInt } from "../../values/numbers.ts";
import type { Int, List, Value } from "../../values/value.ts";
import { commonest } from "../std/matching.ts";
import { allFinite, checkedLength, floatList, floatsOf } from "./arguments.ts";
import { nearestRatio, ONE, Sample } from "./exact.ts";
import { deviationOf, meanOf } from "./moments.ts";
import { checkCount, countBelow, itemInOrder, orderedFloats, percentileOf } from "./ranks.ts";
import { evenlySpaced } from "./spacing.ts";

export const multimode = (_: unknown, list: List): Value => commonest(itemsOf(list));

export function mode(_: unknown, list: List): Value {
  checkCount(list, 1);
  return commonest(itemsOf(list))[0];
}

function totalOf(list: List, sample: Sample): Value {
  if (!sample.isFinite) return sample.nonFiniteSum();
  const sum = sample.sum();
  return itemsOf(list).every(isInt) && fitsInt(sum / ONE) ? int(sum / ONE) : float(nearestRatio(sum, sample.one));
}

export function describe(_: unknown, list: List): Value {
  const count = list.length;
  if (count === 0)
    return { count, sum: 0, mean: null, std: null, min: null, q1: null, median: null, q3: null, max: null };
  const sample = new Sample(list);
  const floats = orderedFloats(list).sort();
  return {
    count,
    sum: totalOf(list, sample),
    mean: float(meanOf(sample)),
    std: count > 1 ? float(deviationOf(sample, 1)) : null,
    min: itemInOrder(list, floats, 0),
    q1: percentileOf(floats, 25),
    median: percentileOf(floats, 50),
    q3: percentileOf(floats, 75),
    max: itemInOrder(list, floats, count - 1),
  };
}

function boundsOf(floats: Float64Array): [least: number, most: number] {
  if (!allFinite(floats)) fail("every item must be finite");
  if (floats.length === 0) return [0, 1];
  return [floats.reduce((a, b) => Math.min(a, b)), floats.reduce((a, b) => Math.max(a, b))];
}

function equalBins(floats: Float64Array, bins: Int): Float64Array {
  const count = checkedLength(bins, "the number of bins", 1);
  const [least, most] = boundsOf(floats);
  const margin = least === most ? 0.5 : 0;
  return evenlySpaced(least - margin, most + margin, count + 1, true);
}

function givenEdges(list: List): Float64Array {
  const edges = orderedFloats(list);
  if (edges.length < 2) fail("a bin needs two edges");
  if (edges.some((edge, index) => edge < edges[index - 1])) fail("the edges must be in ascending order");
  return edges;
}

export function histogram(_: unknown, list: List, bins: Int | List = 10): Value {
  const floats = orderedFloats(list);
  const edges = isList(bins) ? givenEdges(bins) : equalBins(floats, bins);
  const last = edges.length - 1;
  const counts = new Array<number>(last).fill(0);
  for (const x of floats) {
    if (x >= edges[0] && x <= edges[last]) counts[Math.min(countBelow(edges, x, true), last) - 1]++;
  }
  return { counts, edges: isList(bins) ? bins : floatList(edges) };
}

export function normalize(_: unknown, list: List): Value {
  const floats = floatsOf(list);
  const [least, most] = boundsOf(floats);
  if (least === most) return floatList(floats.fill(0));
  const scale = Number.isFinite(most - least) ? 1 : 0.5;
  return floatList(floats.map((x) => (x * scale - least * scale) / (most * scale - least * scale)));
}
