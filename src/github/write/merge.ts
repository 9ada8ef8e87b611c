import { Problem } from "../../domain/errors/problem.ts";
import type { PullStanding } from "../../pipeline/surroundings.ts";
import { type GitHub, statusOf } from "../client.ts";
import { readCi } from "../read/ci.ts";
import type { Posted } from "./post-once.ts";

const PASSING = new Set(["success", "neutral", "skipped"]);
const RESULTS: Record<string, string> = {
  action_required: "is waiting for approval",
  waiting: "is waiting for approval",
  cancelled: "was cancelled",
  timed_out: "timed out",
};

/** What keeps the repository's own CI from being green on the commit, as plain sentences. */
export async function ciObstacles(github: GitHub, sha: string, since?: number): Promise<string[]> {
  const ci = await readCi(github, sha, since);
  const checks = ci.checks.filter(({ conclusion }) => !PASSING.has(`${conclusion}`));
  const told = new Set(checks.map(({ check_suite }) => check_suite?.id));
  // A run that is held, is queued or could not start has no check to speak for it.
  const runs = ci.runs.filter((run) => !PASSING.has(`${run.conclusion}`) && !told.has(run.check_suite_id));
  const statuses = ci.statuses.filter(({ state }) => state !== "success");
  return [
    ...runs.map((run) => `The workflow "${run.name ?? run.path}" ${resultOf(run)}.`),
    ...checks.map((check) => `The check "${check.name}" ${resultOf(check)}.`),
    ...statuses.map(
      ({ context, state }) => `The status "${context}" ${state === "pending" ? "is pending" : "failed"}.`,
    ),
  ];
}

function resultOf({ status, conclusion }: { status: string | null; conclusion: string | null }): string {
  return RESULTS[`${conclusion ?? status}`] ?? (conclusion ? "failed" : "has not finished");
}

type Method = "merge" | "squash" | "rebase";

/** How a change is to land. */
export interface Landing {
  /** Those that may be used, the best first. */
  methods: Method[];
  /** `author` is the pull request's, if that is a bot, since GitHub makes it the commit's. */
  body(author?: string): string;
}

/** Merges only if `sha` is still the head and `base` the base. */
export async function mergePull(
  github: GitHub,
  pull: number,
  sha: string,
  base: string,
  landing: Landing,
): Promise<void> {
  const { api, repo } = github;
  const { data } = await api.repos.get(repo);
  const allowed = { merge: data.allow_merge_commit, squash: data.allow_squash_merge, rebase: data.allow_rebase_merge };
  // GitHub takes no such condition for the base, so it is read at the last moment.
  const { base: now, title, user } = (await api.pulls.get({ ...repo, pull_number: pull })).data;
  if (now.ref !== base)
    throw new Problem(
      "pull-request",
      `The pull request's base is no longer ${base}.`,
      "Change it back, then ask for the merge again.",
    );
  const address = `${user.id}+${user.login}@users.noreply.${new URL(github.url).hostname}`;
  // Left to itself, GitHub may take the whole report for the message.
  const commit_message = landing.body(user.type === "Bot" ? `${user.login} <${address}>` : undefined);
  let reason: string | undefined;
  for (const merge_method of landing.methods.filter((each) => allowed[each] !== false)) {
    const wording = {
      merge: { commit_message },
      squash: { commit_title: `${title} (#${pull})`, commit_message },
      rebase: {},
    };
    try {
      // The client would repeat a 405 or a 409, and both are final.
      await api.pulls.merge({
        ...repo,
        pull_number: pull,
        sha,
        merge_method,
        ...wording[merge_method],
        request: { retries: 0 },
      });
      return;
    } catch (error) {
      reason ??= (error as Error).message;
      // A branch rule can forbid a method that the repository allows.
      if (statusOf(error) !== 405) break;
    }
  }
  if ((await pullState(github, pull)) === "merged") return;
  reason ??= `it can land only by ${landing.methods.join(" or ")}, which the repository does not allow.`;
  const fix = "Mend that and ask for the merge again, or merge it yourself.";
  throw new Problem("pull-request", `GitHub would not merge the pull request: ${reason}`, fix);
}

export async function pullStanding({ api, repo }: GitHub, pull: number): Promise<PullStanding> {
  const { data } = await api.pulls.get({ ...repo, pull_number: pull });
  return { state: data.merged ? "merged" : data.state, base: data.base.ref };
}

export async function pullState(github: GitHub, pull: number): Promise<PullStanding["state"]> {
  return (await pullStanding(github, pull)).state;
}

export async function closePull(github: GitHub, pull: number): Promise<void> {
  if ((await pullState(github, pull)) !== "open") return;
  await github.api.pulls.update({ ...github.repo, pull_number: pull, state: "closed" });
}

export async function closeIssue({ api, repo }: GitHub, issue: number): Promise<Posted> {
  const { data } = await api.issues.update({
    ...repo,
    issue_number: issue,
    state: "closed",
    state_reason: "completed",
  });
  return { id: data.number, url: data.html_url };
}
