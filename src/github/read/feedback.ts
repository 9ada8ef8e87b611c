import type { Feedback } from "../../domain/feedback.ts";
import { paragraphs } from "../../text/wording.ts";
import { allNodes, found, type GitHub } from "../client.ts";
import { isOwnComment, marked, type Posted, postOnce } from "../write/post-once.ts";
import { type Ci, readCi } from "./ci.ts";
import type { Authority } from "./commands/authority.ts";
import { tellingPart } from "./job-log.ts";
import { visibleText } from "./markdown/visible-text.ts";

export type FeedbackItem = Omit<Feedback, "id">;

interface ThreadComment {
  /** A string, since `databaseId` holds only 32 bits. */
  fullDatabaseId: string;
  body: string;
  author: { __typename: string; login: string } | null;
}

interface Thread {
  isResolved: boolean;
  path: string;
  line: number | null;
  originalLine: number | null;
  opening: { nodes: { fullDatabaseId: string }[] };
  comments: { nodes: ThreadComment[] };
}

// REST does not say whether a thread is resolved.
const THREADS = `query ($owner: String!, $repo: String!, $pull: Int!, $cursor: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $pull) {
      reviewThreads(first: 50, after: $cursor) {
        pageInfo { hasNextPage endCursor }
        nodes {
          isResolved path line originalLine
          opening: comments(first: 1) { nodes { fullDatabaseId } }
          comments(last: 100) { nodes { fullDatabaseId body author { __typename login } } }
        }
      }
    }
  }
}`;
const MAX_TEXT = 6000;
const MAX_JOBS = 10;

/** The unresolved review threads that wait for an answer, with only what writers and Dev-Genius said in them. */
export async function openThreads(github: GitHub, authority: Authority, pull: number): Promise<FeedbackItem[]> {
  const threads = await allNodes<Thread>(github, THREADS, { pull }, ["pullRequest", "reviewThreads"]);
  const items: FeedbackItem[] = [];
  for (const thread of threads.filter(({ isResolved }) => !isResolved)) {
    const item = await threadItem(thread, authority);
    if (item) items.push(item);
  }
  return items;
}

async function threadItem(thread: Thread, authority: Authority): Promise<FeedbackItem | null> {
  const opening = thread.opening.nodes[0]?.fullDatabaseId;
  const said: string[] = [];
  let answered = false;
  for (const { fullDatabaseId, body, author } of thread.comments.nodes) {
    const own = author?.__typename === "Bot" && isOwnComment(body);
    if (!own && !(author?.__typename === "User" && (await authority.canWrite(author.login)))) continue;
    const text = visibleText(body).trim();
    if (!text) continue;
    said.push(`${own ? "Dev-Genius" : author?.login}: ${text}`);
    answered = own && fullDatabaseId !== opening;
  }
  if (answered || said.length === 0) return null;
  // An outdated thread has only its original line, and one about a whole file has none.
  const line = thread.line ?? thread.originalLine;
  const title = line ? `${thread.path}:${line}` : thread.path;
  return { kind: "thread", thread: Number(opening), title, text: said.join("\n\n") };
}

/** A cancelled job is left out: it is usually the sibling of one that failed, and tells nothing. */
function hasFailed({ conclusion }: { conclusion: string | null }): boolean {
  return conclusion === "failure" || conclusion === "timed_out";
}

export async function failedChecks(github: GitHub, sha: string, since?: number): Promise<FeedbackItem[]> {
  const ci = await readCi(github, sha, since);
  const failed = ci.checks.filter(hasFailed);
  const jobs = await failedJobs(github, ci.runs, failed);
  const items: FeedbackItem[] = [];
  for (const { id, name } of jobs.slice(0, MAX_JOBS)) {
    items.push({ kind: "ci", title: name, text: await logOf(github, id) });
  }
  const ofJobs = new Set(jobs.map(({ check_run_url }) => check_run_url));
  for (const { name, output } of failed.filter(({ url }) => !ofJobs.has(url))) {
    items.push(summarised(name, [output.title, output.summary, output.text]));
  }
  for (const { context, state, description } of ci.statuses) {
    if (state === "failure" || state === "error") items.push(summarised(context, [description]));
  }
  return items;
}

async function failedJobs(
  { api, repo }: GitHub,
  runs: Ci["runs"],
  failed: Ci["checks"],
): Promise<{ id: number; name: string; check_run_url: string }[]> {
  const suites = new Set(failed.map(({ check_suite }) => check_suite?.id));
  const lists = runs
    .filter((run) => suites.has(run.check_suite_id))
    .map(({ id }) =>
      api.paginate(api.actions.listJobsForWorkflowRun, { ...repo, run_id: id, filter: "latest", per_page: 100 }),
    );
  return (await Promise.all(lists)).flat().filter(hasFailed);
}

async function logOf({ api, repo }: GitHub, job: number): Promise<string> {
  const log = await found(api.actions.downloadJobLogsForWorkflowRun({ ...repo, job_id: job }), 410);
  return log === null ? "The job failed, but its log has expired or was deleted." : tellingPart(String(log), MAX_TEXT);
}

function summarised(title: string, parts: (string | null)[]): FeedbackItem {
  const text = visibleText(paragraphs(...parts)).slice(0, MAX_TEXT);
  return { kind: "ci", title, text: text || "It failed and gave no summary." };
}

/** At most once for a key in each thread. */
export function replyInThread(
  { api, repo }: GitHub,
  pull: number,
  thread: number,
  key: string,
  body: string,
): Promise<Posted> {
  const target = { ...repo, pull_number: pull };
  return postOnce(
    key,
    async () => {
      const comments = await api.paginate(api.pulls.listReviewComments, { ...target, per_page: 100 });
      return comments.filter(({ in_reply_to_id }) => in_reply_to_id === thread);
    },
    () =>
      api.pulls.createReplyForReviewComment({
        ...target,
        comment_id: thread,
        body: marked(key, body),
        request: { retries: 0 },
      }),
  );
}
