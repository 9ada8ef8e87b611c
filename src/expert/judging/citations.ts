import { at, type Location } from "../../domain/outputs/plan.ts";
import type { Repository } from "../../workspace/git/repository.ts";

/** How many lines each cited file has. A file that does not exist is absent. */
export type LineCounts = Map<string, number>;

export async function countLines(repository: Repository, treeish: string, cited: Location[]): Promise<LineCounts> {
  const counts: LineCounts = new Map();
  for (const file of new Set(cited.map((location) => location.file))) {
    const text = await repository.read(treeish, file);
    if (text !== null) counts.set(file, lineCountOf(text));
  }
  return counts;
}

export function lineCountOf(text: string): number {
  return text.replace(/\n$/, "").split("\n").length;
}

export function locationsIn(items: { location?: Location }[]): Location[] {
  return items.flatMap(({ location }) => location ?? []);
}

export function citationFaults(cited: Location[], counts: LineCounts): string[] {
  return cited.flatMap((location) => {
    const lines = counts.get(location.file);
    if (lines === undefined) return [`${at(location)} is cited, but there is no such file.`];
    return location.line > lines ? [`${at(location)} is cited, but the file has ${lines} lines.`] : [];
  });
}

/** Makes a test for quotations from `source`. Case, spacing, emphasis and the style of quotation marks do not matter. */
export function quotesFrom(source: string): (quote: string) => boolean {
  const text = simplify(source);
  return (quote) => simplify(quote) !== "" && text.includes(simplify(quote));
}

/** The line on which a quotation ends. Undefined unless it begins on `line`. It is compared as by `quotesFrom`. */
export function lastLineQuoted(source: string, line: number, quote: string): number | undefined {
  const wanted = simplify(quote);
  const [first = "", ...rest] = source
    .split("\n")
    .slice(line - 1)
    .map(simplify);
  let text = first;
  for (const [index, next] of [...rest, ""].entries()) {
    const start = text.indexOf(wanted);
    if (start >= 0) return wanted !== "" && start < first.length ? line + index : undefined;
    if (text.length >= first.length + wanted.length) break;
    text += next;
  }
  return undefined;
}

function simplify(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s*_`"'‘’“”\\>]/g, "");
}

export function repeated(ids: string[]): string[] {
  const seen = new Set<string>();
  return [...new Set(ids.filter((id) => seen.size === seen.add(id).size))];
}
