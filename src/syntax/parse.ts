import { brotliDecompressSync } from "node:zlib";
import type { Tree, TreeCursor } from "web-tree-sitter";
import { memoized } from "../domain/memoized.ts";
import { languageOf } from "./languages/index.ts";
import { type Comment, Node, type SourceFile } from "./node.ts";
import { reshaped } from "./reshape.ts";

const LONGEST = 1_000_000;
/** Everything that reads a tree recurses. */
const DEEPEST = 400;

let started: Promise<void> | undefined;

const unpack = (packed: { default: string }): Buffer => brotliDecompressSync(Buffer.from(packed.default, "base64"));

const parserFor = memoized(async (load: () => Promise<{ default: string }>) => {
  const { Language, Parser } = await import("web-tree-sitter");
  const runtime = await import("web-tree-sitter/web-tree-sitter.wasm?brotli");
  started ??= Parser.init({ wasmBinary: unpack(runtime) });
  await started;
  return new Parser().setLanguage(await Language.load(unpack(await load())));
});

async function treeOf(path: string, text: string): Promise<Tree | null> {
  const load = languageOf(path)?.grammars.find(([extensions]) => extensions.test(path))?.[1];
  return load && text.length <= LONGEST ? (await parserFor(load)).parse(text) : null;
}

/** The lines at which the file's grammar, if it has one, finds something wrong or missing. */
export async function syntaxErrors(path: string, text: string): Promise<{ line: number; text: string }[]> {
  const tree = await treeOf(path, text);
  const rows = new Set<number>();
  const faulty = tree?.rootNode.hasError ? [tree.rootNode] : [];
  for (const node of faulty) {
    const inner = node.children.flatMap((child) => (child?.hasError ? child : []));
    if (inner.length === 0) rows.add(node.startPosition.row);
    faulty.push(...inner);
  }
  tree?.delete();
  const lines = text.split("\n");
  return [...rows].sort((a, b) => a - b).map((row) => ({ line: row + 1, text: lines[row]?.trim() ?? "" }));
}

/** Null for another language, and for a file that is too long or too deeply nested to be written by hand. */
export async function parse(path: string, text: string | null): Promise<SourceFile | null> {
  const language = languageOf(path);
  const tree = text !== null && (await treeOf(path, text));
  if (!language || !tree) return null;
  const cursor = tree.walk();
  try {
    const file = { path, language, text, hasError: tree.rootNode.hasError, comments: [] as Comment[] } as SourceFile;
    const root = copy(cursor, file, lineAtEachOffset(text), null, cursor.nodeType, 0);
    if (root && language.reshaping) reshaped(root, language.reshaping);
    return root && Object.assign(file, { root });
  } finally {
    cursor.delete();
    tree.delete();
  }
}

/** Each question to the cursor crosses into WebAssembly, so lines are counted here. */
function lineAtEachOffset(text: string): Int32Array {
  const lines = new Int32Array(text.length + 1);
  for (let [start, line] = [0, 1]; start <= text.length; line++) {
    const end = text.indexOf("\n", start) + 1 || text.length + 1;
    lines.fill(line, start, end);
    start = end;
  }
  return lines;
}

function copy(
  cursor: TreeCursor,
  file: SourceFile,
  lines: Int32Array,
  parent: Node | null,
  type: string,
  depth: number,
): Node | null {
  if (depth > DEEPEST) return null;
  const { currentFieldName, startIndex: start, endIndex: end } = cursor;
  const node = new Node(file, parent, type, currentFieldName, start, end, lines[start] ?? 1, lines[end] ?? 1);
  node.isNamed = cursor.nodeIsNamed;
  if (!cursor.gotoFirstChild()) return node;
  const { directive } = file.language;
  do {
    const { nodeType } = cursor;
    const isComment = /comment$|^line_continuation$/.test(nodeType);
    if (nodeType.endsWith("comment")) {
      const [from, to] = [cursor.startIndex, cursor.endIndex];
      file.comments.push({
        text: file.text.slice(from, to),
        start: from,
        line: lines[from] ?? 1,
        endLine: lines[to - 1] ?? 1,
      });
    }
    if (isComment && !(directive && file.text.startsWith(directive, cursor.startIndex))) continue;
    const child = copy(cursor, file, lines, node, nodeType, depth + 1);
    if (!child) return null;
    node.children.push(child);
    if (child.isNamed) node.parts.push(child);
  } while (cursor.gotoNextSibling());
  cursor.gotoParent();
  return node;
}
