import type { Finding } from "../domain/finding.ts";
import type { OutputOf } from "../domain/outputs.ts";
import { at } from "../domain/plan.ts";
import { accepted, type State } from "../pipeline/state.ts";
import { allowancesOf, remarksOf } from "./plan.ts";
import { code, inline } from "./text.ts";

export function findingLine(finding: Finding): string {
  return `**${finding.severity}** ${code(at(finding))}: ${inline(finding.impact, 500)} Fix: ${inline(finding.fix, 500)}`;
}

/** Everything in a finished run that the gates let through but a reviewer should know, as Markdown lines. */
export function attentionLines(state: State, { proof }: OutputOf<"coverage">): string[] {
  const short = (text: string): string => inline(text, 500);
  const lines = [
    ...(state.unsandboxed ? ["**Commands ran without the sandbox.**"] : []),
    ...accepted(state, "rescan").flatMap(({ gaps }) =>
      gaps.map(({ requirement, gap }) => `The rescan doubts ${short(`${requirement}: ${gap}`)}`),
    ),
    ...allowancesOf(state, code, short).map((line) => `Approved with the plan. ${line}`),
    ...proof.findings.map(({ file, message }) => `${file ? `${code(file)}: ` : ""}${short(message)}`),
    ...accepted(state, "work").flatMap(({ task, reopened }) =>
      reopened.map((reason) => `${task} reopened its tests after red: ${short(reason)}`),
    ),
    ...accepted(state, "verification").flatMap(({ bugs }) =>
      bugs.map(
        (bug) => `**${bug.priority}** ${short(`${bug.title}. Expected: ${bug.expected} Actual: ${bug.actual}`)}`,
      ),
    ),
    ...accepted(state, "review").flatMap(({ findings }) => findings.map(findingLine)),
    ...remarksOf(state).map(short),
  ];
  return [...new Set(lines)];
}
