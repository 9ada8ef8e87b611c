import { addedSecrets } from "../../expert/checks.ts";
import { findingId } from "../../expert/judging/allowances.ts";
import type { Reason } from "../../expert/judging/reasons.ts";
import type { StepContext } from "../../expert/step.ts";
import { applyChanges, changesOf } from "../../workspace/git/changes.ts";
import { records } from "../../workspace/git/git.ts";
import { runOfCommit } from "../shared/commits.ts";

/** Edits that people pushed to the work branch after `since`, that `start` has, and that `tree` has taken out again. */
export async function undoneEdits(
  context: StepContext,
  start: string,
  tree: string,
  since?: string,
): Promise<Reason[]> {
  const { repository, state } = context;
  const wordsOf = async (at: string, path: string): Promise<Set<string>> =>
    new Set((await repository.read(at, path))?.match(/[\p{L}\p{N}_]+/gu));
  const paths = await repository.changedPaths(start, tree);
  // Every push of a person's leads to a sync.
  if (paths.length === 0 || !state.units.has("sync")) return [];
  const log = ["log", "-z", "--no-merges", "--full-history", "--format=%H%n%B", `${state.base.sha}..${state.head}`];
  if (since && (await repository.has(since))) log.push(`^${since}`);
  const reasons: Reason[] = [];
  for (const record of records(await repository.git([...log, "--", ...paths]))) {
    const commit = record.slice(0, record.indexOf("\n"));
    if (runOfCommit(record) === state.run) continue;
    const edits = (await changesOf(repository, commit)).filter(({ path }) => paths.includes(path));
    const lackingIn = async (onto: string): Promise<string[]> => {
      const { tree: redone, conflicts } = await applyChanges(repository, edits, onto);
      const lacking = new Set(await repository.changedPaths(onto, redone));
      // Lines that were written anew still hold the edit while they have the words that it brought into the file.
      for (const path of conflicts) {
        const [before, now] = [await wordsOf(`${commit}^`, path), await wordsOf(onto, path)];
        if ([...(await wordsOf(commit, path))].some((word) => !before.has(word) && !now.has(word))) lacking.add(path);
      }
      return [...lacking];
    };
    // A secret has to go, whoever put it there.
    const exempt = [...(await lackingIn(start)), ...(await addedSecrets(context, edits)).files];
    for (const path of await lackingIn(tree)) {
      const id = findingId("undone", commit, path);
      if (exempt.includes(path) || state.waivers.has(id)) continue;
      const diff = await repository.diff(`${commit}^`, commit, { paths: [path], context: 1 });
      reasons.push({
        id,
        text: `The change undoes what a person did to ${path} in ${commit.slice(0, 10)}.\nPut their edit back. If it is itself the fault, submit the work as it is for a maintainer to judge.\n${diff.slice(0, 3_000)}`,
      });
    }
  }
  return reasons;
}
