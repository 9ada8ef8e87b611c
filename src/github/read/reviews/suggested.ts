import { findBlocks } from "../markdown/blocks.ts";
import { visibleText } from "../markdown/visible-text.ts";

const OPENING = /^(`{3,}|~{3,})[ \t]*suggestion/i;

/**
 * What a comment suggests, and the words around that. Null if it has no suggestion block. There are no `lines` where it
 * is not certain what GitHub would commit: blocks that differ, or one that is nested, left open or not all visible.
 */
export function suggestedIn(body: string): { lines?: string[]; prose: string } | null {
  const text = body.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const blocks = findBlocks(text).filter(
    ({ type, start, end }) => type === "code" && OPENING.test(text.slice(start, end)),
  );
  if (blocks.length === 0) return null;
  const visible = visibleText(text);
  const read = blocks.map(({ start, end }) => {
    const source = text.slice(start, end);
    const isPlain = (start === 0 || text[start - 1] === "\n") && visible.includes(source);
    return isPlain ? contentOf(source) : undefined;
  });
  const prose = blocks.reduce((rest, { start, end }) => rest.replace(text.slice(start, end), ""), visible);
  return { lines: new Set(read.map((lines) => JSON.stringify(lines))).size === 1 ? read[0] : undefined, prose };
}

function contentOf(source: string): string[] | undefined {
  const [first = "", ...lines] = source.split("\n");
  const marks = /^(`+)suggestion[ \t]*$/.exec(first)?.[1];
  const last = lines.pop() ?? "";
  return marks && /^ {0,3}`+[ \t]*$/.test(last) && last.includes(marks) ? lines : undefined;
}
