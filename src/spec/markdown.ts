import MarkdownIt, { type MarkdownIt as Parser, type Token } from "markdown-it";

/** A heading, a paragraph or a table row. Code is left out. Lines count from 1. */
export interface Block {
  kind: "heading" | "text" | "row";
  /** Without list and quote markers. A row's cells are joined by ` | `. */
  text: string;
  line: number;
  /** Of a heading, else 0. */
  level: number;
  /** How many lists it lies in. */
  depth: number;
  /** On the first block of a list item: its number as written, or "" for a bullet. */
  marker?: string;
  /** On a table's first row. */
  isHeader?: boolean;
}

/** What comes before a line inside a paragraph. */
export interface Before {
  /** The line above, and its number. */
  previous: string;
  line: number;
  /** The piece that the line would continue. */
  item: Block;
  paragraph: Block;
}

function blockParser(html: boolean): Parser {
  const parser = new MarkdownIt({ html }).disable("reference");
  parser.core.ruler.enableOnly(["block"]);
  // A quote ends at its last marked line. The search for unmarked lines that carry it on takes quadratic time.
  parser.block.ruler.before(
    "paragraph",
    "end_of_quote",
    (state, _start, _end, probing) => probing && state.parentType === "blockquote",
    { alt: ["blockquote"] },
  );
  return parser;
}

const WITH_HTML = blockParser(true);
// Read as text, a tag such as <details> does not swallow the list below it.
const WITHOUT_HTML = blockParser(false);

export function tokensOf(text: string): Token[] {
  return WITH_HTML.parse(text, {});
}

/** Full-width characters, odd spaces and odd hyphens as ASCII. The length stays, so offsets hold. */
export function narrow(text: string): string {
  return text
    .replace(/[\uff01-\uff5e\u00a0\u202f\u3000]/g, (character) => character.normalize("NFKC"))
    .replace(/[\u2010\u2011\u2212]|(?<=[A-Z])\u2013(?=\d)/g, "-");
}

/** One line, with no bold marks outside code. */
export function plain(text: string): string {
  return text
    .replace(/(`[^`]*`)|\*\*/g, "$1")
    .replace(/\s+/g, " ")
    .trim();
}

function withAsciiMarkers(line: string): string {
  if (line.startsWith("｜")) return line.replaceAll("｜", "|");
  return line
    .replace(/^[\s#＃*＊\d０-９.．)）－-]+/, narrow)
    .replace(/^(#{2,6})(?=[^\s#])/, "$1 ")
    .replace(/^( *\d{1,3})(?:、|\.(?=[^\s\d.]))/, "$1. ");
}

export function blocksOf(text: string): Block[] {
  const blocks: Block[] = [];
  let depth = 0;
  let level = 0;
  let marker: string | undefined;
  let row: { line: number; cells: string[]; isHeader?: boolean } | undefined;
  for (const token of WITHOUT_HTML.parse(text.split("\n").map(withAsciiMarkers).join("\n"), {})) {
    const line = (token.map?.[0] ?? 0) + 1;
    if (token.type.startsWith("list_item")) {
      depth += token.nesting;
      marker = token.nesting > 0 ? token.info : undefined;
    } else if (token.type.startsWith("heading")) level = token.nesting > 0 ? headingLevel(token) : 0;
    else if (token.type === "tr_open") row = { line, cells: [] };
    else if (token.type === "th_open" && row) row.isHeader = true;
    else if (token.type === "tr_close" && row) {
      blocks.push({
        kind: "row",
        text: row.cells.join(" | "),
        line: row.line,
        level: 0,
        depth,
        isHeader: row.isHeader,
      });
      row = undefined;
    } else if (token.type === "inline" && row) row.cells.push(token.content);
    else if (token.type === "inline") {
      blocks.push({ kind: level ? "heading" : "text", text: token.content, line, level, depth, marker });
      marker = undefined;
    }
  }
  return blocks;
}

/** Several lines above a rule are a paragraph whose author left out the blank line. */
function headingLevel({ tag, map }: Token): number {
  return map && map[1] - map[0] > 2 ? 0 : Number(tag.slice(1));
}

/** Starts a new block at each line of a paragraph that `opens` one, as people write lists with no bullets. */
export function splitAt(blocks: Block[], opens: (line: string, before: Before) => boolean): Block[] {
  return blocks.flatMap((block) => {
    if (block.kind !== "text") return [block];
    const pieces: Block[] = [];
    const lines = block.text.split("\n");
    for (const [offset, text] of lines.entries()) {
      const last = pieces.at(-1);
      const above = { previous: `${lines[offset - 1]}`, line: block.line + offset - 1, paragraph: block };
      if (last && !opens(text.trimStart(), { ...above, item: last })) last.text += `\n${text}`;
      else
        pieces.push({
          ...block,
          text: text.trimStart(),
          line: block.line + offset,
          marker: last ? undefined : block.marker,
        });
    }
    return pieces;
  });
}

/** Whether `block` is part of what `owner` began: its section, its list item, or the list that it introduces. */
function belongsTo(owner: Block, block: Block): boolean {
  if (owner.kind === "heading") return block.kind !== "heading" || block.level > owner.level;
  if (owner.kind === "row" || block.kind === "heading") return false;
  return block.depth > owner.depth || (owner.depth > 0 && block.depth === owner.depth && block.marker === undefined);
}

/** The blocks that belong to the one at `index` and come before `end`. */
export function partsOf(blocks: Block[], index: number, end = blocks.length): Block[] {
  const owner = blocks[index];
  const parts: Block[] = [];
  for (let at = index + 1; at < end; at++) {
    const block = blocks[at];
    if (!owner || !block || !belongsTo(owner, block)) break;
    parts.push(block);
  }
  return parts;
}

/** `opening`, and a line for each of those. */
export function textFrom(opening: string, blocks: Block[], index: number, end?: number): string {
  return [opening, ...partsOf(blocks, index, end).map(({ text }) => text)].map(plain).filter(Boolean).join("\n");
}
