import { Problem } from "../../domain/errors/problem.ts";
import type { StepContext } from "../../expert/step.ts";
import { branchOf } from "../../pipeline/state.ts";
import { isAncestor } from "../../workspace/git/history.ts";
import { merge } from "../../workspace/git/merge.ts";
import { commitMessage } from "../shared/commits.ts";

/** The run's head, with whatever a person pushed to the work branch while commits waited on the board. */
export async function headWithPushed({ remote, repository, state }: StepContext): Promise<string> {
  const { head, heldAt, base } = state;
  const branch = branchOf(state);
  const pushed = state.held && branch ? await remote.head(branch) : undefined;
  if (!pushed || pushed === heldAt) return head;
  await remote.fetchHistory(pushed);
  if (await isAncestor(repository, pushed, head)) return head;

  // Only a merge of the base was waiting, and the person has made it too.
  const own = await repository.git(["rev-list", "--no-merges", head, `^${heldAt ?? pushed}`, `^${base.sha}`]);
  if (!own && (await isAncestor(repository, base.sha, pushed))) return pushed;
  // If either side was rewritten, a merge would bring back what it dropped.
  const onlyAdded =
    !heldAt || ((await isAncestor(repository, heldAt, pushed)) && (await isAncestor(repository, heldAt, head)));
  const merged = onlyAdded && (await merge(repository, head, pushed));
  if (merged && merged.conflicts.length === 0)
    return repository.commit(merged.tree, [head, pushed], commitMessage(state, `Merge ${branch}`));
  const message = `${branch} has commits that cannot be merged with the run's own, which wait on the board.`;
  const fix = `Move them to another branch${heldAt ? `, put ${branch} back at ${heldAt.slice(0, 10)}` : ""}, then retry.`;
  throw new Problem("push", message, fix);
}
