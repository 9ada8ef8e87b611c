import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

export interface Part {
  /** Empty for what stands above the first. */
  heading: string;
  text: string;
  /** Where the text may end without breaking a sentence or a block of code. */
  stops: number[];
}

const startOf = ({ position }: Nodes): number => position?.start.offset ?? 0;
const endOf = ({ position }: Nodes): number => position?.end.offset ?? 0;
const within = (node: Nodes): Nodes[] => [node, ...("children" in node ? node.children.flatMap(within) : [])];
const isComment = (node: Nodes): boolean => node.type === "html" && /^<!--(?:(?!-->).)*-->$/s.test(node.value.trim());

/** A file's sections, less the comments that its readers do not see. */
export function sectionsOf(text: string): Part[] {
  const parts: Part[] = [];
  let end = 0;
  for (const node of fromMarkdown(text).children) {
    const [gap, own] = [text.slice(end, startOf(node)), text.slice(startOf(node), endOf(node))];
    end = endOf(node);
    if (isComment(node)) continue;
    const heading = node.type === "heading" ? `${own.replace(/^#+\s*/, "").split("\n")[0]}` : "";
    if (heading || parts.length === 0) parts.push({ heading, text: "", stops: [] });
    const part = parts.at(-1) as Part;
    if (part.text) part.text += gap;
    for (const stop of stopsIn(node, own)) part.stops.push(part.text.length + stop);
    part.text += own;
  }
  return parts;
}

function stopsIn(node: Nodes, text: string): number[] {
  if (node.type === "heading") return [];
  if (node.type === "list") return node.children.map((item) => endOf(item) - startOf(node));
  const sentences = node.type === "paragraph" ? [...text.matchAll(/[.!?|](?=\n)|[.!?](?= +\p{Lu})|。/gu)] : [];
  return [...sentences.map(({ index }) => index + 1), text.length];
}

/** What follows each `@` that begins a word, outside code and comments. */
export function importsIn(text: string): string[] {
  if (!text.includes("@")) return [];
  const inert = within(fromMarkdown(text)).filter(
    (node) => ["code", "inlineCode"].includes(node.type) || isComment(node),
  );
  return [...text.matchAll(/(?<=^|[\s(*])@((?:\\ |[^\s#])+)/g)]
    .filter(({ index }) => !inert.some((node) => startOf(node) <= index && index < endOf(node)))
    .map(([, path = ""]) => path.replaceAll("\\ ", " ").replace(/[.,;:!?)*。，]+$/, ""));
}
