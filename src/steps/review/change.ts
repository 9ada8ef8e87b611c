import { z } from "zod";
import { Finding, type KeptFinding } from "../../domain/outputs/finding.ts";
import { Text } from "../../domain/outputs/plan.ts";
import type { Section } from "../../expert/brief/brief.ts";
import { consult, remarkFields } from "../../expert/consult.ts";
import { latest } from "../../expert/lookups.ts";
import { type Pages, reject, type StepContext, type StepResult } from "../../expert/step.ts";
import { readingTools } from "../../expert/tools.ts";
import type { State, Unit } from "../../pipeline/state.ts";
import { findingLine } from "../../report/sections/attention.ts";
import { inline } from "../../text/escape.ts";
import { diffTool, type FileDiff } from "../shared/diff.ts";
import { listed, unitPages } from "../shared/pages.ts";
import { afterPlacing, placingRequest, type Settlement, siftFindings } from "./judge.ts";

// What the review of a run's own work and the review of any pull request share.

const Settled = z.object({
  id: Text,
  mendedIn: Text.optional().describe("The file whose change mends it. Leave it out if the finding was mistaken"),
  why: Text,
});
export const Result = z.object({
  findings: z.array(Finding),
  settled: z.array(Settled).default([]).describe("Earlier findings, by id, that you no longer report"),
  ...remarkFields,
});

/** What the analyst found in one conversation. */
export interface Examination {
  findings: KeptFinding[];
  settled: Settlement[];
  dropped: number;
  withdrawn: string[];
}

interface Reading<Found> {
  prompt: string;
  brief: Section[];
  diffs: FileDiff[];
  result: z.ZodType<Found>;
  /** The findings that can apply to this kind of change. */
  screen?(found: Found): Finding[];
  conclude(examination: Examination): StepResult;
}

/** Has the analyst read the change. A Critical or High finding outside it goes back once, to be placed. */
export async function examine<Found extends z.infer<typeof Result>>(
  context: StepContext,
  { prompt, brief, diffs, result: schema, screen, conclude }: Reading<Found>,
): Promise<StepResult> {
  let unplaced: Examination | undefined;
  const result = await consult(context, {
    prompt,
    brief,
    tools: [...(await readingTools(context)), diffTool(diffs)],
    result: schema,
    async judge(found) {
      const { findings: reported, settled } = found;
      const findings = siftFindings(screen?.(found) ?? reported, diffs);
      const examination = { findings, settled, dropped: reported.length - findings.length, withdrawn: [] };
      if (unplaced) {
        const placed = afterPlacing(unplaced.findings, findings, settled);
        return conclude({ ...examination, ...placed, settled: [...settled, ...unplaced.settled] });
      }
      const requests = findings.filter(({ outside }) => outside).map((finding) => placingRequest(finding, diffs));
      if (requests.length === 0) return conclude(examination);
      unplaced = examination;
      return reject("A finding is outside the change", requests);
    },
  });
  // However the conversation broke off, what it had found stands.
  return unplaced && !result.output ? conclude(unplaced) : result;
}

export function renderReview(state: State, unit: Unit): Pages {
  const output = latest(unit, "review");
  const sections = [
    listed("Findings", output?.findings, findingLine),
    listed("Reported earlier, and still open", output?.standing, findingLine),
    listed("Withdrawn", output?.withdrawn, (text) => inline(text, 1000)),
    output?.dropped && `${output.dropped} more were dropped as unsure, or as minor and outside the change.`,
  ];
  return unitPages("Review", state, unit, sections, ["review", "final-review", "review-again", "pull-review"]);
}
