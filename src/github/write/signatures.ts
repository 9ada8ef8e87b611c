import { Problem } from "../../domain/errors/problem.ts";
import { type GitHub, isTransient } from "../client.ts";

/** Whether a ruleset asks for signed commits on the branch, which need not exist. */
export async function demandsSignatures({ api, repo }: GitHub, branch: string): Promise<boolean> {
  try {
    const rules = await api.paginate(api.repos.getBranchRules, { ...repo, branch, per_page: 100 });
    return rules.some(({ type }) => type === "required_signatures");
  } catch (error) {
    // A plan or a server without rulesets refuses the question.
    if (isTransient(error)) throw error;
    return false;
  }
}

/** Makes a commit of a tree that GitHub has. It is signed only if the request names no author and no committer. */
export async function createSignedCommit(
  { api, repo }: GitHub,
  commit: { tree: string; parents: string[]; message: string },
): Promise<{ sha: string; author: string }> {
  const { sha, author, verification } = (await api.git.createCommit({ ...repo, ...commit })).data;
  if (verification.verified) return { sha, author: `${author.name} <${author.email}>` };
  throw new Problem(
    "push",
    `Commits must be signed, and GitHub did not sign one (${verification.reason}).`,
    "It signs for a job's own token or an App's, not for a person's. On Enterprise Server, turn on web commit signing.",
  );
}
