import { generatedFiles } from "../../expert/lookups.ts";
import type { StepContext } from "../../expert/step.ts";
import { accepted, isReviewed } from "../../pipeline/state.ts";
import { applyChanges, changesOf } from "../../workspace/git/changes.ts";
import { merge } from "../../workspace/git/merge.ts";
import { type FileDiff, readDiffs } from "../shared/diff.ts";

/** What has come since gate 6 last passed, less what the base brought and what reviewers suggested themselves. */
export async function unreadDiffs(context: StepContext): Promise<FileDiff[]> {
  const { repository, state } = context;
  const from = (await asLastRead(context)) ?? state.base.sha;
  const generated = generatedFiles(state);
  const own = accepted(state, "work").flatMap(({ files }) => files);
  const paths = (await repository.changedPaths(from, state.head)).filter(
    (path) => !generated.includes(path) && (!state.adopted || own.includes(path)),
  );
  return readDiffs(repository, from, state.head, paths, 5);
}

/** The tree that the head would be with nothing new in it. Undefined where the whole change has to be read. */
async function asLastRead({ repository, remote, state }: StepContext): Promise<string | undefined> {
  const { reviewed, base, head, units } = state;
  // The gate judges the same code again only because a person has asked it to.
  if (!reviewed || isReviewed(state)) return undefined;
  for (const commit of [reviewed.base, reviewed.head]) {
    if (!(await repository.has(commit))) await remote.fetchCommit(commit).catch(() => null);
    if (!(await repository.has(commit))) return undefined;
  }
  // A conflict leaves its markers, so the diff shows how it was resolved.
  const isMerged = reviewed.base !== base.sha;
  let tree = isMerged ? (await merge(repository, reviewed.head, base.sha, reviewed.base)).tree : reviewed.head;
  const suggested = units.get("suggestions")?.accepted;
  const since = await repository.git(["rev-list", head, `^${reviewed.head}`, `^${base.sha}`]);
  for (const { sha } of suggested?.kind === "work" ? suggested.commits : [])
    if (since.includes(sha)) ({ tree } = await applyChanges(repository, await changesOf(repository, sha), tree));
  return tree;
}
