import { z } from "zod";
import { defineTool, type Tool, ToolError } from "../../agent/tool.ts";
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
import type { FileDiff } from "../shared/diff.ts";
import { listed, unitPages } from "../shared/pages.ts";
import { afterPlacing, placingRequest, type Settlement, siftFindings } from "./judge.ts";

// What the review of a run's own work and the review of any pull request share.

const Settled = z.object({
  id: Text,
  mendedIn: Text.optional().describe("The file whose change mends it. Leave it out if the finding was mistaken"),
  why: Text,
});
const Result = z.object({
  findings: z.array(Finding),
  settled: z.array(Settled).default([]).describe("Earlier findings, by id, that you no longer report"),
  ...remarkFields,
});

/** What the analyst found in one conversation. */
interface Examination {
  findings: KeptFinding[];
  settled: Settlement[];
  dropped: number;
  withdrawn: string[];
}

interface Reading {
  prompt: string;
  brief: Section[];
  diffs: FileDiff[];
  /** Whether a finding can apply to this kind of change. */
  applies?(finding: Finding): boolean;
  conclude(examination: Examination): StepResult;
}

/** Has the analyst read the change. A Critical or High finding outside it goes back once, to be placed. */
export async function examine(
  context: StepContext,
  { prompt, brief, diffs, applies = () => true, conclude }: Reading,
): Promise<StepResult> {
  let unplaced: Examination | undefined;
  const result = await consult(context, {
    prompt,
    brief,
    tools: [...(await readingTools(context)), diffTool(diffs)],
    result: Result,
    async judge({ findings: reported, settled }) {
      const findings = siftFindings(reported.filter(applies), diffs);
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

const BRIEF_CHARS = 60_000;
const PART_CHARS = 30_000;

export function fitDiffs(diffs: FileDiff[], leftOut: (path: string) => boolean = () => false): string {
  let room = BRIEF_CHARS;
  const parts = diffs.map(({ path, text }) => {
    if (leftOut(path)) return `== ${path} (vendored or generated; use read_diff if it matters)`;
    if (text.length > room) return `== ${path} (too long to show here; use read_diff)`;
    room -= text.length;
    return text;
  });
  return parts.join("\n\n");
}

function diffTool(diffs: FileDiff[]): Tool {
  return defineTool({
    name: "read_diff",
    description: "Read the diff of a file that the brief does not show.",
    input: z.object({ path: z.string(), part: z.number().int().min(1).default(1) }),
    async run({ path, part }) {
      const text = diffs.find((diff) => diff.path === path)?.text;
      if (!text) throw new ToolError(`${path} is not in the change.`);
      return `${text.slice((part - 1) * PART_CHARS, part * PART_CHARS)}\n(part ${part} of ${Math.ceil(text.length / PART_CHARS)})`;
    },
  });
}

export function renderReview(state: State, unit: Unit): Pages {
  const output = latest(unit, "review");
  const sections = [
    listed("Findings", output?.findings, findingLine),
    listed("Withdrawn", output?.withdrawn, (text) => inline(text, 1000)),
    output?.dropped && `${output.dropped} more were dropped as unsure, or as minor and outside the change.`,
  ];
  return unitPages("Review", state, unit, sections, ["review", "final-review", "pull-review"]);
}
