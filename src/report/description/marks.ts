import { createHash } from "node:crypto";
import { paragraphs } from "../../text/wording.ts";

// Both marks around the report hold a short digest of each of its lines. So either is enough to tell the report from
// what people wrote, even inside it.

const START = /<!-- dev-genius:report ([\w+/]*) -->/;
const END = /<!-- dev-genius:end-of-report ([\w+/]*) -->/;
const BOX = /^(\s*(?:[-*+]|\d+[.)]) +)\[[ xX]\]/;
const TICKED = /^\s*(?:[-*+]|\d+[.)]) +\[[xX]\]/;

export const AWAITS_DECISION = "<!-- dev-genius:awaits-decision -->";

/** What people have in a description. `ticked` are boxes of the report itself, which a team's layout may have. */
export interface Theirs {
  above: string;
  below: string;
  ticked: string[];
}

/** The whole description. A ticked box that the report no longer has is kept below it. */
export function around(report: string, { above, below, ticked }: Theirs, awaitsDecision: boolean): string {
  const lines = report.split("\n");
  const digests = lines
    .filter((line) => line.trim())
    .map(digestOf)
    .join("");
  const ticks = new Map(ticked.map((line) => [digestOf(line), line.trimEnd()]));
  const kept = lines.map((line) => (BOX.test(line) && ticks.get(digestOf(line))) || line);
  const lost = [...ticks.values()].filter((line) => !kept.includes(line));
  return paragraphs(
    above,
    `<!-- dev-genius:report ${digests} -->\n${kept.join("\n")}`,
    `${awaitsDecision ? AWAITS_DECISION : ""}<!-- dev-genius:end-of-report ${digests} -->`,
    lost.join("\n"),
    below,
  );
}

/** Undefined if neither mark is there. */
export function theirsIn(description: string): Theirs | undefined {
  const body = description.replaceAll(AWAITS_DECISION, "");
  const [start, end] = [START.exec(body), END.exec(body)];
  const digests = (start ?? end)?.[1]?.match(/.{4}/g);
  if (!digests) return undefined;
  const from = start?.index ?? 0;
  const to = end && end.index > from ? end.index : body.length;
  const unmarked = (text: string): string => text.replace(START, "").replace(END, "");
  const lines = unmarked(body.slice(from, to)).split("\n");
  const isOurs = (line: string): boolean => {
    const index = line.trim() ? digests.indexOf(digestOf(line)) : -1;
    return index >= 0 && digests.splice(index, 1).length > 0;
  };
  // People's lines can equal ours, so ours are counted off from the mark that is left.
  const ours = start ? lines.map(isOurs) : lines.toReversed().map(isOurs).reverse();
  return sortOut(unmarked(body.slice(0, from)), lines, ours, unmarked(body.slice(to)));
}

/** What people wrote among the report's lines moves to just below it. */
export function sortOut(before: string, lines: string[], ours: boolean[], after: string): Theirs {
  const runs: string[][] = [[]];
  for (const [index, line] of lines.entries()) ours[index] ? runs.push([]) : runs.at(-1)?.push(line);
  const tidy = (text: string): string => text.replace(/^\s*\n/, "").trimEnd();
  const [first = "", ...rest] = runs.map((run) => tidy(run.join("\n")));
  return {
    above: paragraphs(tidy(before), first),
    below: paragraphs(...rest, tidy(after)),
    ticked: lines.filter((line, index) => ours[index] && TICKED.test(line)),
  };
}

function digestOf(line: string): string {
  return createHash("sha256").update(line.replace(BOX, "$1[ ]").trim()).digest("base64").slice(0, 4);
}
