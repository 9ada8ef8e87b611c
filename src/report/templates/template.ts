import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { nearest } from "../../settings/tidy.ts";

// The language of templates: Markdown with `{{variables}}`, and no logic.

export interface Template {
  text: string;
  variables: readonly string[];
  /** The variables that an edit may not leave out. */
  required?: readonly string[];
}

/** Markdown that is already safe. A list is a run of sections. */
export type Value = string | string[];

const VARIABLE = /(\\?)[{｛]{2}([^{}｛｝\n]{0,80})[}｝]{2}/g;
const HEADING = /^(#{1,6}) [^\n]*$/;

/** The sections of the filled template. A paragraph whose variables are all empty goes, and so does a heading left bare. */
export function fill(text: string, values: Record<string, Value>): string[] {
  const blocks = text.trim().split(/\n\s*\n/);
  const filled = blocks.map((block) => fillBlock(block, values));
  const levels = blocks.map((block) => HEADING.exec(block)?.[1]?.length ?? Number.POSITIVE_INFINITY);
  const isBare = (level: number, index: number): boolean => {
    let end = index + 1;
    while (end < blocks.length && Number(levels[end]) > level && filled[end]?.length === 0) end++;
    return end > index + 1 && (levels[end] ?? 0) <= level;
  };
  for (const [index, level] of [...levels.entries()].reverse())
    if (Number.isFinite(level) && index > 0 && isBare(level, index)) filled[index] = [];
  return filled.flat();
}

function fillBlock(block: string, values: Record<string, Value>): string[] {
  const sections = (name: string): string[] => [values[name] ?? []].flat().filter(Boolean);
  const used = variablesIn(block);
  if (used.length > 0 && used.every(({ name }) => sections(name).length === 0)) return [];
  if (used[0]?.typed === block.trim()) return sections(used[0].name);
  return [
    block.replace(VARIABLE, (typed, escaped, name) => (escaped ? typed.slice(1) : sections(nameOf(name)).join("\n\n"))),
  ];
}

/** Where an edited text uses the template's variables wrongly. Each fault follows the file's name. */
export function variableFaults(text: string, { variables, required = [] }: Template): string[] {
  const used = variablesIn(text);
  const unknown = used.filter(({ name }) => !variables.includes(name));
  const advice = (name: string): string => {
    if (variables.length === 0) return "A prompt takes none; write \\{{ for the braces themselves.";
    const meant = nearest(name, [...variables]);
    return meant ? `Did you mean {{${meant}}}?` : `Its variables are ${variables.join(", ")}.`;
  };
  return [
    ...unknown.map(({ typed, name, at }) => `, line ${lineAt(text, at)}: ${typed} is not a variable. ${advice(name)}`),
    ...required
      .filter((name) => !used.some((variable) => variable.name === name))
      .map((name) => `: {{${name}}} is missing, and may not be left out.`),
  ];
}

/** Values are escaped for prose. In code, HTML or an address that would not hold, and the text could act. */
export function placementFaults(text: string): string[] {
  const prose = textRanges(fromMarkdown(`${text}\n\nend`));
  const inProse = (at: number): boolean => prose.some(([start, end]) => start <= at && at < end);
  if (!inProse(text.length + 2)) return [": a comment, a code block or an HTML tag is never closed."];
  return variablesIn(text)
    .filter(({ at }) => !inProse(at))
    .map(({ typed, at }) => `, line ${lineAt(text, at)}: ${typed} stands in code, HTML or an address. Move it out.`);
}

function textRanges(node: Nodes): [start: number, end: number][] {
  if (node.type === "text") return [[node.position?.start.offset ?? 0, node.position?.end.offset ?? 0]];
  const isAddress = node.type === "link" && node.url.includes("{{");
  return "children" in node && !isAddress ? node.children.flatMap(textRanges) : [];
}

function variablesIn(text: string): { typed: string; name: string; at: number }[] {
  return [...text.matchAll(VARIABLE)]
    .filter(([, escaped]) => !escaped)
    .map(({ 0: typed, 2: name = "", index }) => ({ typed, name: nameOf(name), at: index }));
}

function nameOf(typed: string): string {
  return typed.normalize("NFKC").trim().toLowerCase().replace(/[ -]/g, "_");
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
