/** `Map.groupBy`, which Node 20 lacks. */
export function groupedBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}

/** The first item with each key. */
export function distinct<Item>(items: Item[], keyOf: (item: Item) => unknown = JSON.stringify): Item[] {
  const seen = new Set<unknown>();
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)));
}

/** Each item with only these fields, in this order. */
export function withFields<Item>(items: Item[], ...fields: (keyof Item)[]): object[] {
  return items.map((item) => Object.fromEntries(fields.map((field) => [field, item[field]])));
}
