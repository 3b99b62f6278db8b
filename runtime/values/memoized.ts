import QuickLRU from "quick-lru";

/** Remembers the results of a pure function for the keys last used. There is a bound, since keys may come from visitors. */
export function memoized<Key, Result>(compute: (key: Key) => Result, capacity = 500): (key: Key) => Result {
  const results = new QuickLRU<Key, Result>({ maxSize: capacity });
  return (key) => {
    let result = results.get(key);
    if (result === undefined) {
      result = compute(key);
      results.set(key, result);
    }
    return result;
  };
}
