import type { Node, SourceFile } from "../../syntax/node.ts";

// Keeps a test file's imports in step with its tests. An unused one fails a linter, and in Go the build.

export type Splice = [start: number, end: number, text: string];

export const isImport = ({ type, text }: Node): boolean =>
  /import|^use_|^using_|^package_|_use_declaration$/.test(type) || /^[^\n]*\brequire(_relative|_once)?[ (]/.test(text);

export const namesIn = (nodes: Node[]): Set<string> =>
  new Set(
    nodes
      .flatMap((node) => node.find(({ type }) => /identifier$|^(name|constant)$/.test(type)))
      .map(({ text }) => text),
  );

/** The splices must not overlap. Those at one place keep their order. */
export function spliced(text: string, splices: Splice[]): string {
  return splices
    .toSorted(([a], [b]) => a - b)
    .reduceRight((result, [start, end, added]) => result.slice(0, start) + added + result.slice(end), text);
}

/** Where the code before a node ends. The comments and attributes in between belong to the node. */
export function endBefore(node: Node): number {
  const earlier = node.parent?.children.filter(({ end }) => end <= node.start) ?? [];
  return earlier.findLast(({ type }) => type !== "attribute_item")?.end ?? earlier[0]?.start ?? node.start;
}

interface Binding {
  site: Node;
  name: string;
}

const bindingsOf = (statement: Node): Binding[] =>
  statement
    .find(() => true)
    .flatMap((node) => node.file.language.importsOf?.(node) ?? [])
    .map(([site, name]) => ({ site, name }));

const lineStart = ({ file, start }: Node): number => file.text.lastIndexOf("\n", start) + 1;
const nextLine = ({ file, end }: Node): number => file.text.indexOf("\n", end) + 1 || file.text.length;
const lineOf = (node: Node): string => node.file.text.slice(lineStart(node), nextLine(node));
const withoutLines = (node: Node): Splice => [
  node.file.text.slice(0, node.start).replace(/\r?\n[ \t]*$/, "").length,
  node.end,
  "",
];

/** One of a list that has a line for each and no commas. */
const isListed = ({ site }: Binding): boolean => lineOf(site).trim() === site.text && !site.parent?.text.includes(",");

/** Takes out the imports that only the `gone` code uses. */
export function unusedWithout(file: SourceFile, gone: Node[]): Splice[] {
  // Only those above the first cut, whose places are the same after it.
  const imports = file.root.parts.filter((node) => isImport(node) && gone.every((one) => node.end <= endBefore(one)));
  const isClosed = (node: Node): boolean => gone.includes(node) || imports.includes(node);
  const left = file.root.find(({ parts }) => parts.length === 0, isClosed).map(({ text }) => text);
  const lost = namesIn(gone);
  return imports.flatMap((statement) => {
    const all = bindingsOf(statement);
    const unused = all.filter(({ name }) => lost.has(name) && !left.includes(name));
    if (unused.length > 0 && unused.length === all.length) return [withoutLines(statement)];
    return unused.filter(isListed).map(({ site }) => withoutLines(site));
  });
}

/** Gives a file with the imports `there` those of `coming` that bind a `used` name. Undefined if they would clash. */
export function importing(coming: Node[], there: Node[], used: Set<string>): Splice[] | undefined {
  const present = there.flatMap(bindingsOf);
  const bound = new Set([...namesIn(there), ...present.map(({ name }) => name)]);
  const [list, last] = [present.filter(isListed).map(({ site }) => site), there.at(-1)];
  const splices: Splice[] = [];
  for (const statement of coming) {
    const bindings = bindingsOf(statement);
    const names = [...namesIn([statement]), ...bindings.map(({ name }) => name)].filter((name) => used.has(name));
    if (names.every((name) => bound.has(name))) continue;
    const wanted = bindings.filter(({ name }) => used.has(name) && !bound.has(name));
    if (list.length > 0 && wanted.length > 0 && wanted.every(isListed))
      splices.push(...wanted.map(({ site }) => intoList(site, list)));
    else if (last && !names.some((name) => bound.has(name))) splices.push([last.end, last.end, `\n${statement.text}`]);
    else return undefined;
  }
  return splices;
}

/** In order, and a standard package among the standard ones, whose paths hold no dot. */
function intoList(site: Node, list: Node[]): Splice {
  const group = list.filter(({ text }) => text.includes(".") === site.text.includes("."));
  const next = group.find(({ text }) => text > site.text);
  const at = next ? lineStart(next) : nextLine(group.at(-1) ?? list.at(-1) ?? site);
  return [at, at, lineOf(site)];
}
