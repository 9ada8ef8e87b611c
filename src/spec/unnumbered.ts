import { createHash } from "node:crypto";
import { type Block, narrow, partsOf, plain, textFrom } from "./markdown.ts";
import { CITATIONS, openingOf, REQUIREMENTS } from "./opening.ts";
import type { SpecRequirement } from "./spec.ts";

/** What a format's reader has accounted for. */
export interface Taken {
  ids: Set<string>;
  /** The blocks that open a requirement. */
  openers: Set<Block>;
  /** Those, and all that belongs to them. */
  blocks: Set<Block>;
  /** Whether an acceptance criterion is itself a requirement. */
  criteria?: boolean;
}

interface Section {
  title: string;
  level: number;
  parent?: Section;
  /** The forms in which it defines requirements. */
  forms: Set<string>;
}

const ASIDES =
  "notes?|assumptions?|questions?|issues?|entities|glossary|terms|terminology|definitions|(?:out.of|not in).scope|non.goals?|goals?|" +
  "exclusions|risks?|examples?|references?|see also|related|background|context|overview|introduction|purpose|rationale|contents|legend|" +
  "future(?: \\w+)?|deferred|renamed|dependenc(?:y|ies)|depends on|priority|status|owner|source|user stor(?:y|ies)|edge cases|todo|tbd|" +
  "备注|说明|假设|术语|背景|概述|风险|优先级|范围外|待定";
const ASIDE = `^[^\\p{L}]*(?:(?:key|open|known|technical|table of|implementation|design|additional) )?(?:${ASIDES})[*_]*`;
/** For what demands nothing. BMAD's domain and project-type chapters are groundwork, which its FRs then restate. */
const ASIDE_TITLE = new RegExp(
  `${ASIDE}(?: requirements)?(?: ?[:(*]| (?:and|&) |$)|\\p{L}[ -]specific requirements`,
  "iu",
);
const ASIDE_LABEL = new RegExp(`${ASIDE}:?[*_]*$`, "iu");
const ASIDE_ITEM = new RegExp(`${ASIDE}(?::|$)`, "iu");
const CRITERIA = /criteria|验收/i;
const WHOLLY_REQUIREMENTS =
  /^[^\p{L}]*(?:(?:non.?)?functional(?: requirements)?|requirements|N?FRs|非?功能性?需求)\W*$/iu;
const BINDING = /\b(?:must|shall)\b|必须|应当|不得|なければ/i;
const WISHED = /\b(?:should|can(?:not)?|may|needs? to|ha(?:s|ve) to|is able to)\b|需要|应该|支持|可以/i;
const NO_ID = /^(?:[\p{Pd}?]*|tbd|new|n\/a) ?\|/iu;
const OWN_ID = /-\w*\d|^\w*R\d/;
const NO_DEMAND = /\?$|^(?:none|n\/a)\W*$|^\[[^\]]*\]\([^)]*\)$|^[^\p{L}]*$/iu;
/** Stories, criteria, questions and decisions have ids too. */
const OTHER_KINDS = ["US", "AC", "Q", "OQ", "ADR"];

/** The requirements that stand among those with ids but have none, or have one that the format does not know. */
export function unnumberedIn(blocks: Block[], taken: Taken, file: string): SpecRequirement[] {
  const sections = sectionsOf(blocks, taken.openers);
  const found: SpecRequirement[] = [];
  let label = "";
  let skipUntil = 0;
  for (const [index, block] of blocks.entries()) {
    const text = plain(narrow(block.text)).replace(/^\[[ x]\] /i, "");
    // What a list or a table holds is said by the paragraph above it, or by its first row.
    if (block.kind === "heading") label = "";
    else if (block.isHeader || (block.kind === "text" && block.depth === 0)) label = text;
    const section = sections[index];
    if (index < skipUntil || !section || taken.blocks.has(block) || block.isHeader) continue;
    const isParagraph = block.kind === "text" && block.marker === undefined;
    const parts = isParagraph ? [] : partsOf(blocks, index);
    if (parts.some((part) => taken.openers.has(part))) continue;

    const opening = openingOf(block.text);
    const isOwnId =
      opening?.setOff && OWN_ID.test(opening.id) && text.includes(opening.id) && !taken.ids.has(opening.id);
    const cites = opening ? taken.ids.has(opening.id) : taken.ids.has(`${/^[A-Z]+-?\d+/.exec(text)}`);
    if (
      (block.kind === "heading" ? ASIDE_TITLE : ASIDE_ITEM).test(text) ||
      (opening?.setOff && OTHER_KINDS.includes(opening.prefix) && !taken.criteria)
    ) {
      skipUntil = index + 1 + parts.length;
      continue;
    }
    if (NO_DEMAND.test(text) || (cites && (opening?.setOff || !BINDING.test(text)))) continue;
    const place = { section, label, text, parts, next: blocks[index + 1], isOwnId: Boolean(isOwnId) };
    if (!demands(block, place, Boolean(taken.criteria))) continue;
    skipUntil = index + 1 + parts.length;
    const own = isOwnId ? opening.rest : block.text.replace(/^\[[ x]\] /i, "");
    const statement = block.kind === "row" ? own.replace(NO_ID, "") : own;
    found.push({
      id: isOwnId ? opening.id : idFor(statement),
      text: textFrom(statement, blocks, index, skipUntil),
      file,
      line: block.line,
    });
  }
  return found;
}

/** From its words, so that it stays the same when items around it come and go. */
export function idFor(statement: string): string {
  const words = statement
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
  return `U-${createHash("sha256").update(words).digest("hex").slice(0, 6).toUpperCase()}`;
}

function formOf({ kind, level, depth, marker }: Block): string {
  return `${kind} ${level} ${depth} ${marker === undefined}`;
}

/** The section that each block lies in. A heading lies in the one above it. */
function sectionsOf(blocks: Block[], openers: Set<Block>): Section[] {
  let current: Section = { title: "", level: 0, forms: new Set() };
  return blocks.map((block, index) => {
    while (block.kind === "heading" && current.parent && current.level >= block.level) current = current.parent;
    const section = current;
    if (openers.has(block)) section.forms.add(formOf(block));
    if (block.kind !== "heading") return section;
    const title = plain(narrow(block.text));
    // A document's title speaks of all of it, unless the document is one chapter.
    const telling = index > 0 || block.level > 1 || WHOLLY_REQUIREMENTS.test(title) || ASIDE_TITLE.test(title);
    current = { title: telling ? title : "", level: block.level, parent: section, forms: new Set() };
    return section;
  });
}

interface Place {
  section: Section;
  label: string;
  text: string;
  parts: Block[];
  next?: Block;
  isOwnId: boolean;
}

function demands(block: Block, { section, label, text, parts, next, isOwnId }: Place, criteria: boolean): boolean {
  const titles: string[] = [];
  for (let at: Section | undefined = section; at; at = at.parent) titles.push(at.title);
  const lists = (title: string): boolean => REQUIREMENTS.test(title) && (criteria || !CRITERIA.test(title));
  const cites = (title: string): boolean => CITATIONS.test(title) && (REQUIREMENTS.test(title) || !titles.some(lists));
  const hasPeers = section.forms.has(formOf(block));
  if (ASIDE_LABEL.test(label) || cites(section.title) || /traceab|追溯/i.test(section.title)) return false;
  const within = titles.some(lists) && !titles.some((title) => ASIDE_TITLE.test(title) || cites(title));
  const inChapter = titles.some((title) => /functional|功能/i.test(title));

  if (block.kind === "heading") {
    const binds = parts.some((part) => BINDING.test(part.text));
    const holds = binds || (within && parts.some((part) => part.depth > 0 || WISHED.test(part.text)));
    return hasPeers && holds && !lists(text) && !cites(text);
  }
  if (block.kind === "row") {
    if (hasPeers && (NO_ID.test(text) || isOwnId)) return true;
    return !hasPeers && within && (isOwnId || REQUIREMENTS.test(label) || BINDING.test(text));
  }
  if (block.marker === undefined) {
    const introduces = next && (next.depth > block.depth || next.kind === "row" || next.level > section.level);
    const aboutTheSpec = text.endsWith(":") || REQUIREMENTS.test(text) || /\bfollowing\b|RFC ?2119/i.test(text);
    const isTitled = inChapter && section.forms.size === 0 && /^\*\*[^*]+\*\*:? \S/.test(block.text);
    return (within || hasPeers) && (isOwnId || ((isTitled || BINDING.test(text)) && !introduces && !aboutTheSpec));
  }
  const isListed = lists(section.title) || (label.length < 40 && lists(label)) || inChapter;
  return hasPeers || (within && (isListed || isOwnId || BINDING.test(text) || WISHED.test(text)));
}
