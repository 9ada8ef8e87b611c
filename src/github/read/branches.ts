import { found, type GitHub } from "../client.ts";

/** The name that a branch has now, or undefined if it was deleted. The API follows a rename, and git does not. */
export async function nameNow({ api, repo }: GitHub, branch: string): Promise<string | undefined> {
  return (await found(api.repos.getBranch({ ...repo, branch })))?.name;
}

/** Whether `now` is the branch that was called `then`. */
export async function isSameBranch(github: GitHub, then: string, now: string): Promise<boolean> {
  return then === now || (await nameNow(github, then)) === now;
}

export async function holdsCommit({ api, repo }: GitHub, branch: string, sha: string): Promise<boolean> {
  const comparison = { ...repo, basehead: `${branch}...${sha}`, per_page: 1 };
  return (await found(api.repos.compareCommitsWithBasehead(comparison)))?.total_commits === 0;
}
