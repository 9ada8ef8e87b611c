import { Problem } from "../../domain/errors/problem.ts";
import { requestText } from "../../expert/brief/brief.ts";
import { leftOutOf } from "../../expert/left-out.ts";
import type { Step } from "../../expert/step.ts";
import { fitDiffs, readDiffs } from "../shared/diff.ts";
import { promptOf } from "../templates.ts";
import { examine, renderReview } from "./change.ts";
import { judgeReview } from "./judge.ts";

const MAX_FILES = 300;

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
    return examine(context, {
      prompt: promptOf(context, "analyst", "analyst-pull-request"),
      brief: [
        ["pull_request", requestText(state)],
        ["diff", fitDiffs(diffs, await leftOutOf(context))],
      ],
      diffs,
      applies: ({ category, severity }) => category !== "unrequested" || severity === "Critical",
      conclude: ({ findings, dropped, withdrawn }) => ({
        output: { kind: "review", findings, dropped, withdrawn },
        ending: judgeReview(findings, () => ({ tasks: [], byQa: false }), new Set()),
      }),
    });
  },
  render: renderReview,
};
