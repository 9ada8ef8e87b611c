import { type Block, narrow, splitAt, textFrom } from "./markdown.ts";
import { someOf } from "./notes.ts";
import type { Reading, SpecRef } from "./spec.ts";

/** A block that opens with an id. It defines the requirement, or merely cites it. */
interface Opening {
  id: string;
  prefix: string;
  index: number;
  block: Block;
  rest: string;
  /** The id is set off from the text, by a colon, bold type, a cell or a heading. */
  setOff: boolean;
  inRequirements: boolean;
  /** It lies in a section that lists ids defined elsewhere. */
  inCitations: boolean;
  /** The nearest heading above it that opens with an id. */
  under?: Opening;
}

const PREFIXES: Partial<Record<SpecRef["format"], string[]>> = {
  "spec-kit": ["FR", "NFR", "SC"],
  bmad: ["FR", "NFR"],
  boss: ["FR", "NFR"],
};
const COMMON_PREFIXES = ["FR", "NFR", "SC", "REQ", "RQ", "RF", "RNF"];

const LEAD =
  /^(?:\[[ x]\] |<a [^<>]{0,80}><\/a>|\d{1,3}(?:\.\d{1,3}){0,3}\.? (?:\| )?|[\s*_`[(【•\p{Extended_Pictographic}]|\ufe0f){0,12}/iu;
const ID =
  /^([a-z]{1,8})(?:\d[a-z\d]{0,8}|(?=[-_]))(?:[-_.](?:[a-z\d]{0,15}\d[a-z]?|[a-z]{1,15}(?=[-_.][a-z\d]))(?![a-z\d])){0,5}(?:[-.][a-z](?![a-z\d]))?(?![a-z\d])/i;
const MORE_IDS = /^[*_`\]]* ?(?:[,/&+~、…–—-]|\.\.+|to|through|and) ?[*_`[]*([a-z]{1,8})[-_]?[a-z]?\d|^[–~]\d/i;
const SET_OFF = /^[*_`\]】)]*\s?(?:\([^()]{0,80}\)|\[[^[\]]{0,80}\])?[*_]*\s?(?:[:|—–]|[.-]\s)/;
const SEPARATOR = /^[*_`\]】)]*\s*(?:[:|—–]|[.-](?=\s))?(?:\*+|_+)?(?=\s|$)|^[*_`\]】)]*\s*[:|—–]?/;
const REQUIREMENTS = /requirement|criteria|requisit|exigence|anforderung|требовани|需求|要求|要件|요구/i;
const CITATIONS =
  /traceab|coverage|mapping|matrix|\bmap\b|change ?log|history|clarifications|summary|dependenc|priorit|checklist|status|追溯|追踪|映射|矩阵|变更记录|优先级/i;

function openingOf(text: string): Pick<Opening, "id" | "prefix" | "rest" | "setOff"> | null {
  const head = narrow(text.slice(0, 300));
  const lead = LEAD.exec(head)?.[0] ?? "";
  const [written = "", letters = ""] = ID.exec(head.slice(lead.length)) ?? [];
  if (!/\d/.test(written)) return null;
  const prefix = letters.toUpperCase();
  const end = lead.length + written.length;
  const after = head.slice(end);
  const more = MORE_IDS.exec(after);
  const isRange = written
    .toUpperCase()
    .split(/[-_]/)
    .slice(1)
    .some((piece) => piece.replace(/\d+$/, "") === prefix);
  if (isRange || (more && (more[1]?.toUpperCase() ?? prefix) === prefix) || /^['’]s/.test(after)) return null;
  return {
    id: written.replace(/^.*\d/, (stem) => stem.toUpperCase()),
    prefix,
    rest: text.slice(end + (SEPARATOR.exec(after)?.[0].length ?? 0)),
    setOff: SET_OFF.test(after) || (/\*\*|__|[[【]/.test(lead) && !/^[*_\]]* [a-z]/.test(after)),
  };
}

function openingsIn(blocks: Block[]): Opening[] {
  const openings: Opening[] = [];
  const above: { level: number; requirements: boolean; citations: boolean; opening?: Opening }[] = [];
  for (const [index, block] of blocks.entries()) {
    const isHeading = block.kind === "heading";
    while (isHeading && (above.at(-1)?.level ?? 0) >= block.level) above.pop();
    const found = openingOf(block.text);
    const opening = found && {
      ...found,
      index,
      block,
      setOff: found.setOff || isHeading,
      inRequirements: above.some((heading) => heading.requirements),
      inCitations: above.findLast((heading) => heading.citations || heading.requirements)?.citations ?? false,
      under: above.findLast((heading) => heading.opening)?.opening,
    };
    // A sentence may begin with an id that it cites.
    if (opening && (opening.setOff || block.marker !== undefined)) openings.push(opening);
    if (!isHeading) continue;
    // The title speaks of the whole document.
    const title = index === 0 ? "" : block.text;
    const requirements = REQUIREMENTS.test(title);
    // Below "Requirements", a heading such as "Order history" names a feature.
    const isFeature = above.some((heading) => heading.requirements) && !/traceab|\bN?FRs?\b|追溯/i.test(title);
    const citations = !opening && !isFeature && CITATIONS.test(title);
    above.push({ level: block.level, requirements, citations, opening: opening ?? undefined });
  }
  return openings;
}

function weight({ inCitations, setOff, inRequirements, block }: Opening): number {
  return (
    (inCitations ? 0 : 16) +
    (setOff ? 8 : 0) +
    (inRequirements ? 4 : 0) +
    ["row", "text", "heading"].indexOf(block.kind)
  );
}

/** Of the blocks that open with one id, the most definition-like defines it, and so does any other of the same form. */
function definitions(openings: Opening[]): Opening[] {
  const best = new Map<string, Opening>();
  for (const opening of openings) {
    const rival = best.get(opening.id);
    if (!rival || weight(opening) > weight(rival)) best.set(opening.id, opening);
  }
  return openings.filter((opening) => {
    const { block, setOff, inCitations, inRequirements } = best.get(opening.id) ?? opening;
    if (block.kind !== opening.block.kind || setOff !== opening.setOff || inCitations !== opening.inCitations)
      return false;
    // Tables outside the requirements plan, trace and rank them.
    return block.kind !== "row" || inRequirements === opening.inRequirements;
  });
}

/** Drops titles such as FR-1 above FR-1.1, and ranges such as FR1-5. */
function withoutGroups(defined: Opening[]): Opening[] {
  const parents = new Set(defined.map(({ id }) => id.replace(/[.-]\w+$/, ".")));
  const holders = new Set(
    defined.filter(({ under, prefix, setOff }) => setOff && under?.prefix === prefix).map(({ under }) => under),
  );
  const isTitle = ({ block }: Opening): boolean => block.kind !== "text" || /^\*\*[^*]+\*\*:?$/.test(block.text);
  const stated = new Set(defined.filter((opening) => !isTitle(opening)).map(({ id }) => id));
  return defined.filter(
    (opening) =>
      !holders.has(opening) &&
      !(isTitle(opening) && parents.has(`${opening.id}.`)) &&
      !stated.has(/^([A-Z]+\d+)-\d+$/.exec(opening.id)?.[1] ?? ""),
  );
}

/** The requirements that carry an id such as FR-1, NFR-S2 or REQ-12. */
export function readIds(parsed: Block[], file: string, format: SpecRef["format"]): Reading {
  const prefixes = PREFIXES[format] ?? COMMON_PREFIXES;
  const blocks = splitAt(parsed, (line) => openingOf(line)?.setOff === true);
  const all = openingsIn(blocks);
  let openings = all.filter(({ prefix }) => prefixes.includes(prefix));
  // A document of no known format may have a prefix of its own.
  if (openings.length === 0 && format === "markdown")
    openings = all.filter(({ setOff, inRequirements, id }) => setOff && inRequirements && /-|^(?:R|AC|US)\d/.test(id));
  const defined = definitions(openings);
  const headings = new Set(defined.filter(({ block }) => block.kind === "heading"));
  const kept =
    format === "boss" ? defined.filter(({ under }) => !under || !headings.has(under)) : withoutGroups(defined);
  const requirements = kept.map(({ id, rest, index, block }, at) => ({
    id,
    text: textFrom(rest, blocks, index, kept[at + 1]?.index),
    file,
    line: block.line,
  }));
  const counted = new Set(defined);
  const doubtful = openings.filter(
    (opening) =>
      !counted.has(opening) && opening.setOff && opening.block.kind !== "row" && opening.under?.id !== opening.id,
  );
  const places = someOf(doubtful.map(({ id, block }) => `${id} (line ${block.line})`));
  return {
    // An id whose text is all struck out is no longer a requirement.
    requirements: requirements.filter(({ text }) => /[\p{L}\p{N}]/u.test(text)),
    notes: places ? [`Read in ${file} as mentions of a requirement that is defined elsewhere: ${places}.`] : [],
  };
}
