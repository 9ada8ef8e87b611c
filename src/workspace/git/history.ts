import { foundNothing, records } from "./git.ts";
import { merge } from "./merge.ts";
import type { Repository } from "./repository.ts";

/** Null if the commits that are here show none. */
export async function mergeBase(repository: Repository, a: string, b: string): Promise<string | null> {
  if (a === b) return a;
  if (!(await repository.has(a)) || !(await repository.has(b))) return null;
  return repository.git(["merge-base", a, b]).then(
    (found) => found.trim(),
    (error) => (foundNothing(error) ? null : Promise.reject(error)),
  );
}

export async function isAncestor(repository: Repository, ancestor: string, of: string): Promise<boolean> {
  return (await mergeBase(repository, ancestor, of)) === ancestor;
}

/**
 * Makes the commits that lead from `fork` to `head` again on `tip`, with their authors and messages, and returns the last.
 * One that conflicts is left out, and what it changed comes with the next that does not.
 */
export async function replay(repository: Repository, head: string, fork: string, tip: string): Promise<string[]> {
  const format = "--format=%H %P%n%an%n%ae%n%aI%n%B";
  const log = await repository.git(["log", "--topo-order", "--reverse", "-z", format, head, `^${fork}`, `^${tip}`]);
  const twins = new Map<string, string[]>();
  const twinsOf = (commits: string[]): string[] => {
    const made = new Set(commits.flatMap((commit) => twins.get(commit) ?? []).filter((twin) => twin !== tip));
    return made.size > 0 ? [...made] : [tip];
  };
  for (const record of records(log)) {
    const [ids = "", name = "", email = "", date = "", ...message] = record.split("\n");
    const [commit = "", ...own] = ids.trim().split(" ");
    const parents = twinsOf(own);
    twins.set(commit, parents);
    const base = (await mergeBase(repository, commit, fork)) ?? fork;
    const { tree, conflicts } = await merge(repository, commit, tip, base);
    if (conflicts.length > 0 || (parents.length === 1 && tree === (await repository.treeOf(`${parents[0]}`)))) continue;
    const twin = await repository.git(["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])], {
      input: message.join("\n"),
      env: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date },
    });
    twins.set(commit, [twin.trim()]);
  }
  return twinsOf([head]);
}
