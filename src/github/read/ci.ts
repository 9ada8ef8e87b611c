import type { RestEndpointMethodTypes as Endpoints } from "@octokit/rest";
import type { GitHub } from "../client.ts";
import { type WorkflowRun, workflowRuns } from "./workflow-runs.ts";

/** What the repository's own checks say of one commit. */
export interface Ci {
  runs: WorkflowRun[];
  checks: Endpoints["checks"]["get"]["response"]["data"][];
  statuses: Endpoints["repos"]["getCombinedStatusForRef"]["response"]["data"]["statuses"];
}

const OWN_WORKFLOW = /^\.github\/workflows\/dev-genius(?:-[a-z]+)?\.yml(?:@|$)/;
const GATE = /^dg\//i;
const PAGE = 100;

export const isOwnWorkflow = (path: string): boolean => OWN_WORKFLOW.test(path);

/**
 * Leaves out Dev-Genius's own workflows and gates, and each run that a newer one of its workflow has replaced. `since` is
 * a time before the commit was pushed. With `only`, runs are read just as far back as those checks go, since the list
 * holds every run of the repository.
 */
export async function readCi(
  github: GitHub,
  sha: string,
  since?: number,
  only?: (check: Ci["checks"][number]) => boolean,
): Promise<Ci> {
  const { checks: all, statuses } = await resultsOn(github, sha);
  const checks = only ? all.filter(only) : all;
  const suites = checks.flatMap(({ app, check_suite }) => (app?.slug === "github-actions" && check_suite?.id) || []);
  const allRuns = await runsOn(github, sha, since, only && suites);
  const newest = new Map(allRuns.sort((a, b) => a.id - b.id).map((run) => [`${run.workflow_id} ${run.event}`, run]));
  const runs = new Set([...newest.values()].filter(({ path }) => !isOwnWorkflow(path)));
  const ignored = new Set(allRuns.filter((run) => !runs.has(run)).map((run) => run.check_suite_id));
  return {
    runs: [...runs],
    checks: checks.filter(({ name, check_suite }) => !GATE.test(name) && !(check_suite && ignored.has(check_suite.id))),
    statuses: statuses.filter(({ context }) => !GATE.test(context)),
  };
}

/** Every check and status of a commit or a branch. */
export async function resultsOn(github: GitHub, ref: string): Promise<Omit<Ci, "runs">> {
  const { api, repo } = github;
  const [checks, statuses] = await Promise.all([
    api.paginate(api.checks.listForRef, { ...repo, ref, filter: "latest", per_page: PAGE }),
    latestStatuses(github, ref),
  ]);
  return { checks, statuses };
}

async function runsOn(github: GitHub, sha: string, since?: number, suites?: number[]): Promise<WorkflowRun[]> {
  const runs: WorkflowRun[] = [];
  const hasAll = (): boolean | undefined => suites?.every((id) => runs.some((run) => run.check_suite_id === id));
  if (hasAll()) return runs;
  for await (const run of workflowRuns(github, { since })) {
    if (run.head_sha === sha) runs.push(run);
    if (hasAll()) break;
  }
  return runs;
}

/** The client's paging does not find the list in this answer. */
async function latestStatuses({ api, repo }: GitHub, ref: string): Promise<Ci["statuses"]> {
  const statuses: Ci["statuses"] = [];
  for (let page = 1; ; page++) {
    const { data } = await api.repos.getCombinedStatusForRef({ ...repo, ref, page, per_page: PAGE });
    statuses.push(...data.statuses);
    if (page * PAGE >= data.total_count) return statuses;
  }
}
