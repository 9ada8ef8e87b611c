import { Problem } from "../../domain/errors/problem.ts";
import { type State, workBranch } from "../../pipeline/state.ts";
import { holdsRedCommits, landingBody, pullTitle } from "../../report/commits/pull-request.ts";
import { runShowing } from "../../report/github/gate-results.ts";
import { Links } from "../../report/github/links.ts";
import { findOrigin } from "../origin.ts";
import type { UserRepository } from "../user-repository.ts";

/** Each does its work and says what it did. One that throws has changed nothing local, and can be chosen again. */
export const ENDINGS = {
  merge: { label: "Merge it locally", act: merge, outcome: "merged" },
  pr: { label: "Open a pull request", act: pullRequest, outcome: "done" },
  keep: {
    label: "Keep the branch",
    act: async (_: UserRepository, { run }: State) => `The change is on ${workBranch(run)}.`,
    outcome: undefined,
  },
  discard: { label: "Discard it", act: discard, outcome: "discarded" },
} as const;
export type Ending = keyof typeof ENDINGS;

/** Only ever a fast-forward, which git refuses whole if it would touch an uncommitted file. */
async function merge(user: UserRepository, state: State): Promise<string> {
  const { base, head, run } = state;
  await assertJudged(user, state);
  const branch = workBranch(run);
  const refuse = (why: string, fix: string, detail?: string): Problem =>
    new Problem("usage", `Not merged: ${why}. The change is still on ${branch}.`, fix, detail);
  if ((await user.branch()) !== base.branch)
    throw refuse(`${base.branch} is not checked out`, "Switch to it, then run dg finish merge.");

  if (!(await user.git("merge-base", "--is-ancestor", base.sha, "HEAD")).ok)
    throw refuse(
      `${base.branch} no longer has ${base.sha.slice(0, 10)}, which the change was made on, and merging would bring it back`,
      state.end || base.branch === "HEAD"
        ? `Move the change yourself: git rebase --onto ${base.branch} ${base.sha} ${branch}`
        : "Have the change moved and judged with dg sync, then run dg finish merge.",
    );

  let target = head;
  const moved = !(await user.git("merge-base", "--is-ancestor", "HEAD", head)).ok;
  const squash = holdsRedCommits(state);
  if (moved || squash) {
    const merged = await user.git("merge-tree", "--write-tree", "HEAD", head);
    if (!merged.ok)
      throw refuse(
        `it does not merge cleanly with what ${base.branch} has gained`,
        `Have the conflicts resolved and judged with dg sync, or merge it by hand: git merge ${branch}`,
        merged.error,
      );
    const rest = squash
      ? ["-m", pullTitle(state), "-m", landingBody(state)]
      : ["-p", head, "-m", `Merge branch '${branch}'`];
    const commit = await user.git("commit-tree", merged.out, "-p", "HEAD", ...rest);
    if (!commit.ok)
      throw refuse("git could not make the merge commit", "Mend that, then run dg finish merge.", commit.error);
    target = commit.out;
  }
  const updated = await user.git("merge", "--ff-only", "--no-autostash", "--no-overwrite-ignore", target);
  if (!updated.ok)
    throw refuse(
      "git refused to update the checkout",
      "Commit or stash your changes, then run dg finish merge.",
      updated.error,
    );
  return `Merged ${branch} into ${base.branch}.${moved ? " That branch had moved, so the gates have not judged the merged result." : ""}`;
}

/** After a run has ended nothing watches its branch, which may since have gained commits that were never judged. */
async function assertJudged(user: UserRepository, { head, run }: State): Promise<void> {
  const { ok, out } = await user.git("rev-parse", "--verify", `refs/heads/${workBranch(run)}`);
  if (ok && out !== head)
    throw new Problem(
      "usage",
      `${workBranch(run)} has moved since the run ended.`,
      "It is yours now, so use git for this.",
    );
}

async function discard(user: UserRepository, state: State): Promise<string> {
  const { head, run, base } = state;
  const branch = workBranch(run);
  await assertJudged(user, state);
  if (head === base.sha) return "Discarded. Nothing had been committed.";
  const { ok, error } = await user.git("branch", "--delete", "--force", branch);
  if (!ok)
    throw new Problem("usage", `${branch} could not be deleted.`, "Mend that, then run dg finish discard.", error);
  return `Deleted ${branch}. To bring it back: git branch ${branch} ${head}`;
}

async function pullRequest(user: UserRepository, local: State): Promise<string> {
  await assertJudged(user, local);
  // Every clone numbers its runs from 1, so the name on origin needs more than that.
  const state = { ...local, run: `${local.run}-${local.head.slice(0, 7)}` };
  const branch = workBranch(state.run);
  const again = "then run dg finish pr.";
  const origin = await findOrigin(user);
  if (!origin) throw new Problem("usage", "There is no GitHub remote named origin.", `Add one, ${again}`);

  const fetched = await user.git("fetch", "--quiet", "origin", `refs/heads/${state.base.branch}`);
  if (!fetched.ok || !(await user.git("merge-base", "--is-ancestor", state.base.sha, "FETCH_HEAD")).ok) {
    const message = `The run began on a commit that origin's ${state.base.branch} does not have, so the pull request would hold more than was judged.`;
    throw new Problem(
      "push",
      message,
      `Push ${state.base.branch} or, if you have dropped that commit, run dg sync; ${again}`,
      fetched.error,
    );
  }
  const pushed = await user.git("push", "--quiet", "origin", `${state.head}:refs/heads/${branch}`);
  if (!pushed.ok) throw new Problem("push", `${branch} could not be pushed.`, `Mend that, ${again}`, pushed.error);

  const { token } = origin;
  const { compare } = new Links(origin.url, state);
  if (!token) {
    throw new Problem(
      "pull-request",
      `Pushed ${branch}, but ${origin.tokenName} is not set.`,
      `Open the pull request at ${compare}, or set it, ${again}`,
    );
  }
  const { connectGitHub } = await import("../../github/client.ts");
  const { statusWriter } = await import("../../github/checks/statuses.ts");
  const { openPullRequest } = await import("../../github/write/pull-request.ts");
  const github = connectGitHub({ ...origin, token });
  await statusWriter(github)(runShowing(state, null));
  return `Opened ${(await openPullRequest(github, state, null)).url}`;
}
