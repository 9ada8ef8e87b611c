import { Problem } from "../domain/errors/problem.ts";
import { rootOf, type State } from "../pipeline/state.ts";
import { isAncestor } from "../workspace/git/history.ts";
import { isGone, type Remote } from "../workspace/git/remote.ts";

// What a run needs to know when its base branch is reset, amended or rebased under it.

export function baseDropped({ base }: State): Problem {
  const message = `${base.branch} no longer has ${base.sha.slice(0, 10)}, which the run stands on, and merging the work would bring it back.`;
  return new Problem("base", message, `Give the command sync, which moves the work onto ${base.branch} as it is now.`);
}

/** Fetches `tip`, and tells whether the run's base leads to it. */
export async function keepsBase(remote: Remote, state: State, tip: string): Promise<boolean> {
  const keeps = (): Promise<boolean> => isAncestor(remote.repository, state.base.sha, tip);
  if (tip === state.base.sha) return true;
  await remote.fetchCommit(rootOf(state)).catch((error) => isGone(error) || Promise.reject(error));
  await remote.fetchHistory(tip);
  return (await keeps()) || remote.deepen(tip).then(keeps);
}

export async function assertBaseKept(remote: Remote, state: State): Promise<void> {
  const tip = await remote.head(state.base.branch);
  if (tip && !(await keepsBase(remote, state, tip))) throw baseDropped(state);
}
