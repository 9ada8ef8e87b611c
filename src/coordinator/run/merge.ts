import type { State, Unit } from "../../pipeline/state.ts";
import { commitMessage } from "../../steps/shared/commits.ts";
import { filteredWrites } from "../../workspace/git/attributes.ts";
import { applied } from "../../workspace/git/changes.ts";
import type { Repository } from "../../workspace/git/repository.ts";

/**
 * Joins a developer's commits, made on `start`, to a head that others in its batch have moved on. A merge keeps the
 * commits that were judged. Null if both touched one file, which disjoint tasks rule out but a snapshot might not.
 */
export async function mergeBeside(
  repository: Repository,
  state: State,
  unit: Unit,
  start: string,
  own: string,
): Promise<string | null> {
  const theirs = new Set(await repository.changedPaths(start, state.head));
  const changes = await repository.changes(start, own);
  if (changes.some(({ path }) => theirs.has(path))) return null;
  const tree = await repository.edit(state.head, applied(changes));
  // One of them may have put the other's file under a filter.
  if ((await filteredWrites(repository, start, start, tree)).size > 0) return null;
  return repository.commit(tree, [state.head, own], commitMessage(state, `Merge ${unit.tasks.join(", ")}`));
}
