import { z } from "zod";
import { defineTool, type Tool, ToolError } from "../../agent/tool.ts";
import { page } from "../../blackboard/pages.ts";
import { Finding } from "../../domain/finding.ts";
import type { State, Unit } from "../../pipeline/state.ts";
import { findingLine } from "../../report/attention.ts";
import type { FileDiff } from "../shared/diff.ts";
import { remarkFields } from "../shared/expert/consult.ts";
import { latest } from "../shared/lookups.ts";
import { listed, unitIndex, verdictLine } from "../shared/pages.ts";
import type { Pages } from "../step.ts";

// What the review of a run's own work and the review of any pull request share.

export const ReviewResult = z.object({ findings: z.array(Finding), ...remarkFields });

const BRIEF_CHARS = 60_000;
const PART_CHARS = 30_000;

export function fitDiffs(diffs: FileDiff[]): string {
  let room = BRIEF_CHARS;
  const parts = diffs.map(({ path, text }) => {
    if (text.length > room) return `== ${path} (too long to show here; use read_diff)`;
    room -= text.length;
    return text;
  });
  return parts.join("\n\n");
}

export function diffTool(diffs: FileDiff[]): Tool {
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
  const dropped = output?.dropped ? `${output.dropped} more were dropped as unsure or outside the change.` : "";
  const report = page(unit.key, verdictLine(unit), listed("Findings", output?.findings.map(findingLine)), dropped);
  return {
    index: page("Review", unitIndex(state, "review", "final-review", "pull-review")),
    others: { [`${unit.key}.md`]: report },
  };
}
