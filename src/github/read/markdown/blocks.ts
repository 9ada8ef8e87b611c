import type { Nodes, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

/** A block that holds no other. `unread` is the rest of a text that was too tangled to parse. */
export interface Block {
  type: Nodes["type"] | "unread";
  start: number;
  end: number;
}

// The parser takes quadratic time on inline markup, on nesting and on lines, so it is given little of each.
const INLINE_CONSTRUCTS = [
  ...["attention", "autolink", "characterEscape", "characterReference", "codeText", "hardBreakEscape", "htmlText"],
  ...["labelEnd", "labelStartImage", "labelStartLink"],
];
const BLOCKS_ONLY = { extensions: [{ disable: { null: INLINE_CONSTRUCTS } }] };
const MAX_NESTING_COLUMN = 24;
const WINDOW = /(?:[^\n]*\n|[^\n]+){1,1000}/y;

/** The blocks of a text with LF line ends. Reading stops at a quote or a list item of over 1,000 lines. */
export function findBlocks(markdown: string): Block[] {
  const text = markdown.replace(/^[ \t>*+\d.)-]+/gm, withShallowNesting);
  const blocks: Block[] = [];
  // The first line of a block that goes on from the last window, which is all the parser needs to carry on.
  let opening = "";
  for (let at = 0; at < text.length; ) {
    WINDOW.lastIndex = at;
    const source = opening + (WINDOW.exec(text)?.[0] ?? "");
    const shift = at - opening.length;
    const nodes = fromMarkdown(source, BLOCKS_ONLY).children.flatMap((n) => (n.type === "list" ? n.children : [n]));
    const next = shift + source.length < text.length ? resumption(nodes, source) : { at: source.length, opening: "" };
    const found = nodes.flatMap((node) => leavesOf(node, shift));
    const [continued, first] = [opening ? blocks.pop() : undefined, found[0]];
    if (continued && first) first.start = continued.start;
    blocks.push(...found.filter(({ start }) => start < shift + (next?.at ?? source.length)));
    if (!next)
      return [
        ...blocks.filter((block) => block !== found.at(-1)),
        { type: "unread", start: found.at(-1)?.start ?? at, end: text.length },
      ];
    at = shift + next.at;
    opening = next.opening;
  }
  return blocks;
}

/** Quotes and lists that open very far to the right are read as text. The length stays, so that offsets hold. */
function withShallowNesting(prefix: string): string {
  return prefix.slice(0, MAX_NESTING_COLUMN) + prefix.slice(MAX_NESTING_COLUMN).replace(/>|\S(?=[ \t])/, "x");
}

/** Where the next window starts, given that the last block of this one may be unfinished. */
function resumption(nodes: RootContent[], source: string): { at: number; opening: string } | null {
  // The title of a definition can follow on later lines, and looks like a paragraph until it is closed.
  const last = nodes.at(nodes.at(-2)?.type === "definition" && nodes.at(-1)?.type === "paragraph" ? -2 : -1);
  if (!last) return { at: source.length, opening: "" };
  const { start } = extent(last, 0);
  const lineStart = source.lastIndexOf("\n", start) + 1;
  if (lineStart > 0) return { at: lineStart, opening: "" };
  if (!["code", "html", "paragraph"].includes(last.type) || source[start] === "[") return null;
  const isOpen = fromMarkdown(`${source}a`, BLOCKS_ONLY).children.length === 1;
  return { at: source.length, opening: isOpen ? source.slice(0, source.indexOf("\n") + 1) : "" };
}

function leavesOf(node: Nodes, shift: number): Block[] {
  const holdsBlocks = node.type === "blockquote" || node.type === "list" || node.type === "listItem";
  return holdsBlocks ? node.children.flatMap((child) => leavesOf(child, shift)) : [extent(node, shift)];
}

function extent({ type, position }: Nodes, shift: number): Block {
  return { type, start: shift + (position?.start.offset ?? 0), end: shift + (position?.end.offset ?? 0) };
}
