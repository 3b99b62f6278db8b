import { distance } from "fastest-levenshtein";

/** Each search goes through every candidate, so a file full of unknown names would take quadratic time. */
export const MAX_SUGGESTIONS = 100;

const simplified = (name: string) => name.toLowerCase().replaceAll("_", "");

/** The candidate that was most likely meant, if any is close. */
export function nearName(name: string, candidates: Iterable<string>): string | null {
  const wanted = simplified(name);
  const letters = [...wanted].sort().join();
  let best: string | null = null;
  let bestDistance = wanted.length <= 2 ? 1 : wanted.length <= 5 ? 2 : 3;
  for (const candidate of candidates) {
    const other = simplified(candidate);
    if (candidate === name || Math.abs(other.length - wanted.length) >= bestDistance) continue;
    const edits = distance(wanted, other);
    // Two swapped letters count as one typo.
    const slips = edits === 2 && [...other].sort().join() === letters ? 1 : edits;
    if (slips < bestDistance) [best, bestDistance] = [candidate, slips];
  }
  return best;
}
