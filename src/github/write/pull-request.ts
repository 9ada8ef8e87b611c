import { Problem } from "../../domain/errors/problem.ts";
import { pullRequestOf, type State, workBranch } from "../../pipeline/state.ts";
import { pullTitle } from "../../report/commits/pull-request.ts";
import { describePull } from "../../report/description/description.ts";
import { AWAITS_DECISION } from "../../report/description/marks.ts";
import type { Links } from "../../report/github/links.ts";
import { type GitHub, isTransient, statusOf } from "../client.ts";
import { Authority } from "../read/commands/authority.ts";
import { filePull } from "./filing.ts";
import { closePull } from "./merge.ts";
import type { Posted } from "./post-once.ts";

const SETTING =
  'Turn on "Allow GitHub Actions to create and approve pull requests" in Settings > Actions > General, or open it yourself from the link. Either way, a retry then adds the coverage report.';

// REST can open a draft, but cannot change whether one is.
const TO_DRAFT = "mutation($id: ID!) { convertPullRequestToDraft(input: {pullRequestId: $id}) { clientMutationId } }";
const TO_READY =
  "mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }";

/** Opens the run's pull request, or puts the report on the one that its branch already has. */
export async function openPullRequest(github: GitHub, state: State, links: Links | null): Promise<Posted> {
  const { api, repo } = github;
  const head = workBranch(state.run);
  const draft = state.wait?.kind === "gaps";
  const adopt = async (): Promise<Posted | null> => {
    const known = pullRequestOf(state)?.id;
    const { data } = await api.pulls.list({ ...repo, head: `${repo.owner}:${head}`, state: known ? "all" : "open" });
    const pull = data.find(({ number }) => number === (known ?? number));
    if (!pull) return null;
    // Anyone may propose a public repository's branch, and could then close or retarget what the run depends on.
    if (!known && pull.user?.type === "User" && !(await new Authority(github).canWrite(pull.user.login)))
      return closePull(github, pull.number).then(() => null);
    const body = describePull(state, links, pull.body ?? "");
    // A draft that a person made is theirs to release.
    const wasGap = pull.body?.includes(AWAITS_DECISION) ?? false;
    if (draft ? !pull.draft : pull.draft && wasGap)
      await api.graphql(draft ? TO_DRAFT : TO_READY, { id: pull.node_id });
    if (body !== pull.body) await api.pulls.update({ ...repo, pull_number: pull.number, body });
    if (!known && state.pull) await filePull(github, pull, state.pull, false);
    return { id: pull.number, url: pull.html_url };
  };

  try {
    const existing = await adopt();
    if (existing) return existing;
    const title = pullTitle(state);
    const { data } = await api.pulls.create({
      ...repo,
      head,
      base: state.base.branch,
      title,
      body: describePull(state, links),
      draft,
    });
    if (state.pull) await filePull(github, data, state.pull, true);
    return { id: data.number, url: data.html_url };
  } catch (error) {
    // GitHub refuses a second pull request for a branch, which is how a repeated request shows.
    const repeated = statusOf(error) === 422 ? await adopt() : null;
    if (repeated) return repeated;
    if (isTransient(error)) throw error;
    const { message } = error as Error;
    const fix = /not permitted to create/.test(message)
      ? SETTING
      : "Mend that and retry, or open it yourself from the link.";
    throw new Problem("pull-request", "The change is built, but GitHub would not open the pull request.", fix, message);
  }
}
