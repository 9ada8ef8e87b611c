import { Problem } from "../domain/problem.ts";
import { type State, workBranch } from "../pipeline/state.ts";
import { pullRequestBody } from "../report/comments.ts";
import type { Links } from "../report/links.ts";
import { plain } from "../report/text.ts";
import { type GitHub, statusOf } from "./client.ts";

const SETTING =
  'Turn on "Allow GitHub Actions to create and approve pull requests" in Settings > Actions > General, or open it yourself from the link. Either way, a retry then adds the coverage report.';

/** Opens the run's pull request, or puts the report on the one that is already open for its branch. */
export async function openPullRequest(
  github: GitHub,
  state: State,
  links: Links | null,
): Promise<{ id: number; url: string }> {
  const { api, repo } = github;
  const head = workBranch(state.run);
  const body = pullRequestBody(state, links);
  const adopt = async (): Promise<{ id: number; url: string } | null> => {
    const [open] = (await api.pulls.list({ ...repo, head: `${repo.owner}:${head}`, state: "open" })).data;
    if (!open) return null;
    const heading = body.slice(0, body.indexOf("\n"));
    // What a person wrote there stays, below the report.
    if (!open.body?.startsWith(heading))
      await api.pulls.update({
        ...repo,
        pull_number: open.number,
        body: [body, open.body].filter(Boolean).join("\n\n---\n\n"),
      });
    return { id: open.number, url: open.html_url };
  };

  try {
    const existing = await adopt();
    if (existing) return existing;
    const { data } = await api.pulls.create({
      ...repo,
      head,
      base: state.base.branch,
      title: plain(state.request.title, 200) || head,
      body,
    });
    return { id: data.number, url: data.html_url };
  } catch (error) {
    // GitHub refuses a second pull request for a branch, which is how a repeated or raced request shows.
    const raced = statusOf(error) === 422 ? await adopt() : null;
    if (raced) return raced;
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
