import type { Language } from "./language.ts";

export interface SourceFile {
  path: string;
  language: Language;
  text: string;
  root: Node;
}

/** A node of a syntax tree, copied out of WebAssembly memory, less comments. Types and fields are tree-sitter's. */
export class Node {
  readonly children: Node[] = [];
  /** The children that are not keywords or punctuation. */
  readonly parts: Node[] = [];

  constructor(
    readonly file: SourceFile,
    readonly parent: Node | null,
    readonly type: string,
    readonly field: string | null,
    readonly start: number,
    readonly end: number,
    readonly line: number,
    readonly endLine: number,
  ) {}

  get text(): string {
    return this.file.text.slice(this.start, this.end);
  }

  get(field: string): Node | undefined {
    return this.children.find((child) => child.field === field);
  }

  holds(other: Node): boolean {
    return this.file === other.file && this.start <= other.start && other.end <= this.end;
  }

  /** The nearest node above this one that fits. */
  above(fits: (node: Node) => boolean): Node | undefined {
    for (let node = this.parent; node; node = node.parent) if (fits(node)) return node;
    return undefined;
  }

  /** This node and those below it that fit, in the order of the text. Nothing below a `closed` node is visited. */
  find(fits: (node: Node) => boolean, closed?: (node: Node) => boolean): Node[] {
    const found: Node[] = [];
    const visit = (node: Node): void => {
      if (fits(node)) found.push(node);
      if (node === this || !closed?.(node)) for (const part of node.parts) visit(part);
    };
    visit(this);
    return found;
  }

  some(fits: (node: Node) => boolean): boolean {
    return fits(this) || this.parts.some((part) => part.some(fits));
  }
}

/** A test for any of the node types in a space-separated list. */
export function ofType(types: string): (node: Node | null | undefined) => boolean {
  const set = new Set(types.split(/\s+/));
  return (node) => set.has(node?.type ?? "");
}
