import type { Parser, TreeCursor } from "web-tree-sitter";
import type { Grammar } from "./grammars.ts";
import { type Language, Node, type SourceFile } from "./node.ts";

const GRAMMARS: [extension: RegExp, language: Language, grammar: Grammar][] = [
  // `<T>value` and JSX exclude each other, so TypeScript has two grammars.
  [/\.[cm]?ts$/, "js", "typescript"],
  [/\.([cm]?jsx?|tsx)$/, "js", "tsx"],
  [/\.py$/, "python", "python"],
  [/\.go$/, "go", "go"],
  [/\.rs$/, "rust", "rust"],
  [/\.java$/, "java", "java"],
];
const LONGEST = 1_000_000;
/** Everything that reads a tree recurses. */
const DEEPEST = 400;

const parsers = new Map<Grammar, Promise<Parser>>();

export function languageOf(path: string): Language | undefined {
  return GRAMMARS.find(([extension]) => extension.test(path))?.[1];
}

/** Null for another language, and for a file that is too long or too deeply nested to be written by hand. */
export async function parse(path: string, text: string | null): Promise<SourceFile | null> {
  const [, language, grammar] = GRAMMARS.find(([extension]) => extension.test(path)) ?? [];
  if (!language || !grammar || text === null || text.length > LONGEST) return null;
  const parser = parsers.get(grammar) ?? import("./grammars.ts").then(({ parserFor }) => parserFor(grammar));
  parsers.set(grammar, parser);
  const tree = (await parser).parse(text);
  if (!tree) return null;
  const cursor = tree.walk();
  try {
    const file = { path, language, text } as SourceFile;
    const root = copy(cursor, file, null, 0);
    return root && Object.assign(file, { root });
  } finally {
    cursor.delete();
    tree.delete();
  }
}

function copy(cursor: TreeCursor, file: SourceFile, parent: Node | null, depth: number): Node | null {
  if (depth > DEEPEST) return null;
  const { nodeType, currentFieldName, startIndex, endIndex, startPosition, endPosition } = cursor;
  const lines = [startPosition.row + 1, endPosition.row + 1] as const;
  const node = new Node(file, parent, nodeType, currentFieldName, startIndex, endIndex, ...lines);
  if (!cursor.gotoFirstChild()) return node;
  do {
    const isComment = /comment$|^line_continuation$/.test(cursor.nodeType);
    // Go's directives are comments that change the build.
    if (isComment && !file.text.startsWith("//go:", cursor.startIndex)) continue;
    const named = cursor.nodeIsNamed;
    const child = copy(cursor, file, node, depth + 1);
    if (!child) return null;
    node.children.push(child);
    if (named) node.parts.push(child);
  } while (cursor.gotoNextSibling());
  cursor.gotoParent();
  return node;
}
