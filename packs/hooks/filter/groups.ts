/** The items that share each key, in order of first appearance. The library runs on Node 20, which has no `Map.groupBy`. */
export function groupsOf<Item, Key>(items: readonly Item[], keyOf: (item: Item, at: number) => Key): [Key, Item[]][] {
  const groups = new Map<Key, Item[]>();
  for (const [at, item] of items.entries()) {
    const key = keyOf(item, at);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups];
}
