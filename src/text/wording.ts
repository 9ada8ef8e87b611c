export function count(total: number, one: string, many = `${one}s`): string {
  return `${total} ${total === 1 ? one : many}`;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(2)}`;
}

/** The first items of a list that may be long, and then one that counts the rest. */
export function firstOf<Item>(
  items: Item[],
  most: number,
  rest = (more: number) => `And ${more} more.`,
): (Item | string)[] {
  return items.length > most ? [...items.slice(0, most), rest(items.length - most)] : items;
}

/** The same, as part of a sentence. */
export function some(items: (string | number)[], most = 5): string {
  return `${items.slice(0, most).join(", ")}${items.length > most ? ` and ${items.length - most} more` : ""}`;
}

export function firstLine(text: string): string {
  return text.split("\n", 1).join();
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

/** A part that is empty or absent is left out. */
export type Part = string | false | 0 | null | undefined;

export function paragraphs(...parts: Part[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function sentences(...parts: Part[]): string {
  return parts.filter(Boolean).join(" ");
}
