import { Problem } from "../domain/problem.ts";
import { pullRequestOf, type State, workBranch } from "../pipeline/state.ts";
import { pullRequestBody } from "../report/comments.ts";
import type { Links } from "../report/links.ts";
import { plain } from "../report/text.ts";
import { type GitHub, isPassing, statusOf } from "./client.ts";

const SETTING =
  'Turn on "Allow GitHub Actions to create and approve pull requests" in Settings > Actions > General, or open it yourself from the link. Either way, a retry then adds the coverage report.';

/** Whatever people write below this line survives a new report. */
const END_OF_REPORT = "<!-- dev-genius:end-of-report -->";

/** Opens the run's pull request, or puts the report on the one that its branch already has. */
export async function openPullRequest(
  github: GitHub,
  state: State,
  links: Links | null,
): Promise<{ id: number; url: string }> {
  const { api, repo } = github;
  const head = workBranch(state.run);
  const report = `${pullRequestBody(state, links)}\n\n${END_OF_REPORT}`;
  const adopt = async (): Promise<{ id: number; url: string } | null> => {
    const known = pullRequestOf(state)?.id;
    const { data } = await api.pulls.list({ ...repo, head: `${repo.owner}:${head}`, state: known ? "all" : "open" });
    const pull = data.find(({ number }) => number === (known ?? number));
    if (!pull) return null;
    const theirs = `${(pull.body ?? "").split(END_OF_REPORT).at(-1)}`.trim();
    const body = theirs ? `${report}\n\n${theirs}` : report;
    if (body !== pull.body) await api.pulls.update({ ...repo, pull_number: pull.number, body });
    return { id: pull.number, url: pull.html_url };
  };

  try {
    const existing = await adopt();
    if (existing) return existing;
    const title = plain(state.request.title, 200) || head;
    const { data } = await api.pulls.create({ ...repo, head, base: state.base.branch, title, body: report });
    return { id: data.number, url: data.html_url };
  } catch (error) {
    // GitHub refuses a second pull request for a branch, which is how a repeated request shows.
    const repeated = statusOf(error) === 422 ? await adopt() : null;
    if (repeated) return repeated;
    if (isPassing(error)) throw error;
    const { message } = error as Error;
    const fix = /not permitted to create/.test(message)
      ? SETTING
      : "Mend that and retry, or open it yourself from the link.";
    throw new Problem(
      "pull-request",
      "All gates have passed, but GitHub would not open the pull request.",
      fix,
      message,
    );
  }
}
