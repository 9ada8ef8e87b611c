import { some } from "../text/wording.ts";
import { FORMATS } from "./formats/index.ts";
import { type Before, type Block, partsOf, splitAt, textFrom } from "./markdown.ts";
import { CITATIONS, type IdOpening, openingOf, REQUIREMENTS } from "./opening.ts";
import { endingOf } from "./sentences.ts";
import type { Reading, SpecRef } from "./spec.ts";
import { unnumberedIn } from "./unnumbered.ts";

/** A block that opens with an id. It defines the requirement, or merely cites it. */
interface Opening extends IdOpening {
  index: number;
  block: Block;
  inRequirements: boolean;
  /** It lies in a section that lists ids defined elsewhere. */
  inCitations: boolean;
  /** The nearest heading above it that opens with an id. */
  under?: Opening;
}

const COMMON_PREFIXES = ["FR", "NFR", "SC", "REQ", "RQ", "RF", "RNF"];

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

/** Splits paragraphs at the lines that define an id, and leaves whole those where a reference merely wrapped. */
function splitAtIds(blocks: Block[]): Block[] {
  const doubtful = new Set<number>();
  const eager = splitAt(blocks, (line, before) => {
    const role = roleOf(line, before);
    if (role === "either") doubtful.add(before.line + 1);
    return role !== "continues";
  });
  const sure = openingsIn(eager).filter(({ block, inCitations }) => !inCitations && !doubtful.has(block.line));
  const defined = new Set(
    sure.filter(({ block, inRequirements }) => block.kind !== "row" || inRequirements).map(({ id }) => id),
  );
  return splitAt(blocks, (line, before) => {
    const role = roleOf(line, before);
    return role === "either" ? !defined.has(`${openingOf(line)?.id}`) : role === "defines";
  });
}

/** A line that could be `either` is a reference if its id is defined elsewhere. */
function roleOf(line: string, { previous, item, paragraph }: Before): "defines" | "continues" | "either" {
  const opening = openingOf(line);
  const ending = endingOf(previous);
  if (!opening?.setOff || ending === "runs-on" || /^[^(]{0,40}\)[*_]*[.:]/.test(line)) return "continues";
  const first = openingOf(paragraph.text) ?? openingOf(item.text);
  const sameForm = !first || first.mark === opening.mark;
  const inBullet = paragraph.marker !== undefined && openingOf(paragraph.text) !== null;
  if (ending === "finished") return sameForm && !inBullet ? "defines" : "either";
  // A full stop after the id ends the sentence that the line above left open, unless all the ids have one.
  if (opening.mark === "." && (first ? !sameForm : item.marker !== undefined || previous.length > 40))
    return "continues";
  const hasFullStops = endingOf(paragraph.text) === "finished";
  if (inBullet && hasFullStops) return "continues";
  const alike = first && sameForm && !inBullet && !hasFullStops && !/^\s*\p{Ll}/u.test(opening.rest);
  return alike ? "defines" : "either";
}

/** Drops a sub-item of one requirement that names another, which is defined on its own. */
function withoutNestedMentions(openings: Opening[], blocks: Block[]): Opening[] {
  const items = openings.filter(({ block }) => block.kind === "text");
  const nested = new Set(items.flatMap(({ index, block }) => (block.depth > 0 ? partsOf(blocks, index) : [])));
  const alone = new Set(
    items.filter(({ block, inCitations }) => !nested.has(block) && !inCitations).map(({ id }) => id),
  );
  return openings.filter(({ id, block }) => !(nested.has(block) && alone.has(id)));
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
  const prefixes = FORMATS[format].prefixes ?? COMMON_PREFIXES;
  const blocks = splitAtIds(parsed);
  const all = openingsIn(blocks);
  let openings = all.filter(({ prefix }) => prefixes.includes(prefix));
  // A document of no known format may have a prefix of its own.
  if (openings.length === 0 && format === "markdown")
    openings = all.filter(({ setOff, inRequirements, id }) => setOff && inRequirements && /-|^(?:R|AC|US)\d/.test(id));
  const defined = definitions(withoutNestedMentions(openings, blocks));
  const headings = new Set(defined.filter(({ block }) => block.kind === "heading"));
  const kept =
    format === "boss" ? defined.filter(({ under }) => !under || !headings.has(under)) : withoutGroups(defined);
  const requirements = kept.map(({ id, rest, index, block }, at) => ({
    id,
    text: textFrom(rest, blocks, index, kept[at + 1]?.index),
    file,
    line: block.line,
  }));
  const taken = {
    ids: new Set(defined.map(({ id }) => id)),
    openers: new Set(kept.map(({ block }) => block)),
    blocks: new Set(kept.flatMap(({ block, index }, at) => [block, ...partsOf(blocks, index, kept[at + 1]?.index)])),
  };
  const counted = new Set(defined);
  const doubtful = openings.filter(
    (opening) =>
      !counted.has(opening) && opening.setOff && opening.block.kind !== "row" && opening.under?.id !== opening.id,
  );
  const places = doubtful.map(({ id, block }) => `${id} (line ${block.line})`);
  const note = `Read in ${file} as mentions of a requirement that is defined elsewhere: ${some(places, 10)}.`;
  return {
    // An id whose text is all struck out is no longer a requirement.
    requirements: requirements.filter(({ text }) => /[\p{L}\p{N}]/u.test(text)),
    unnumbered: unnumberedIn(blocks, taken, file),
    notes: places.length > 0 ? [note] : [],
  };
}
