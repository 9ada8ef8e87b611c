const MAX_LISTED = 10;

/** A list short enough for a sentence. */
export function someOf(items: string[]): string {
  const more = items.length > MAX_LISTED ? ` and ${items.length - MAX_LISTED} more` : "";
  return items.slice(0, MAX_LISTED).join(", ") + more;
}
