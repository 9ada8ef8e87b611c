import { keepsBase } from "../../blackboard/base.ts";
import { Problem } from "../../domain/errors/problem.ts";
import type { OutputOf } from "../../domain/outputs/outputs.ts";
import type { Step, StepContext, StepResult } from "../../expert/step.ts";
import { rootOf } from "../../pipeline/state.ts";
import { isAncestor, mergeBase, replay } from "../../workspace/git/history.ts";
import { merge } from "../../workspace/git/merge.ts";
import { runBaseline } from "../scan/baseline.ts";
import { commitMessage } from "../shared/commits.ts";
import { resolveConflicts } from "./conflicts.ts";
import { headWithPushed } from "./held.ts";
import { reservedReasons } from "./reserved.ts";

/** Brings the run up to date with what people did to the work branch and, if asked, with the base branch. The gates then judge the result. */
export const sync: Step = {
  async run(context) {
    const { repository, remote, state } = context;
    const { branch } = state.base;
    const from = state.sync?.from ?? state.head;
    // On a person's branch, that is for them to do.
    const withBase = state.sync?.merge && !state.adopted;
    const found = await remote.head(branch);
    if (withBase && !found) {
      const fix = `Bring back a branch of that name that holds ${state.base.sha.slice(0, 10)}, then retry.`;
      throw new Problem("usage", `The base branch ${branch} no longer exists.`, fix);
    }
    const tip = found ?? state.base.sha;
    const kept = await keepsBase(remote, state, tip);
    if (withBase && state.head === state.base.sha) {
      const output = { ...(await moveTo(context, tip)).output, theirs: [], resolved: [] };
      return { output, ending: { kind: "pass", summary: `Moved to ${branch} as it is now` } };
    }

    const head = await headWithPushed(context);
    const fork = kept ? null : await mergeBase(repository, head, state.base.sha);
    // What the base has dropped stays the run's base until the work is moved, so that it never passes for the change.
    const dropped = fork && !(await isAncestor(repository, fork, tip)) ? fork : null;
    const standsOn = dropped ?? (await commonWith(context, head, tip));
    await remote.fetchCommit(standsOn);

    const since = (await repository.has(from)) && new Set(await repository.changedPaths(from, head));
    const theirs = (await repository.changedPaths(standsOn, head)).filter((path) => !since || since.has(path));
    const rewritten = !(await isAncestor(repository, from, head));

    const merged = withBase && standsOn !== tip ? await merge(repository, head, tip, dropped ?? undefined) : null;
    const reasons = merged ? await reservedReasons(context, head, tip, merged) : [];
    if (reasons.length > 0) {
      const how = dropped
        ? `Move the work branch yourself, with git rebase --onto ${tip} ${dropped}, and force-push it`
        : `Merge ${branch} into the work branch yourself and push it, as a pull request's Update branch does`;
      throw new Problem("usage", `Only a person can bring ${branch} in: ${reasons.join("; ")}.`, `${how}. Then retry.`);
    }

    if (merged?.conflicts.length && !context.expert) return { ending: { kind: "continue" } };

    const { output, onNewBase } = await moveTo(context, merged ? tip : standsOn);
    const conclude = (newHead: string, summary: string): StepResult => ({
      head: newHead,
      output: { ...output, rebased: rewritten || output.rebased, theirs, resolved: merged?.conflicts ?? [] },
      ending: { kind: "pass", summary },
    });
    if (!merged)
      return conclude(head, head === from ? "Already up to date" : "Took in the new commits on the work branch");

    // A merge would bring the dropped commits back, if only into the history.
    const parents = dropped ? await replay(repository, head, dropped, tip) : [head, tip];
    const summary = dropped ? `Move the change onto the rewritten ${branch}` : `Merge ${branch}`;
    const commit = async (tree: string): Promise<StepResult> =>
      conclude(await repository.commit(tree, parents, commitMessage(state, summary)), summary);
    if (merged.conflicts.length > 0) return resolveConflicts(onNewBase, merged.tree, merged.conflicts, commit);
    return dropped && parents.length === 1 ? conclude(`${parents[0]}`, summary) : commit(merged.tree);
  },
  // It has no gate, and so no folder. The inbox records it.
  render: () => ({ index: "" }),
};

/** The last commit that the two branches share. */
async function commonWith({ repository, remote, state }: StepContext, head: string, tip: string): Promise<string> {
  const find = (): Promise<string | null> => mergeBase(repository, head, tip);
  const common = (await find()) ?? (await remote.deepen(tip).then(find));
  if (common) return common;
  const message = `The work branch has no commit in common with ${state.base.branch}.`;
  throw new Problem("usage", message, `Rebase it onto ${state.base.branch} and push it, then retry.`);
}

/** What it means for the run to stand on `base`: how the tests do there, and how far back its history is needed. */
async function moveTo(
  context: StepContext,
  base: string,
): Promise<{ output: Omit<OutputOf<"sync">, "theirs" | "resolved">; onNewBase: StepContext }> {
  const { repository, state } = context;
  const moved = { ...state, base: { ...state.base, sha: base }, head: base };
  const rebased = base !== state.base.sha;
  const baseline = rebased && state.scan ? (await runBaseline({ ...context, state: moved })).baseline : undefined;
  const root = (await isAncestor(repository, rootOf(state), base)) ? undefined : base;
  const scan = state.scan && { ...state.scan, baseline: baseline ?? state.scan.baseline };
  return {
    output: { kind: "sync", base, root, baseline, rebased },
    onNewBase: { ...context, state: { ...moved, scan } },
  };
}
