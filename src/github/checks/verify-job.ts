import { posix } from "node:path";
import { HANDOVER, type Judgement, readHandover } from "../../report/github/pull-results.ts";
import { found, type GitHub } from "../client.ts";
import { isSameBranch } from "../read/branches.ts";
import { type WorkflowRun, workflowRuns } from "../read/workflow-runs.ts";
import type { OpenPull } from "./open-pulls.ts";
import { arrivalOf, isRefactor } from "./pull-check.ts";
import { RELAY_WORKFLOW, VERIFY_WORKFLOW } from "./pull-event.ts";

// What the unprivileged `dg verify` job found. A pull request's author controls the file that the job is made from.

const MOST_RUNS = 5;
/** The name that the workflows give a run whose job is skipped. */
const TEXT_EDITED = "Dev-Genius (text edited)";

/** Newest first. Asked for by workflow, since a run's `path` may end in `@ref`, and so may the name of another file. */
function runsOf(github: GitHub, path: string, pull: OpenPull): AsyncGenerator<WorkflowRun> {
  return workflowRuns(github, { workflow: posix.basename(path), since: Date.parse(pull.openedAt) });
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

  let cancelled: WorkflowRun | undefined;
  let read = 0;
  let refactor: boolean | undefined;
  for await (const run of runsOf(github, VERIFY_WORKFLOW, pull)) {
    const { head_sha, event, conclusion, display_title, html_url: url } = run;
    if (head_sha !== pull.head || event !== "pull_request") continue;
    if (conclusion === "skipped" || display_title === TEXT_EDITED) continue;
    // Runs that start together, as when a pull request opens with labels, cancel each other in no set order.
    if (conclusion === "cancelled") {
      cancelled ??= run;
      continue;
    }
    const isNewest = ++read === 1;
    if (isNewest && conclusion === "action_required") return { kind: "held", url };
    if (isNewest && run.status !== "completed") return { kind: "running", url };
    const said = readHandover(await handoverOf(github, run.id));
    if (!said && isNewest) return { kind: "broke", url };
    // The same commit may have been judged for another pull request, or before this one was retargeted or labelled.
    refactor ??= await isRefactor(github, pull);
    if (said?.head === pull.head && said.refactor === refactor && (await isSameBranch(github, said.base, pull.base)))
      return { kind: "judged", verdict: said.verdict, url };
    if (read === MOST_RUNS) break;
  }
  return cancelled && read === 0 ? { kind: "broke", url: cancelled.html_url } : { kind: "not-started" };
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
  const workflows = [VERIFY_WORKFLOW, RELAY_WORKFLOW].map((path) => runsOf(github, path, pull));
  return arrivalOf(workflows, { sha: pull.head, branch: head.ref, repository: head.repo?.full_name });
}
