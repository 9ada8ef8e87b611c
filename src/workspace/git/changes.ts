import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Merged, merge } from "./merge.ts";
import type { Change, Edit, Entry, Repository } from "./repository.ts";

export type Edits = [path: string, edit: Edit][];

export const applied = (changes: Change[]): Edits => changes.map(({ path, after }) => [path, after]);
export const undone = (changes: Change[]): Edits => changes.map(({ path, before }) => [path, before]);
export const removed = (paths: string[]): Edits => paths.map((path) => [path, null]);

/** A commit of just these files on a parent of just these files. It needs no history, so no push or rebase can strand it. */
export async function commitChanges(
  repository: Repository,
  changes: Change[],
  messages?: { before: string; after: string },
): Promise<string> {
  const before = await repository.edit(null, undone(changes));
  const parent = await (messages ? repository.commit(before, null, messages.before) : repository.rootCommit(before));
  return repository.commit(
    await repository.edit(null, applied(changes)),
    parent,
    messages?.after ?? "Unfinished work\n",
  );
}

export function changesOf(repository: Repository, commit: string): Promise<Change[]> {
  return repository.changes(`${commit}^`, commit);
}

/** Makes the changes in another tree, by a three-way merge. Wherever the two conflict, what `onto` has stands. */
export async function applyChanges(repository: Repository, changes: Change[], onto: string): Promise<Merged> {
  const base = await repository.edit(onto, undone(changes));
  const theirs = await repository.edit(base, applied(changes));
  const paths = changes.map(({ path }) => path);
  const isOwn = ({ path }: Change): boolean => paths.includes(path);
  // Where a file and a folder now share a name, an edit changes more than its own path.
  const fits = base === (await repository.treeOf(onto)) && (await repository.changes(base, theirs)).every(isOwn);
  if (fits) return { tree: theirs, conflicts: [] };

  const merged = await merge(repository, onto, theirs, base);
  const result = await repository.changes(onto, merged.tree);
  const crowded = (await repository.changes(onto, theirs)).filter((change) => !isOwn(change)).map(({ path }) => path);
  const conflicts = paths.filter(
    (path) =>
      merged.conflicts.includes(path) ||
      crowded.some((other) => path.startsWith(`${other}/`) || other.startsWith(`${path}/`)),
  );
  const clean = result.filter((change) => isOwn(change) && !conflicts.includes(change.path));
  const edits = applied(clean);
  const files = await repository.files(onto);
  for (const { path, before, after } of changes.filter((change) => conflicts.includes(change.path))) {
    const ours = files.get(path);
    const sha = ours && before && after && (await mergeAroundConflicts(repository, [ours, before, after]));
    if (sha) edits.push([path, { ...ours, sha }]);
  }
  return { tree: await repository.edit(onto, edits), conflicts };
}

/** The blob of our text with those of their hunks that do not conflict. Null for what is not text. */
async function mergeAroundConflicts({ git, dir }: Repository, versions: Entry[]): Promise<string | null> {
  if (versions.some(({ mode }) => !mode.startsWith("100"))) return null;
  const folder = await mkdtemp(join(dir, "merge-"));
  const paths = versions.map((_, index) => join(folder, `${index}`));
  for (const [index, { sha }] of versions.entries())
    await writeFile(`${paths[index]}`, await git.bytes(["cat-file", "blob", sha]));
  const input = await git.bytes(["merge-file", "--stdout", "--ours", ...paths]).catch(() => null);
  return input && (await git(["hash-object", "-w", "--stdin"], { input })).trim();
}
