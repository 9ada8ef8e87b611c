import type { StepContext } from "../../expert/step.ts";
import { filtersOf } from "../../workspace/git/attributes.ts";
import type { Merged } from "../../workspace/git/merge.ts";
import { MARKER, onlyForPeople } from "./conflicts.ts";

/** Why only a person can make this merge of `head` and `tip`, a clause for each cause. */
export async function reservedReasons(
  { repository, remote }: StepContext,
  head: string,
  tip: string,
  { tree, conflicts }: Merged,
): Promise<string[]> {
  const writtenSince = async (side: string): Promise<string[]> =>
    (await repository.changes(side, tree)).filter(({ after }) => after).map(({ path }) => path);
  const [ours, theirs] = [await writtenSince(tip), new Set(await writtenSince(head))];
  const blended = ours.filter((path) => theirs.has(path) && !conflicts.includes(path));
  const filteredHere = await filtersOf(repository, [head], [...ours, ...conflicts]);
  const filteredThere = await filtersOf(repository, [tip], ours);
  // A binary file, a link or a deletion: the merge holds one side whole, and a model would not see the other.
  const unmarked = new Set<string>();
  for (const path of conflicts) if (!MARKER.test((await repository.read(tree, path)) ?? "")) unmarked.add(path);
  const causes: [paths: string[], why: string][] = [
    [conflicts.filter((path) => onlyForPeople(path) || filteredHere.has(path) || unmarked.has(path)), "has conflicts"],
    [
      blended.filter((path) => path.startsWith(".github/workflows/") && !remote.takesWorkflows),
      "was edited on both sides, and GitHub takes no new text of a workflow from a job",
    ],
    [[...filteredThere.keys()].filter((path) => !filteredHere.has(path)), "must now go through a git filter"],
  ];
  return causes.flatMap(([paths, why]) => paths.map((path) => `${path} ${why}`));
}
