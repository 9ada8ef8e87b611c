import { underAttributesOf } from "./attributes.ts";
import { GitError, records } from "./git.ts";
import type { Repository } from "./repository.ts";

export interface Merged {
  /** With markers in the files that conflict. */
  tree: string;
  conflicts: string[];
}

/** Merges two commits as `git merge` would on `ours`. With a `base`, that is their ancestor, and all three may be trees. */
export async function merge(repository: Repository, ours: string, theirs: string, base?: string): Promise<Merged> {
  let sides = [ours, theirs];
  if (base) {
    // Git takes --merge-base only from 2.40.
    const root = await repository.rootCommit(base);
    sides = await Promise.all(
      sides.map(async (side) => repository.commit(await repository.treeOf(side), root, "Side")),
    );
  }
  const git = await underAttributesOf(repository, ours);
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ...sides];
  // Conflicts are exit code 1, with the result printed all the same.
  const output = await git(args).catch((error) => (error instanceof GitError && error.stdout) || Promise.reject(error));
  const [tree = "", ...conflicts] = records(output);
  return { tree: repository.noteTree(tree), conflicts: [...new Set(conflicts.filter(Boolean))] };
}
