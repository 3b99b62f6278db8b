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

/** Time of its latest call, count, time, count... oldest first. The `_quillo_limits` table stores it as JSON. */
export type Buckets = number[];

/** A window overlaps one more bucket than it is cut into. */
const BUCKETS_IN_A_WINDOW = 59;

const ALLOWED: Verdict = { allowed: true, retryAfterMs: 0 };

/** Counts an attempt in the buckets. A bucket lasts as long as its latest call, so the limit is never passed. */
export function countIn(buckets: Buckets, now: number, { limit, windowMs, cost, countRefused }: Attempt): Verdict {
  let expired = 0;
  while (expired < buckets.length && buckets[expired] + windowMs <= now) expired += 2;
  if (expired > 0) buckets.splice(0, expired);
  let total = 0;
  for (let index = 1; index < buckets.length; index += 2) total += buckets[index];
  const needed = Math.max(cost, 1);
  const allowed = total + needed <= limit;
  if (cost > 0 && (allowed || countRefused)) {
    add(buckets, now, cost, windowMs / BUCKETS_IN_A_WINDOW);
    total += cost;
  }
  if (allowed) return ALLOWED;
  for (let index = 0; index < buckets.length; index += 2) {
    total -= buckets[index + 1];
    if (total + needed <= limit) return { allowed, retryAfterMs: buckets[index] + windowMs - now };
  }
  return { allowed, retryAfterMs: windowMs };
}

function add(buckets: Buckets, now: number, cost: number, width: number): void {
  const last = buckets.length - 2;
  // Another server's clock may be ahead of this one's.
  if (last < 0 || Math.floor(now / width) > Math.floor(buckets[last] / width)) buckets.push(now, cost);
  else {
    buckets[last] = Math.max(now, buckets[last]);
    buckets[last + 1] += cost;
  }
}

/** When the last of the calls leaves the window. */
export const expiryOf = (buckets: Buckets, windowMs: number): number => (buckets.at(-2) ?? 0) + windowMs;
