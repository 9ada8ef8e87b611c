import { Problem } from "../domain/problem.ts";
import { type State, workBranch } from "../pipeline/state.ts";
import type { Remote } from "../workspace/remote.ts";
import type { Repository } from "../workspace/repository.ts";

/** The board carries a copy of the run's commits, so that a refused push or a deleted branch loses none. */
export const WORK_PACK = ".dev-genius/work.pack";

interface Whereabouts {
  commit: string | null;
  work: string | null;
  state: State;
}

export function packWork(repository: Repository, { head, base }: State): Promise<Buffer> {
  return repository.git.bytes(["pack-objects", "--quiet", "--revs", "--stdout"], { input: `${head}\n^${base.sha}\n` });
}

/** Brings the run's base, its head and the commits between: from the work branch, or else from the board's copy. */
export async function fetchWork(remote: Remote, { commit, work, state }: Whereabouts): Promise<void> {
  const { repository } = remote;
  await remote.fetchRange(state.firstBase, state.base.sha);
  const pack = work !== state.head && commit && (await repository.bytes(commit, WORK_PACK));
  if (pack) await repository.git(["unpack-objects", "-q"], { input: pack });
  await remote.fetchRange(state.firstBase, state.head);
}

/** A lease alone would let the board's copy replace what somebody pushed meanwhile. */
export async function assertFastForward(repository: Repository, { work, state }: Whereabouts): Promise<void> {
  if (!work || (await repository.git(["rev-list", state.head])).includes(work)) return;
  const message = `${workBranch(state.run)} has commits that the run's own would overwrite.`;
  throw new Problem("push", message, "Move them to another branch, then retry.");
}
