import { fromMarkdown } from "mdast-util-from-markdown";
import { cut, fence, paragraph } from "./escape.ts";

/** A stretch of prose, or the content of a fenced block and its language, which may be empty. */
export interface Block {
  text: string;
  language?: string;
}

export function blocksOf(text: string): Block[] {
  const blocks: Block[] = [];
  let from = 0;
  for (const node of fromMarkdown(text).children) {
    if (node.type !== "code") continue;
    blocks.push(
      { text: text.slice(from, node.position?.start.offset) },
      { text: node.value, language: node.lang ?? "" },
    );
    from = node.position?.end.offset ?? from;
  }
  return [...blocks, { text: text.slice(from) }].filter((block) => block.language !== undefined || block.text.trim());
}

/** GitHub offers to commit such a block, or draws it. */
const ACTIVE_LANGUAGE = /suggestion|mermaid|geojson|topojson|stl|math/i;

/** Like `paragraph`, but its blocks of code stay code. */
export function proseAndCode(text: string, max?: number): string {
  return blocksOf(cut(text, max))
    .map(({ text, language }) => {
      if (language === undefined) return paragraph(text);
      return fence(text, ACTIVE_LANGUAGE.test(language.replace(/\W/g, "")) ? "" : language);
    })
    .join("\n\n");
}
