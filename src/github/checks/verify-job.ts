import { posix } from "node:path";
import { Proof } from "../../domain/proof.ts";
import { HANDOVER, handover, type Judgement } from "../../report/pull-results.ts";
import { found, type GitHub } from "../client.ts";
import type { OpenPull } from "./open-pulls.ts";
import { isRefactor } from "./pull-check.ts";
import { RELAY_WORKFLOW, VERIFY_WORKFLOW } from "./pull-event.ts";

// What the unprivileged `dg verify` job found. A pull request's author controls the file that the job is made from.

const MOST_RUNS = 5;
/** The name that the workflows give a run whose job is skipped. */
const TEXT_EDITED = "Dev-Genius (text edited)";

/** Newest first. Asked for by workflow, since a run's `path` may end in `@ref`, and so may the name of another file. */
async function runsOf({ api, repo }: GitHub, path: string, filter: { head_sha: string } | { branch: string }) {
  const query = { ...repo, ...filter, workflow_id: posix.basename(path), event: "pull_request", per_page: 100 };
  return ((await found(api.actions.listWorkflowRuns(query)))?.workflow_runs ?? []).sort((a, b) => b.id - a.id);
}

/** `mergeBase` is where the head leaves the default branch. */
export async function readVerifyJob(github: GitHub, pull: OpenPull, mergeBase: string | null): Promise<Judgement> {
  const { api, repo } = github;
  const version = async (path: string, ref: string): Promise<string | undefined> => {
    const file = await found(api.repos.getContent({ ...repo, path, ref }));
    return file ? ("sha" in file ? file.sha : "folder") : undefined;
  };
  // GitHub runs the merged file. That is the maintainers' own if the head has their version, old or new.
  for (const path of [VERIFY_WORKFLOW, RELAY_WORKFLOW]) {
    const [onBase, onHead] = [await version(path, pull.base), await version(path, pull.head)];
    if (path === VERIFY_WORKFLOW && !onBase && !onHead) return { kind: "not-installed" };
    if (onHead !== onBase && !(mergeBase && onHead === (await version(path, mergeBase)))) return { kind: "own-judge" };
  }

  const started = (await runsOf(github, VERIFY_WORKFLOW, { head_sha: pull.head })).filter(
    ({ conclusion, display_title }) => conclusion !== "skipped" && display_title !== TEXT_EDITED,
  );
  // Runs that start together, as when a pull request opens with labels, cancel each other in no set order.
  const runs = started.filter(({ conclusion }) => conclusion !== "cancelled");
  const [newest] = runs;
  if (!newest) return started[0] ? { kind: "broke", url: started[0].html_url } : { kind: "not-started" };
  if (newest.conclusion === "action_required") return { kind: "held", url: newest.html_url };
  if (newest.status !== "completed") return { kind: "running", url: newest.html_url };
  // The same commit may have been judged for another pull request, or before this one was retargeted or labelled.
  const subject = { head: pull.head, base: pull.base, refactor: await isRefactor(github, pull) };
  for (const run of runs.slice(0, MOST_RUNS)) {
    const said = await handoverOf(github, run.id);
    if (!said && run === newest) return { kind: "broke", url: run.html_url };
    const verdict = Proof.shape.verdict.options.find((each) => said === handover(each, subject));
    if (verdict) return { kind: "judged", verdict, url: run.html_url };
  }
  return { kind: "not-started" };
}

/** An annotation, since only the job's own steps can make one, and what a test prints never becomes a command. */
async function handoverOf({ api, repo }: GitHub, runId: number): Promise<string | null | undefined> {
  const [job] = (await api.actions.listJobsForWorkflowRun({ ...repo, run_id: runId })).data.jobs;
  if (!job) return null;
  const check = { ...repo, check_run_id: Number(job.check_run_url.split("/").at(-1)), per_page: 100 };
  return (await api.paginate(api.checks.listAnnotations, check)).find(({ title }) => title === HANDOVER)?.message;
}

/**
 * When this very head was pushed, or null if nothing tells. Only the runs on the pull request's own branch count:
 * the same commit may have had others earlier, on another branch or before another head was approved.
 */
export async function arrivalOfHead(github: GitHub, pull: OpenPull): Promise<number | null> {
  const { head } = (await github.api.pulls.get({ ...github.repo, pull_number: pull.number })).data;
  const all = await Promise.all(
    [VERIFY_WORKFLOW, RELAY_WORKFLOW].map((path) => runsOf(github, path, { branch: head.ref })),
  );
  const runs = all
    .flat()
    .filter((run) => run.head_repository?.full_name === head.repo?.full_name)
    .sort((a, b) => b.id - a.id);
  const other = runs.findIndex((run) => run.head_sha !== pull.head);
  const first = runs.slice(0, other < 0 ? undefined : other).at(-1);
  return first ? Date.parse(first.created_at) : null;
}
