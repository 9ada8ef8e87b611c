import type { FeedbackItem } from "../../domain/feedback.ts";
import { distinct } from "../../domain/lists.ts";
import type { Failures } from "../../pipeline/failed-ci.ts";
import { hashOf } from "../../pipeline/hash.ts";
import { paragraphs } from "../../text/wording.ts";
import { found, type GitHub } from "../client.ts";
import { type Ci, readCi, resultsOn } from "./ci.ts";
import { failsOnlyAs, tellingPart } from "./job-log.ts";
import { visibleText } from "./markdown/visible-text.ts";

const MAX_TEXT = 6000;
const MAX_JOBS = 10;

export interface Checked {
  head: string;
  /** The branch that it would be merged into, and the commit of that branch that it holds. */
  base: { branch: string; sha: string };
  /** A time before the head was pushed. */
  since?: number;
}

/** `log` is that of a job of Actions, while it is kept. */
type Failure = Pick<FeedbackItem, "title" | "text" | "url"> & { workflow?: string; log?: string };

/** A cancelled job is left out: it is usually the sibling of one that failed, and tells nothing. */
function hasFailed({ conclusion }: { conclusion: string | null }): boolean {
  return conclusion === "failure" || conclusion === "timed_out";
}

const isBad = ({ state }: { state: string }): boolean => state === "failure" || state === "error";

export async function failedChecks(github: GitHub, { head, base, since }: Checked): Promise<Failures> {
  const failures = await failuresOf(github, await readCi(github, head, since, hasFailed));
  const sorted: Failures = { own: [], inherited: [] };
  if (failures.length === 0) return sorted;
  // A pull request's CI runs on its merge with the branch, so the branch's newest word on a check comes first.
  const onBase = await Promise.all([base.branch, base.sha].map((ref) => resultsOn(github, ref)));
  for (const failure of failures) {
    const { title, text, url, workflow } = failure;
    // Running it again on the same commit does not make it a new failure.
    const source = `ci-${head.slice(0, 10)}-${hashOf([workflow, title])}`;
    const list = (await isInherited(github, failure, onBase)) ? sorted.inherited : sorted.own;
    list.push({ kind: "ci", source, url, byWriter: false, title, text });
  }
  return sorted;
}

async function failuresOf(github: GitHub, ci: Ci): Promise<Failure[]> {
  const jobs = await failedJobs(github, ci.runs, ci.checks);
  const failures: Failure[] = [];
  // A workflow may run for the push and for the pull request.
  for (const { id, name, workflow, html_url } of distinct(jobs, (job) => `${job.workflow} ${job.name}`).slice(
    0,
    MAX_JOBS,
  )) {
    const log = await logOf(github, id);
    const text =
      log === undefined ? "The job failed, but its log has expired or was deleted." : tellingPart(log, MAX_TEXT);
    failures.push({ title: name, text, url: html_url ?? undefined, workflow, log });
  }
  const ofJobs = new Set(jobs.map(({ check_run_url }) => check_run_url));
  for (const { name, output, html_url } of ci.checks.filter(({ url }) => !ofJobs.has(url)))
    failures.push({ ...summarised(name, [output.title, output.summary, output.text]), url: html_url ?? undefined });
  for (const { context, description } of ci.statuses.filter(isBad)) failures.push(summarised(context, [description]));
  return failures;
}

async function failedJobs(
  { api, repo }: GitHub,
  runs: Ci["runs"],
  failed: Ci["checks"],
): Promise<{ id: number; name: string; check_run_url: string; html_url: string | null; workflow: string }[]> {
  const suites = new Set(failed.map(({ check_suite }) => check_suite?.id));
  const lists = runs
    .filter((run) => suites.has(run.check_suite_id))
    .map(async ({ id, path }) => {
      const query = { ...repo, run_id: id, filter: "latest" as const, per_page: 100 };
      return (await api.paginate(api.actions.listJobsForWorkflowRun, query)).map((job) => ({ ...job, workflow: path }));
    });
  return (await Promise.all(lists)).flat().filter(hasFailed);
}

/** A job that fails on the base may fail here for a further reason, which its log then shows. */
async function isInherited(github: GitHub, { title, log }: Failure, onBase: Omit<Ci, "runs">[]): Promise<boolean> {
  for (const { checks, statuses } of onBase) {
    const status = statuses.find(({ context, state }) => context === title && state !== "pending");
    if (status) return isBad(status);
    const ended = checks.filter(
      (check) => check.name === title && (hasFailed(check) || check.conclusion === "success"),
    );
    if (ended.length === 0) continue;
    const check = ended.find(hasFailed);
    if (!check || log === undefined || check.app?.slug !== "github-actions") return check !== undefined;
    // A job has the id of its check run.
    const earlier = await logOf(github, check.id);
    return earlier === undefined || failsOnlyAs(log, earlier);
  }
  return false;
}

async function logOf({ api, repo }: GitHub, job: number): Promise<string | undefined> {
  const log = await found(api.actions.downloadJobLogsForWorkflowRun({ ...repo, job_id: job }), 410);
  return log === null ? undefined : String(log);
}

function summarised(title: string, parts: (string | null)[]): Failure {
  return { title, text: visibleText(paragraphs(...parts)).slice(0, MAX_TEXT) || "It failed and gave no summary." };
}
