import { offerOf } from "../../report/github/offer.ts";
import { type GitHub, statusOf } from "../client.ts";
import { marked, type Posted, postOnce } from "./post-once.ts";
import { postReview } from "./review.ts";

/** At most once for a key in each thread. Null if the thread has been deleted. */
export async function replyInThread(
  { api, repo }: GitHub,
  pull: number,
  thread: number,
  key: string,
  body: string,
): Promise<Posted | null> {
  const target = { ...repo, pull_number: pull };
  const reply = { ...target, comment_id: thread, body: marked(key, body), request: { retries: 0 } };
  const replies = async (): Promise<Awaited<ReturnType<typeof api.pulls.listReviewComments>>["data"]> => {
    const comments = await api.paginate(api.pulls.listReviewComments, { ...target, per_page: 100 });
    return comments.filter(({ in_reply_to_id }) => in_reply_to_id === thread);
  };
  return postOnce(key, replies, () => api.pulls.createReplyForReviewComment(reply)).catch((error) => {
    if (statusOf(error) === 404 || statusOf(error) === 422) return null;
    throw error;
  });
}

/** Offers a change to `head` as one review, at most once for a key. */
export async function postOffer(
  github: GitHub,
  pull: number,
  key: string,
  head: string,
  patch: string,
): Promise<Posted> {
  const { api, repo } = github;
  const { base } = (await api.pulls.get({ ...repo, pull_number: pull })).data;
  const { data } = await api.repos.compareCommitsWithBasehead({
    ...repo,
    basehead: `${base.sha}...${head}`,
    per_page: 1,
  });
  const shown = new Map(data.files?.map((file) => [file.filename, file.patch ?? ""]));
  return postReview(github, pull, key, offerOf(head, patch, shown));
}
