import { bodyFor, readTestFiles } from "../../proof/expectations/bodies.ts";
import { declaredIn } from "../../proof/expectations/declared.ts";
import type { Node, SourceFile } from "../../syntax/node.ts";
import type { TestResult } from "../../testing/testbed.ts";

// These edit text by its syntax tree. Only a run can tell that the result still works.

const isImport = ({ type, text }: Node): boolean =>
  /import|^use_|^using_|^package_|_use_declaration$/.test(type) || /^[^\n]*\brequire(_relative|_once)?[ (]/.test(text);

const namesIn = (nodes: Node[]): Set<string> =>
  new Set(
    nodes
      .flatMap((node) => node.find(({ type }) => /identifier$|^(name|constant)$/.test(type)))
      .map(({ text }) => text),
  );

const squeezed = ({ text }: Node): string => text.replace(/[\s;]+/g, "").replaceAll("'", '"');

/** Where the code before a node ends. The comments and attributes in between belong to the node. */
function endBefore(node: Node): number {
  const earlier = node.parent?.children.filter(({ end }) => end <= node.start) ?? [];
  return earlier.findLast(({ type }) => type !== "attribute_item")?.end ?? earlier[0]?.start ?? node.start;
}

/** The file's text without its other tests, and without the groups that then hold none. */
export function withOnly(file: SourceFile, kept: Node[]): string {
  const holdsKept = (node: Node): boolean => kept.some((one) => node.holds(one));
  const gone = new Set<Node>();
  for (let { node } of declaredIn(file)) {
    if (holdsKept(node) || kept.some((one) => one.holds(node))) continue;
    while (node.parent && !holdsKept(node.parent)) node = node.parent;
    gone.add(node);
  }
  return [...gone]
    .sort((a, b) => b.start - a.start)
    .reduce((text, node) => text.slice(0, endBefore(node)) + text.slice(node.end), file.text);
}

/** The same, for tests as a runner names them. Undefined if one cannot be found in the text. */
export function withOnlyTests(file: SourceFile | null, tests: TestResult[]): string | undefined {
  if (!file) return undefined;
  const declared = readTestFiles([file], new Set([file.path]));
  const nodes = tests.filter((test) => test.file === file.path).map((test) => bodyFor(declared, test)?.declared.node);
  return nodes.every((node) => node !== undefined) ? withOnly(file, nodes) : undefined;
}

function topLevel(file: SourceFile): { tests: Node[]; others: Node[] } {
  const declared = declaredIn(file);
  const tests = file.root.parts.filter((part) => declared.some(({ node }) => part.holds(node)));
  return { tests, others: file.root.parts.filter((part) => !tests.includes(part) && part.type !== "attribute_item") };
}

/** How many names the two files share, as a sign that they test the same code. */
export function kinship(guest: SourceFile, home: SourceFile): number {
  const names = namesIn([home.root]);
  return [...namesIn([guest.root])].filter((name) => names.has(name)).length;
}

/**
 * The text of `home` with the tests of `guest` after its own. Undefined if they bring more than imports: a hook or a
 * helper could change what the tests there do.
 */
export function merged(guest: SourceFile, home: SourceFile): string | undefined {
  const [coming, there] = [topLevel(guest), topLevel(home)];
  const last = there.tests.at(-1);
  const known = new Set(home.root.parts.map(squeezed));
  const isNew = (node: Node): boolean => !known.has(squeezed(node));
  const [used, bound] = [namesIn(coming.tests), namesIn(there.others.filter(isImport))];
  if (!last || !coming.others.filter(isNew).every(isImport)) return undefined;
  const imports: Node[] = [];
  for (const node of coming.others.filter(isNew)) {
    const names = [...namesIn([node])].filter((name) => used.has(name));
    if (names.every((name) => bound.has(name))) continue;
    if (names.some((name) => bound.has(name))) return undefined;
    imports.push(node);
  }
  const newline = home.text.includes("\r\n") ? "\r\n" : "\n";
  const gap = /\n\s*\n\s*\n\s*$/.test(home.text.slice(endBefore(last), last.start)) ? "\n\n\n" : "\n\n";
  const inserted = (text: string, at: number, parts: string[]): string =>
    text.slice(0, at) + parts.join("").replace(/\r?\n/g, newline) + text.slice(at);
  const tests = coming.tests.filter(isNew).map((node) => gap + guest.text.slice(endBefore(node), node.end).trim());
  const lastImport = there.others.findLast((node) => isImport(node) && node.end <= last.start);
  if (imports.length > 0 && !lastImport) return undefined;
  const lines = imports.map(({ text }) => `\n${text}`);
  return inserted(inserted(home.text, last.end, tests), lastImport?.end ?? 0, lines);
}
