/** The map's value for a key, which is made and added if there is none. */
export function getOrAdd<Key, Item>(
  map: { get(key: Key): Item | undefined; set(key: Key, item: Item): unknown },
  key: Key,
  make: (key: Key) => Item,
): Item {
  let item = map.get(key);
  if (item === undefined) {
    item = make(key);
    map.set(key, item);
  }
  return item;
}

/** Changes a key's count. A key whose count falls to 0 is removed, so the map's size is how many keys are in use. */
export function addToCount<Key>(counts: Map<Key, number>, key: Key, change: number): void {
  const count = (counts.get(key) ?? 0) + change;
  if (count > 0) counts.set(key, count);
  else counts.delete(key);
}
