import type { State } from "../../pipeline/state.ts";
import { fit, inline, paragraph } from "../../text/escape.ts";
import { findingLine } from "../sections/attention.ts";
import { remarksOf } from "../sections/plan.ts";
import { costLine } from "../sections/summary.ts";

const MOST_INLINE = 30;
const ORDER = ["Critical", "High", "Medium", "Low"];

export interface Review {
  commit: string;
  body: string;
  /** The body if GitHub refuses the comments. By default they move into it. */
  bodyAlone?: string;
  /** `line` is the last of a range. */
  comments: { path: string; startLine?: number; line: number; body: string }[];
}

/** The one review that the review flow posts. */
export function reviewOf(state: State): Review {
  const [unit] = state.units.values();
  const output = unit?.latest?.kind === "review" ? unit.latest : undefined;
  const findings = (output?.findings ?? []).toSorted((a, b) => ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity));
  // GitHub takes a comment only on a line of the diff.
  const onLines = findings.filter(({ outside }) => !outside).slice(0, MOST_INLINE);
  const sections = [
    `## Dev-Genius review: ${inline(unit?.verdict?.summary ?? "")}`,
    `This is a reading of the change at ${state.head.slice(0, 10)}. None of its code was run. ${costLine(state)}.`,
    ...remarksOf(state).map((remark) => `- ${inline(remark, 500)}`),
    ...findings.filter((finding) => !onLines.includes(finding)).map((finding) => `- ${findingLine(finding)}`),
    ...(output?.withdrawn ?? []).map((text) => `- Reported, then withdrawn: ${inline(text, 700)}`),
  ];
  return {
    commit: state.head,
    body: fit(sections, 20_000, "The rest is on the run's board."),
    comments: onLines.map(({ file, line, severity, category, impact, fix }) => ({
      path: file,
      line,
      body: `**${severity}** (${category})\n\n${paragraph(impact, 600)}\n\n**Fix:** ${inline(fix, 400)}`,
    })),
  };
}
