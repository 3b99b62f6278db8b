import type { RE2JS } from "re2js";
import type { Found, SearchHost } from "../../context/host-search.ts";
import { memoized } from "../../values/memoized.ts";

/** The engine is large and seldom needed, so each host says how it is loaded. */
export function linearSearch(engine: () => typeof RE2JS): NonNullable<SearchHost["searchLinearly"]> {
  const compiled = memoized((pattern: string) => engine().compile(pattern), 50);
  return (pattern, flags, text, limit, maxMs) => {
    const matcher = compiled(`(?${flags}:${pattern})`).matcher(text);
    const deadline = performance.now() + maxMs;
    const found: Found[] = [];
    while (found.length < limit && matcher.find()) {
      // Each search is linear, but there may be one for every character.
      if (performance.now() > deadline) return null;
      const texts = Array.from({ length: matcher.groupCount() + 1 }, (_, group) => matcher.group(group));
      found.push({ index: matcher.start(), texts });
    }
    return found;
  };
}
