import { z } from "zod";
import { Problem } from "../../domain/errors/problem.ts";
import { withFields } from "../../domain/lists.ts";
import type { KeptFinding } from "../../domain/outputs/finding.ts";
import { Text } from "../../domain/outputs/plan.ts";
import { requestText } from "../../expert/brief/brief.ts";
import { leftOutOf } from "../../expert/left-out.ts";
import type { Step, StepResult } from "../../expert/step.ts";
import { fitDiffs, readDiffs } from "../shared/diff.ts";
import { promptOf } from "../templates.ts";
import { type Examination, examine, Result, renderReview } from "./change.ts";
import { judgeReview } from "./judge.ts";
import { lastReview } from "./last-review.ts";
import { marksOf } from "./news.ts";
import { repeats, whatStands } from "./repeats.ts";
import { FixableFinding, withSuggestion } from "./suggesting.ts";

const MAX_FILES = 300;

const PullResult = Result.extend({
  findings: z.array(FixableFinding),
  upheld: z.array(Text).default([]).describe("The ids of those already reported that still hold"),
});

/** Reads a change and runs none of it, so it is safe on a fork's. */
export const pullReview: Step = {
  async run(context) {
    const { repository, state } = context;
    const changes = await repository.changedPaths(state.base.sha, state.head);
    if (changes.length === 0) throw new Problem("usage", "There is no change to review.", "Cancel this review.");
    if (changes.length > MAX_FILES) {
      throw new Problem(
        "usage",
        `The change has ${changes.length} files, and a review takes ${MAX_FILES} at most.`,
        "Split it.",
      );
    }
    // GitHub takes a comment only on a line of its own diff, which has three lines of context.
    const diffs = await readDiffs(repository, state.base.sha, state.head, changes, 3);
    const last = await lastReview(context, diffs);
    const { reported = [], reverted = [] } = last ?? {};
    const focus = state.request.asked;
    const isUnchanged = last?.news?.length === 0 && reverted.length === 0;
    // A new focus is a reason to read the same change again.
    const news = isUnchanged && focus && focus !== last.focus ? undefined : last?.news;
    const since = last && news && { head: last.head, files: news.length + reverted.length };

    const withRow = (finding: KeptFinding): KeptFinding => {
      const rows = diffs.find(({ path }) => path === finding.file)?.rows ?? [];
      return { ...finding, row: rows.findIndex(({ line }) => line === finding.line) };
    };
    const upheld = new Set<string>();
    const conclude = ({ findings, settled, dropped, withdrawn: unplaced }: Examination): StepResult => {
      const { standing, closed, withdrawn } = whatStands(reported, { upheld, settled });
      return {
        output: {
          kind: "review",
          findings: findings.map(withRow),
          standing: standing.map(withRow),
          closed,
          since,
          read: marksOf(diffs),
          dropped,
          withdrawn: [...unplaced, ...withdrawn],
        },
        ending: judgeReview([...standing, ...findings], () => ({ tasks: [], byQa: false }), new Set()),
      };
    };
    if (news && isUnchanged) {
      for (const { finding } of reported) upheld.add(finding.id);
      return conclude({ findings: [], settled: [], dropped: 0, withdrawn: [] });
    }
    const earlier = reported.map(({ finding }) => finding);
    return examine(context, {
      prompt: promptOf(context, "analyst", "analyst-pull-request"),
      brief: [
        ["pull_request", requestText(state)],
        ["focus", focus],
        [news ? "new_since_the_last_review" : "diff", fitDiffs(news ?? diffs, await leftOutOf(context))],
        ["no_longer_part_of_the_change", reverted.slice(0, MAX_FILES).join("\n")],
        ["files_of_the_whole_change", news && changes.join("\n")],
        ["already_reported", withFields(earlier, "id", "file", "line", "severity", "impact")],
      ],
      diffs,
      result: PullResult,
      screen(result) {
        for (const id of result.upheld) upheld.add(id);
        return result.findings.flatMap((finding) => {
          const again = reported.find((each) => repeats(finding, each));
          if (again) upheld.add(again.finding.id);
          const applies = finding.category !== "unrequested" || finding.severity === "Critical";
          return applies && !again ? withSuggestion(finding, diffs) : [];
        });
      },
      conclude,
    });
  },
  render: renderReview,
};
