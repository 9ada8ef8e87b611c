import type { Reply } from "../../domain/outputs/heard.ts";
import { repeated } from "../../expert/judging/citations.ts";
import { currentItems } from "../../pipeline/answers.ts";
import type { State } from "../../pipeline/state.ts";
import { isUndone } from "../../pipeline/suggestions.ts";
import type { Repository } from "../../workspace/git/repository.ts";

/** Each item gets one answer. None is called done that no commit stands behind, and no commit stands behind nothing. */
export function answerFaults(state: State, answers: Reply[], hasChanged: boolean): string[] {
  const items = currentItems(state);
  const faults = answers.flatMap(({ item: id, outcome }) => {
    const item = items.find((each) => each.id === id);
    if (!item) return `${id} is not an item of the feedback.`;
    if (outcome === "not-the-change" && item.kind !== "ci") return `${id} is not a failed check. Use not-done.`;
    const wasBuilt = item.commits.length > 0 || state.batchesOpened > item.arrival.batches;
    return outcome === "done" && !hasChanged && !wasBuilt ? `${id} is called done, but no file has changed.` : [];
  });
  // A gate, or a writer who steers, may ask for what no item does.
  const isAskedElsewhere =
    Boolean(state.units.get("revise")?.feedback.length) ||
    state.revisions.some(({ steers, takenBy }) => steers && !takenBy);
  const isDeclined = answers.length > 0 && answers.every(({ outcome }) => outcome !== "done");
  const isStray = hasChanged && isDeclined && !isAskedElsewhere && items.every(({ commits }) => commits.length === 0);
  return [
    ...faults,
    ...(isStray ? ["Files have changed, but no item is done. Take the change back, or say which item it does."] : []),
    ...repeated(answers.map(({ item }) => item)).map((id) => `${id} has two answers.`),
    ...items
      .filter(({ id, answer }) => !answer && !answers.some(({ item }) => item === id))
      .map(({ id }) => `${id} has no answer.`),
  ];
}

/** The items of this round whose suggestions the head has, and `tree` no longer does. */
export async function takenBack(state: State, repository: Pick<Repository, "read">, tree: string): Promise<string[]> {
  const ids: string[] = [];
  for (const { id, suggestion, commits } of currentItems(state)) {
    if (!suggestion || commits.length === 0) continue;
    const [before, after] = await Promise.all([state.head, tree].map((at) => repository.read(at, suggestion.path)));
    if (isUndone(before ?? "", after ?? "", suggestion)) ids.push(id);
  }
  return ids;
}
