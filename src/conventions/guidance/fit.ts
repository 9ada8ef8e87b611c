import type { Guide } from "./find.ts";
import { type Part, sectionsOf } from "./markdown.ts";

const BYTES_PER_TOKEN = 3.5;
/** What a file leaves for the less specific ones that follow it, if they need as much. */
const SHARE_OF_THE_REST = 1 / 3;
/** Of a file for people, the sections that bear on a change get the room first. */
const ABOUT_THE_CODE = /style|convention|standard|guideline|test|lint|format|commit|pull request|changelog|document/i;
/** And these are of no use to one. */
const ABOUT_THE_PEOPLE =
  /conduct|report|issues?\b|question|support|releas|publish|licen[cs]|\bCLA\b|certificate|sponsor|thank|contact|community|vulnerab|\bfork|\bclon|governance|contents/i;

export interface Fitted {
  /** Each file under a line with its name. */
  text: string;
  /** The files of which some or all is missing, with the headings of that. */
  cut: { path: string; headings: string[] }[];
}

// In bytes, so that a script with more tokens to the letter is counted fairly.
const sizeOf = (text: string): number => Buffer.byteLength(text) + 2;
const total = (parts: Part[]): number => parts.reduce((sum, { text }) => sum + sizeOf(text), 0);

/** As much of the guides as the budget takes, in their order and in whole sections. */
export function fitGuidance(guides: Guide[], tokens: number): Fitted {
  const files = withoutRepeats(guides);
  const shown: string[] = [];
  const cut: Fitted["cut"] = [];
  let room = tokens * BYTES_PER_TOKEN;
  for (const [index, { path, scope, forPeople, parts }] of files.entries()) {
    const title = `== ${path}${scope && ` (for ${scope})`}`;
    const rest = files.slice(index + 1).flatMap((later) => (later.forPeople ? [] : later.parts));
    const reserved = Math.min(total(rest), room * SHARE_OF_THE_REST);
    const kept = within(parts, room - reserved - sizeOf(title), forPeople);
    const missing = parts.filter((part) => kept.get(part) !== part.text);
    if (missing.length > 0) cut.push({ path, headings: missing.flatMap(({ heading }) => heading || []) });
    if (kept.size === 0) continue;
    const text = `${title}\n${parts.flatMap((part) => kept.get(part) ?? []).join("\n\n")}`;
    shown.push(text);
    room -= sizeOf(text);
  }
  return { text: shown.join("\n\n"), cut };
}

/** One file is often a copy of another, with a title of its own. */
function withoutRepeats(guides: Guide[]): (Guide & { parts: Part[] })[] {
  const said = new Set<string>();
  return guides.map((guide) => {
    const keyOf = ({ text }: Part, index: number): string =>
      `${guide.scope}\0${(index === 0 ? text.replace(/^# .*/, "") : text).replace(/\s+/g, " ").trim()}`;
    const all = sectionsOf(guide.text).filter(
      ({ heading }) => !guide.forPeople || ABOUT_THE_CODE.test(heading) || !ABOUT_THE_PEOPLE.test(heading),
    );
    const fresh = all.filter((part, index) => !said.has(keyOf(part, index)));
    for (const key of all.map(keyOf)) said.add(key);
    return { ...guide, parts: fresh };
  });
}

/** The text that is kept of each section. */
function within(parts: Part[], room: number, forPeople = false): Map<Part, string> {
  const isFirst = ({ heading }: Part): number => Number(forPeople && ABOUT_THE_CODE.test(heading));
  const ordered = parts.toSorted((a, b) => isFirst(b) - isFirst(a));
  const kept = new Map<Part, string>();
  let left = room;
  for (const part of ordered) {
    if (sizeOf(part.text) > left) continue;
    kept.set(part, part.text);
    left -= sizeOf(part.text);
  }
  // A file that is one long section would otherwise give nothing.
  const long = left > room / 2 ? ordered.find((part) => !kept.has(part)) : undefined;
  const stop = long?.stops.findLast((at) => at < left && sizeOf(long.text.slice(0, at)) <= left);
  return long && stop ? kept.set(long, long.text.slice(0, stop)) : kept;
}
