// The members of `math` that give exact ints. Each loop stops at the first overflow, so a huge argument fails at once.

import { fail } from "../../values/failure.ts";
import { int } from "../../values/numbers.ts";
import type { Int } from "../../values/value.ts";
import { wholeRoot } from "./exact.ts";

const natural = (n: Int, what: string) => (n < 0 ? fail(`${what} must be 0 or more, not ${n}`) : BigInt(n));

export function perm(_: unknown, total: Int, chosen?: Int | null): Int {
  const [n, k] = [natural(total, "`n`"), natural(chosen ?? total, "`k`")];
  if (k > n) return 0;
  let ways: Int = 1;
  for (let done = 0n; done < k; done++) ways = int(BigInt(ways) * (n - done));
  return ways;
}

export const factorial = (_: unknown, n: Int): Int => perm(_, n);

export function comb(_: unknown, total: Int, chosen: Int): Int {
  const [n, k] = [natural(total, "`n`"), natural(chosen, "`k`")];
  if (k > n) return 0;
  let ways: Int = 1;
  for (let done = 0n; done < k && done < n - k; done++) ways = int((BigInt(ways) * (n - done)) / (done + 1n));
  return ways;
}

export const isqrt = (_: unknown, n: Int): Int => int(wholeRoot(natural(n, "`n`")));
