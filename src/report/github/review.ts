import { type KeptFinding, SEVERITIES } from "../../domain/outputs/finding.ts";
import type { State } from "../../pipeline/state.ts";
import { proseAndCode } from "../../text/blocks.ts";
import { fence, fit, inline, markdown, paragraph } from "../../text/escape.ts";
import { suggestionBlock } from "../../text/suggestion-block.ts";
import { paragraphs } from "../../text/wording.ts";
import { findingLine } from "../sections/attention.ts";
import { remarksOf } from "../sections/plan.ts";
import { sinceLastReview } from "../sections/review.ts";
import { costLine } from "../sections/summary.ts";

const MOST_INLINE = 30;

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
  const findings = (output?.findings ?? []).toSorted(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
  // GitHub takes a comment only on a line of the diff.
  const onLines = findings.filter(({ outside }) => !outside).slice(0, MOST_INLINE);
  const sections = [
    `## Dev-Genius review: ${inline(unit?.verdict?.summary ?? "")}`,
    `This is a reading of the change at ${state.head.slice(0, 10)}. None of its code was run. ${costLine(state)}.`,
    state.request.asked ? `**Focus:** ${inline(state.request.asked, 500)}` : "",
    ...(output ? sinceLastReview(output, markdown()) : []),
    ...remarksOf(state).map((remark) => `- ${inline(remark, 500)}`),
    ...findings.filter((finding) => !onLines.includes(finding)).map((finding) => `- ${findingLine(finding)}`),
    ...(output?.withdrawn ?? []).map((text) => `- Reported, then withdrawn: ${inline(text, 700)}`),
  ];
  return {
    commit: state.head,
    body: fit(sections, 20_000, "The rest is on the run's board."),
    comments: onLines.map(commentOn),
  };
}

function commentOn(finding: KeptFinding): Review["comments"][number] {
  const { file: path, line, severity, category, impact, fix, suggestion } = finding;
  const words = paragraphs(
    `**${severity}** (${category})`,
    paragraph(impact, 600),
    "**Fix**",
    proseAndCode(fix, 2_000),
  );
  const block = suggestion && suggestionBlock(suggestion.newLines);
  if (!block)
    return { path, line, body: paragraphs(words, suggestion && fence(suggestion.newLines.join("\n"), "", 2_000)) };
  const startLine = suggestion.line < suggestion.lastLine ? suggestion.line : undefined;
  return { path, startLine, line: suggestion.lastLine, body: paragraphs(words, block) };
}
