import type { Review } from "../../report/github/review.ts";
import { code, fit } from "../../text/escape.ts";
import { found, type GitHub, statusOf } from "../client.ts";
import { marked, type Posted, postOnce } from "./post-once.ts";

export interface PullToReview {
  title: string;
  body: string;
  author: string;
  baseBranch: string;
  mergeBase: string;
  head: string;
}

const MAX_BODY = 65_000;

export async function pullToReview({ api, repo }: GitHub, pull: number): Promise<PullToReview> {
  const { title, body, user, base, head } = (await api.pulls.get({ ...repo, pull_number: pull })).data;
  const basehead = `${base.sha}...${head.sha}`;
  const { data } = await api.repos.compareCommitsWithBasehead({ ...repo, basehead, per_page: 1 });
  return {
    title,
    body: body ?? "",
    author: user.login,
    baseBranch: base.ref,
    mergeBase: data.merge_base_commit.sha,
    head: head.sha,
  };
}

/** Whether two heads make the same edits, each to where it leaves its base. False if that cannot be told. */
export async function isSameChange({ api, repo }: GitHub, ...ranges: [string, string][]): Promise<boolean> {
  const edits = new Set<string>();
  for (const [base, head] of ranges) {
    const query = { ...repo, basehead: `${base}...${head}`, per_page: 1 };
    const files = (await found(api.repos.compareCommitsWithBasehead(query)))?.files;
    if (!files) return false;
    // A merge of the base changes a file's hash, and where its hunks lie, but not what they do among their neighbours.
    edits.add(
      JSON.stringify(files.map(({ filename, patch, sha }) => [filename, patch?.replace(/^@@.*/gm, "") ?? sha])),
    );
  }
  return edits.size === 1;
}

/** At most once for a key. The review neither approves nor blocks. */
export async function postReview(github: GitHub, pull: number, key: string, review: Review): Promise<Posted> {
  try {
    return await submit(github, pull, key, review);
  } catch (error) {
    if (statusOf(error) !== 422 || review.comments.length === 0) throw error;
    // GitHub refuses the whole review for one line outside the diff, and does not say which.
    const moved = review.comments.map(({ path, line, body }) => `${code(`${path}:${line}`)}\n\n${body}`);
    const body = review.bodyAlone ?? fit([review.body, ...moved], MAX_BODY, "Further comments did not fit.");
    return submit(github, pull, key, { ...review, body, comments: [] });
  }
}

function submit({ api, repo }: GitHub, pull: number, key: string, { commit, body, comments }: Review): Promise<Posted> {
  const target = { ...repo, pull_number: pull };
  return postOnce(
    key,
    () => api.paginate(api.pulls.listReviews, { ...target, per_page: 100 }),
    () =>
      api.pulls.createReview({
        ...target,
        commit_id: commit,
        event: "COMMENT",
        body: marked(key, body),
        comments: comments.map(({ path, startLine, line, body }) => ({
          path,
          ...(startLine && { start_line: startLine, start_side: "RIGHT" }),
          line,
          side: "RIGHT",
          body: marked(key, body),
        })),
        request: { retries: 0 },
      }),
  );
}
