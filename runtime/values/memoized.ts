/** Remembers the results of a pure function, and starts afresh at `capacity`, since keys may come from visitors. */
export function memoized<Key, Result>(compute: (key: Key) => Result, capacity = 500): (key: Key) => Result {
  const results = new Map<Key, Result>();
  return (key) => {
    let result = results.get(key);
    if (result === undefined) {
      result = compute(key);
      if (results.size >= capacity) results.clear();
      results.set(key, result);
    }
    return result;
  };
}
