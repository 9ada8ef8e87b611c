import type { Thread } from "../../github/commands/trigger.ts";
import { pullState } from "../../github/merge.ts";
import { pullRequestOf, workBranch } from "../../pipeline/state.ts";
import { latestRun } from "../orders.ts";
import { Run } from "../run.ts";
import { sweep } from "../sweep.ts";
import type { GitHubHost } from "./host.ts";

// What happens to a run on GitHub other than commands: pushes, and the closing of its issue or pull request.

export const ISSUE_CLOSED = "The issue was closed";

/** The run that a comment on this issue or pull request is about. A pull request's reviews are runs of its own number. */
export async function runFor(
  host: GitHubHost,
  { number, pull_request }: Pick<Thread, "number" | "pull_request">,
  reviewing = false,
): Promise<Run | null> {
  if (pull_request && !reviewing) {
    const { api, repo } = host.github;
    const { head, base } = (await api.pulls.get({ ...repo, pull_number: number })).data;
    const own = head.repo?.full_name === base.repo.full_name && (await runOfBranch(host, head.ref));
    if (own) return own;
  }
  return latestRun(host, `${number}`);
}

function runOfBranch(host: GitHubHost, branch: string): Promise<Run | null> | null {
  const start = workBranch("");
  return branch.startsWith(start) ? Run.open(host, branch.slice(start.length)) : null;
}

/** Ends the run if its pull request is no longer open, or if `otherwise` gives a reason. */
export async function endIfClosed({ github }: GitHubHost, run: Run, otherwise?: string): Promise<void> {
  const pull = !run.state.end && pullRequestOf(run.state);
  const standing = pull ? await pullState(github, pull.id) : "open";
  const note = standing === "open" ? otherwise : `The pull request was ${standing}`;
  await run.record(({ end }) =>
    note && !end ? [{ type: "run.ended", outcome: standing === "merged" ? "merged" : "closed", note }] : [],
  );
}

export async function handleClosed(host: GitHubHost, thread: Pick<Thread, "number" | "pull_request">): Promise<void> {
  const run = await runFor(host, thread);
  if (!run || run.state.end) return;
  await host.arm();
  await endIfClosed(host, run, thread.pull_request ? undefined : ISSUE_CLOSED);
  await run.flush();
}

/** Somebody has pushed to a work branch, or deleted it. */
export async function handlePush(host: GitHubHost, branch: string): Promise<void> {
  const run = await runOfBranch(host, branch);
  if (!run || run.state.end) return;
  await host.arm();
  await endIfClosed(host, run);
  await sweep(host, run);
  await run.flush();
}
