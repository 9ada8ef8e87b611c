import { Problem } from "../domain/errors/problem.ts";
import type { Output } from "../domain/outputs/outputs.ts";
import { rootOf, type State } from "../pipeline/state.ts";
import { isAncestor } from "../workspace/git/history.ts";
import { isGone, type Remote } from "../workspace/git/remote.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { baseDropped } from "./base.ts";

/** The board carries a copy of the run's commits, so that a refused push or a deleted branch loses none. */
export const WORK_PACK = ".dev-genius/work.pack";

interface Whereabouts {
  commit: string | null;
  work: string | null;
  state: State;
}

/** Brings the run's base, its head and the commits between: from the work branch, or else from the board's copy. */
export async function fetchWork(remote: Remote, { commit, work, state }: Whereabouts): Promise<void> {
  try {
    await remote.fetchRoot(rootOf(state));
    await remote.fetchHistory(state.base.sha);
  } catch (error) {
    if (!isGone(error)) throw error;
    // A sync is what finds the run another base.
    if (!state.sync) throw baseDropped(state);
  }
  if (state.head === state.base.sha) return;
  if (work !== state.head && commit) await remote.repository.unpack(commit, WORK_PACK);
  await remote.fetchHistory(state.head).catch((error) => {
    if (!isGone(error)) throw error;
    const message = `The run's head, ${state.head.slice(0, 10)}, is no longer in the repository.`;
    throw new Problem("usage", message, "Restore the work branch and retry, or cancel and start again.");
  });
}

/** A lease alone would let the board's copy replace what somebody pushed meanwhile. */
export async function wouldOverwrite(repository: Repository, { work, state }: Whereabouts): Promise<boolean> {
  return work !== null && work !== state.heldAt && !(await isAncestor(repository, work, state.head));
}

/** The red commits of a step's output. The board's commit that logs one has it as a parent, and so keeps it. */
export function redCommitsOf(output: Output | undefined): string[] {
  return output?.kind === "work" ? output.commits.flatMap(({ sha, onBoard }) => (onBoard ? sha : [])) : [];
}
