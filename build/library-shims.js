// What Node 20 lacks. The bundler puts these in place of the globals, which stay as the importer has them.

/** @template Item, Key @param {Iterable<Item>} items @param {(item: Item, at: number) => Key} keyOf */
function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  let at = 0;
  for (const item of items) {
    const key = keyOf(item, at++);
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(item);
  }
  return groups;
}

export { groupBy as 'Map.groupBy' };
