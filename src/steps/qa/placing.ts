import { bodyFor, readTestFiles } from "../../proof/expectations/bodies.ts";
import { declaredIn } from "../../proof/expectations/declared.ts";
import type { Node, SourceFile } from "../../syntax/node.ts";
import type { TestResult } from "../../testing/testbed.ts";
import { endBefore, importing, isImport, namesIn, type Splice, spliced, unusedWithout } from "./imports.ts";

// These edit text by its syntax tree. Only a run can tell that the result still works.

const squeezed = ({ text }: Node): string => text.replace(/[\s;]+/g, "").replaceAll("'", '"');

/** The file's text without its other tests, the groups that then hold none, and the imports that only they used. */
export function withOnly(file: SourceFile, kept: Node[]): string {
  const holdsKept = (node: Node): boolean => kept.some((one) => node.holds(one));
  const gone = new Set<Node>();
  for (let { node } of declaredIn(file)) {
    if (holdsKept(node) || kept.some((one) => one.holds(node))) continue;
    while (node.parent && !holdsKept(node.parent)) node = node.parent;
    gone.add(node);
  }
  const cuts = [...gone].map((node): Splice => [endBefore(node), node.end, ""]);
  return spliced(spliced(file.text, cuts), unusedWithout(file, [...gone])).replace(/^\r?\n/, "");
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
  if (!last || !coming.others.filter(isNew).every(isImport)) return undefined;
  const above = there.others.filter((node) => isImport(node) && node.end <= last.start);
  const imports = importing(coming.others.filter(isNew), above, namesIn(coming.tests));
  if (!imports) return undefined;
  const newline = home.text.includes("\r\n") ? "\r\n" : "\n";
  const gap = /\n\s*\n\s*\n\s*$/.test(home.text.slice(endBefore(last), last.start)) ? "\n\n\n" : "\n\n";
  const tests = coming.tests.filter(isNew).map((node) => gap + guest.text.slice(endBefore(node), node.end).trim());
  const splices: Splice[] = [...imports, [last.end, last.end, tests.join("")]];
  return spliced(
    home.text,
    splices.map(([start, end, text]) => [start, end, text.replace(/\r?\n/g, newline)]),
  );
}
