import { type Before, type Block, narrow, plain, splitAt, textFrom } from "../markdown.ts";
import { endingOf } from "../sentences.ts";
import type { Reading } from "../spec.ts";
import { idFor, unnumberedIn } from "../unnumbered.ts";

const REQUIREMENT_WORD =
  /(?:requirement|\breq|requisito|requerimiento|exigence|anforderung|требование|需求|要求|要件|요구 ?사항|yêu cầu)[\s#.-]*$/i;
/** A number after at most a few words: "Requirement 1", "要件1:", "REQ-1", "1. Title". */
const NUMBERED = /^([^\d:]{0,32})(\d{1,4}(?:\.\d{1,3})*[a-z]?)(?![a-z\d])/i;
const CRITERIA =
  /^[^\p{L}]{0,12}(?:acceptance|criteri|crit[ée]rios|critères|akzeptanz|abnahme|критерии|tiêu chí|验收|驗收|接受标准|受け?入れ?|수용|인수|승인 기준)/iu;
/** A criterion whose number is no list marker: "1.2 WHEN", "**3a.** WHEN", "AC-2: WHEN". */
const OWN_NUMBER = /^(?:\[[ x]\] )?\**(?:AC[- ]?(\d+(?:\.\d+)*)|(\d+(?:\.\d+)+[a-z]?|\d+[a-z]?(?=[.)])))[.):*]*\s+/i;

/** The sections of a bugfix spec that must hold afterwards. Their items carry their whole number. */
const BUGFIX_SECTION = /^(?:expected|unchanged) behaviou?r \((?:correct|regression)/i;
const CONDITION = /^\**(?:WHEN|IF|WHILE|WHERE|GIVEN|THE)\b/;

const NONE = { criteria: [], others: [] };

interface Group {
  number: string;
  heading: Block;
  /** The heading says "Requirement", in some language. */
  named: boolean;
  body: Block[];
}

function groupsIn(blocks: Block[]): Group[] {
  const groups: Group[] = [];
  let open: Group | undefined;
  for (const block of blocks) {
    if (block.kind === "heading") {
      const title = plain(narrow(block.text));
      const [, words = "", number] = NUMBERED.exec(title) ?? [];
      const named = REQUIREMENT_WORD.test(words);
      if (open && block.level <= open.heading.level) open = undefined;
      if (BUGFIX_SECTION.test(title)) {
        open = { number: "", heading: block, named: false, body: [] };
        groups.push(open);
        continue;
      }
      if (number && !CRITERIA.test(title) && (named || !open?.named)) {
        open = { number, heading: block, named, body: [] };
        groups.push(open);
        continue;
      }
    }
    open?.body.push(block);
  }
  return groups;
}

function isLabel({ kind, text }: Block): boolean {
  const title = plain(narrow(text));
  return (
    CRITERIA.test(title) &&
    (kind === "heading" || (title.length < 40 && /^\*\*|:$/.test(narrow(text))) || /^acceptance criteria$/i.test(title))
  );
}

function isCriterion(block: Block, depth: number): boolean {
  return (
    block.kind === "text" && block.depth <= depth && (Boolean(block.marker) || OWN_NUMBER.test(narrow(block.text)))
  );
}

/** The criteria of one requirement, as indexes into its body. Other numbered lists there are not criteria. */
function criteriaOf({ body, named, heading }: Group): { criteria: number[]; others: number[] } {
  const labelAt = body.findIndex(isLabel);
  const label = body[labelAt];
  const depth = (label?.depth ?? 0) + 1;
  const numbered: number[] = [];
  const bullets: number[] = [];
  const paragraphs: number[] = [];
  let aside = false;
  let last = 0;
  for (const [index, block] of body.entries()) {
    if (index <= labelAt) continue;
    if (block.kind === "text" && block.depth === 0 && CONDITION.test(block.text)) paragraphs.push(index);
    if (isLabel(block)) aside = false;
    else if (isCriterion(block, depth)) {
      // After a subtitle, a list that counts on is more criteria, and one that starts again is something else.
      if (aside && block.marker && Number(block.marker) <= last) last = Number.POSITIVE_INFINITY;
      else {
        numbered.push(index);
        last = Number(block.marker);
        aside = false;
      }
    } else if (block.depth < depth)
      aside = numbered.length + bullets.length > 0 || (block.kind === "heading" && block.level <= (label?.level ?? 0));
    else if (!aside && block.depth === depth && block.marker === "") bullets.push(index);
  }
  // In a language that is not listed here, criteria still have the keywords of their template.
  if (!label && !named && !numbered.some((index) => /\b(?:SHALL|WHEN|THEN)\b/.test(`${body[index]?.text}`)))
    return NONE;
  // "REQ-1" above plain bullets is a requirement's own id.
  if (!label && /req-/i.test(heading.text) && numbered.length === 0) return NONE;
  // Where forms are mixed, the first of these gives the numbers. Bullets below a paragraph are part of it.
  const criteria = [numbered, paragraphs, bullets].find(({ length }) => length > 0) ?? [];
  const [firstParagraph = body.length] = paragraphs;
  const loose = bullets.filter((index) => index < firstParagraph && (label || CONDITION.test(`${body[index]?.text}`)));
  return { criteria, others: criteria === bullets ? [] : [...(criteria === numbered ? paragraphs : []), ...loose] };
}

/** Whether a line inside a paragraph is the next criterion, and not a reference that wrapped. */
function opensCriterion(line: string, { previous, item }: Before): boolean {
  if (!/^\**(?:\d+\.\d+\.?\** [A-Z]|\d{1,2}[a-z]?\.\** |AC-?\d)/.test(line)) return false;
  const [rest, first] = [line, item.text.slice(0, 300)].map((text) => narrow(text).replace(OWN_NUMBER, ""));
  const ending = endingOf(previous);
  if (ending === "runs-on") return false;
  if (CONDITION.test(`${rest}`)) return true;
  return !CONDITION.test(`${first}`) || (ending === "finished" && !/^\p{Ll}/u.test(`${rest}`));
}

export function looksLikeKiro(blocks: Block[]): boolean {
  const hasOwnId = (block: Block | undefined): boolean => /^\W{0,8}(?:N?FR|REQ)-?\d/i.test(`${block?.text}`);
  return groupsIn(blocks).some(
    (group) =>
      group.named &&
      !hasOwnId(group.heading) &&
      criteriaOf(group).criteria.some((index) => !hasOwnId(group.body[index])),
  );
}

/** Criterion M of requirement N is `N.M`, as Kiro's tasks cite it. */
export function readKiro(parsed: Block[], file: string): Reading {
  const reading: Reading = { requirements: [], unnumbered: [], notes: [] };
  const blocks = splitAt(parsed, opensCriterion);
  const taken = { ids: new Set<string>(), openers: new Set<Block>(), blocks: new Set<Block>(), criteria: true };
  for (const group of groupsIn(blocks)) {
    const { body, number } = group;
    const { criteria, others } = criteriaOf(group);
    const all = [...criteria, ...others].sort((a, b) => a - b);
    const ends = new Map(all.map((index, place) => [index, all[place + 1]]));
    if (group.named || all.length > 0) for (const block of [group.heading, ...body]) taken.blocks.add(block);
    for (const index of others) {
      const { text = "", line = 0 } = body[index] ?? {};
      reading.unnumbered.push({ id: idFor(text), text: textFrom(text, body, index, ends.get(index)), file, line });
    }
    if (criteria.length === 0 && group.named)
      reading.notes.push(`Requirement ${number} (${file}:${group.heading.line}) has no acceptance criteria to count.`);
    // Bullets, and items that are all written "1.", are numbered by their place.
    const byPlace = criteria.length > 1 && new Set(criteria.map((index) => body[index]?.marker)).size === 1;
    for (const [place, index] of criteria.entries()) {
      const block = body[index];
      if (!block) continue;
      taken.openers.add(block);
      const own = block.marker ? null : OWN_NUMBER.exec(narrow(block.text));
      const item = own?.[1] ?? own?.[2] ?? ((!byPlace && block.marker) || `${place + 1}`);
      reading.requirements.push({
        id: !number || item.startsWith(`${number}.`) ? item : `${number}.${item}`,
        text: textFrom(block.text.slice(own?.[0].length), body, index, ends.get(index)),
        file,
        line: block.line,
      });
    }
  }
  return { ...reading, unnumbered: [...reading.unnumbered, ...unnumberedIn(blocks, taken, file)] };
}
