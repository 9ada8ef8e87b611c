import { gunzipSync } from "node:zlib";
import go from "@vscode/tree-sitter-wasm/wasm/tree-sitter-go.wasm?gzip";
import java from "@vscode/tree-sitter-wasm/wasm/tree-sitter-java.wasm?gzip";
import python from "@vscode/tree-sitter-wasm/wasm/tree-sitter-python.wasm?gzip";
import rust from "@vscode/tree-sitter-wasm/wasm/tree-sitter-rust.wasm?gzip";
import tsx from "@vscode/tree-sitter-wasm/wasm/tree-sitter-tsx.wasm?gzip";
import typescript from "@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm?gzip";
import { Language as Grammar, Parser, type TreeCursor } from "web-tree-sitter";
import runtime from "web-tree-sitter/web-tree-sitter.wasm?gzip";
import { type Language, Node, type SourceFile } from "./node.ts";

const GRAMMARS: [extension: RegExp, language: Language, grammar: string][] = [
  // `<T>value` and JSX exclude each other, so TypeScript has two grammars.
  [/\.[cm]?ts$/, "js", typescript],
  [/\.([cm]?jsx?|tsx)$/, "js", tsx],
  [/\.py$/, "python", python],
  [/\.go$/, "go", go],
  [/\.rs$/, "rust", rust],
  [/\.java$/, "java", java],
];
const LONGEST = 1_000_000;
/** Everything that reads a tree recurses. */
const DEEPEST = 400;

let started: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

const unpack = (base64: string): Buffer => gunzipSync(Buffer.from(base64, "base64"));

async function load(grammar: string): Promise<Parser> {
  started ??= Parser.init({ wasmBinary: unpack(runtime) });
  await started;
  return new Parser().setLanguage(await Grammar.load(unpack(grammar)));
}

export function languageOf(path: string): Language | undefined {
  return GRAMMARS.find(([extension]) => extension.test(path))?.[1];
}

/** Null for another language, and for a file that is too long or too deeply nested to be written by hand. */
export async function parse(path: string, text: string | null): Promise<SourceFile | null> {
  const [, language, grammar] = GRAMMARS.find(([extension]) => extension.test(path)) ?? [];
  if (!language || !grammar || text === null || text.length > LONGEST) return null;
  const parser = parsers.get(grammar) ?? load(grammar);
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
