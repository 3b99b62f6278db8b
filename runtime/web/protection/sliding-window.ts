export interface Attempt {
  readonly limit: number;
  readonly windowMs: number;
  /** 0 counts nothing, and asks whether one more would pass. */
  readonly cost: number;
  readonly countRefused: boolean;
}

export interface Verdict {
  readonly allowed: boolean;
  readonly retryAfterMs: number;
}

/** A key's calls. Limits with different windows may share a key, and each then sees all its calls. */
export interface Tally {
  /** The windows that its calls were counted under. */
  shortestMs: number;
  longestMs: number;
  /** Pairs of numbers, oldest first: the time of a bucket's latest call, and its count. */
  readonly buckets: number[];
}

export const emptyTally = (): Tally => ({ shortestMs: 0, longestMs: 0, buckets: [] });

const MAX_BUCKETS = 60;

const ALLOWED: Verdict = { allowed: true, retryAfterMs: 0 };

function firstLaterThan(buckets: readonly number[], time: number): number {
  let index = 0;
  while (index < buckets.length && buckets[index] <= time) index += 2;
  return index;
}

/** Counts an attempt. A bucket lasts as long as its latest call, so the limit is never passed. */
export function countIn(tally: Tally, now: number, { limit, windowMs, cost, countRefused }: Attempt): Verdict {
  const { buckets } = tally;
  const expired = firstLaterThan(buckets, now - tally.longestMs);
  if (expired > 0) buckets.splice(0, expired);
  let total = 0;
  for (let index = firstLaterThan(buckets, now - windowMs); index < buckets.length; index += 2) {
    total += buckets[index + 1];
  }
  const needed = Math.max(cost, 1);
  const allowed = total + needed <= limit;
  if (cost > 0 && (allowed || countRefused)) add(tally, now, cost, windowMs);
  if (allowed) return ALLOWED;
  // Find the newest bucket whose calls, with all later ones, leave no room. The caller may retry when it leaves the
  // window.
  for (let index = buckets.length - 2, kept = needed; index >= 0 && needed <= limit; index -= 2) {
    kept += buckets[index + 1];
    if (kept > limit) return { allowed, retryAfterMs: buckets[index] + windowMs - now };
  }
  return { allowed, retryAfterMs: windowMs };
}

function add(tally: Tally, now: number, cost: number, windowMs: number): void {
  const { buckets } = tally;
  const last = buckets.length - 2;
  tally.shortestMs = last < 0 ? windowMs : Math.min(windowMs, tally.shortestMs);
  tally.longestMs = last < 0 ? windowMs : Math.max(windowMs, tally.longestMs);
  // A window can overlap one more bucket than it is divided into, hence the - 1.
  const width = tally.shortestMs / (MAX_BUCKETS - 1);
  // Another server's clock may be ahead of this one's.
  if (last < 0 || Math.floor(now / width) > Math.floor(buckets[last] / width)) buckets.push(now, cost);
  else {
    buckets[last] = Math.max(now, buckets[last]);
    buckets[last + 1] += cost;
  }
  if (buckets.length > 2 * MAX_BUCKETS) mergeTwo(tally, now);
}

/** Merges the two neighbouring buckets that span the least time for their age, so that short windows stay exact. */
function mergeTwo({ buckets, shortestMs }: Tally, now: number): void {
  let chosen = 0;
  let least = Number.POSITIVE_INFINITY;
  // Skip the oldest bucket. If it kept being merged, it would never leave the window.
  for (let index = 2; index + 2 < buckets.length; index += 2) {
    const span = buckets[index + 2] - buckets[index - 2];
    const blur = span / Math.max(now - buckets[index + 2], shortestMs);
    if (blur < least) [chosen, least] = [index, blur];
  }
  buckets[chosen + 3] += buckets[chosen + 1];
  buckets.splice(chosen, 2);
}

/** When the last of the calls leaves the longest window. */
export const expiryOf = ({ buckets, longestMs }: Tally): number => (buckets.at(-2) ?? 0) + longestMs;
