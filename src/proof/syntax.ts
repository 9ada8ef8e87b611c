import { type ParserPlugin, parse } from "@babel/parser";

export interface SyntaxNode {
  type: string;
  [field: string]: unknown;
}

const DIALECTS: ParserPlugin[][] = [
  ["typescript", "decorators-legacy"],
  ["typescript", "decorators-legacy", "jsx"],
];

/** Null when the text is not JavaScript or TypeScript. */
export function parseProgram(text: string): SyntaxNode | null {
  for (const plugins of DIALECTS) {
    try {
      const options = { sourceType: "unambiguous", errorRecovery: true, attachComment: false, plugins } as const;
      return parse(text, options).program as unknown as SyntaxNode;
    } catch {
      // `<T>value` and JSX exclude each other, so the next dialect may read it.
    }
  }
  return null;
}

export function isNode(value: unknown): value is SyntaxNode {
  return typeof value === "object" && value !== null && "type" in value;
}

export function children(node: SyntaxNode): SyntaxNode[] {
  return Object.values(node).flat().filter(isNode);
}

/** The text of an identifier or a string. */
export function nameOf(node: unknown): string {
  return isNode(node) ? `${node.name ?? node.value ?? ""}` : "";
}

const LAYOUT = new Set(["start", "end", "loc", "extra", "raw", "shorthand"]);

/** The same for two pieces of code that differ only in layout, quotes, semicolons and comments. */
export function fingerprint(node: SyntaxNode): string {
  return JSON.stringify(node, (key, value: unknown) => {
    if (LAYOUT.has(key)) return undefined;
    if (!isNode(value) || value.type !== "ObjectProperty" || value.computed) return value;
    return { ...value, key: nameOf(value.key) };
  });
}
