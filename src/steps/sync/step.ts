import { Problem } from "../../domain/problem.ts";
import { merge as mergeTrees } from "../../workspace/merge.ts";
import { runBaseline } from "../scan/baseline.ts";
import { commitMessage } from "../shared/commits.ts";
import type { Step, StepResult } from "../step.ts";
import { resolveConflicts } from "./conflicts.ts";

/** Brings the run up to date with what people did to the work branch and, if asked, with the base branch. The gates then judge the result. */
export const sync: Step = {
  async run(context) {
    const { repository, remote, state } = context;
    const { head } = state;
    const { from, merge } = state.sync ?? { from: head, merge: false };
    const found = await remote.head(state.base.branch);
    if (merge && !found) {
      const fix = `Bring back a branch of that name that holds ${state.base.sha.slice(0, 10)}, then retry.`;
      throw new Problem("usage", `The base branch ${state.base.branch} no longer exists.`, fix);
    }
    const tip = found ?? state.base.sha;
    await remote.fetchRange(state.firstBase, tip);
    const standsOn = (await repository.git(["merge-base", head, tip])).trim();
    const base = merge ? tip : standsOn;

    const pathsBetween = async (a: string, b: string): Promise<string[]> =>
      (await repository.changes(a, b)).map(({ path }) => path);
    const known = await repository.has(from);
    const since = known && new Set(await pathsBetween(from, head));
    const theirs = (await pathsBetween(standsOn, head)).filter((path) => !since || since.has(path));
    const rewritten = !known || (await repository.git(["rev-list", "--max-count=1", from, `^${head}`])) !== "";

    const onNewBase = { ...context, state: { ...state, base: { ...state.base, sha: base }, head: base } };
    const baseline =
      base === state.base.sha
        ? undefined
        : await runBaseline(onNewBase, `Mend that on ${state.base.branch}, then sync again.`);
    const conclude = (newHead: string, resolved: string[], summary: string): StepResult => ({
      head: newHead,
      output: { kind: "sync", base, baseline, rebased: rewritten || baseline !== undefined, theirs, resolved },
      ending: { kind: "pass", summary },
    });
    if (base === standsOn)
      return conclude(head, [], head === from ? "Already up to date" : "Took in the new commits on the work branch");

    const { tree, conflicts } = await mergeTrees(repository, head, tip);
    const summary = `Merge ${state.base.branch}`;
    const commit = async (result: string): Promise<StepResult> =>
      conclude(await repository.commit(result, [head, tip], commitMessage(state, summary)), conflicts, summary);
    if (conflicts.length === 0) return commit(tree);
    const scan = state.scan && { ...state.scan, baseline: baseline ?? state.scan.baseline };
    return resolveConflicts({ ...context, state: { ...onNewBase.state, scan } }, tree, conflicts, commit);
  },
  // It has no gate, and so no folder. The inbox records it.
  render: () => ({ index: "" }),
};
