/** One match of a regular expression. */
export interface Found {
  /** In UTF-16 units. */
  readonly index: number;
  /** The whole match, then each group; null or undefined for a group that took no part. */
  readonly texts: readonly (string | null | undefined)[];
}

/** What keeps a regular expression from hanging a server. A page has neither part, and the sandbox has its own time limit. */
export interface SearchHost {
  /** The first `limit` matches of a pattern in RE2's syntax, found without backtracking; null once `maxMs` have passed. */
  searchLinearly?(pattern: string, flags: string, text: string, limit: number, maxMs: number): Found[] | null;
  /** Stops work that has no effects once `maxMs` have passed, and then gives null. */
  withinTime?<T>(maxMs: number, work: () => T): T | null;
}
