import { Problem } from "../domain/problem.ts";
import type { State, Unit } from "../pipeline/state.ts";
import { stepTitle } from "../report/summary.ts";
import { found, type GitHub, isTransient } from "./client.ts";
import { leaseIsOver } from "./lease.ts";

export const STEP_WORKFLOW = "dev-genius-step.yml";
/** In the place of a step, for a job that only publishes. */
export const ERRAND = "publish";
/** GitHub drops a job that has been queued for 24 hours, and ends one that has run for 6. */
const LONGEST_RUN_MS = 30 * 3_600_000;

/** How the title of each of the run's jobs begins. */
export function titlePrefix({ request }: State): string {
  return `#${request.issue?.number} · `;
}

export function jobTitle(state: State, unit: Unit): string {
  return `${titlePrefix(state)}${stepTitle(state, unit)}`;
}

export async function dispatchJob(
  { api, repo }: GitHub,
  defaultBranch: string,
  inputs: { run: string; step: string; title: string },
): Promise<void> {
  try {
    await api.actions.createWorkflowDispatch({ ...repo, workflow_id: STEP_WORKFLOW, ref: defaultBranch, inputs });
  } catch (error) {
    if (isTransient(error)) throw error;
    const fix = `Check that .github/workflows/${STEP_WORKFLOW} is on the default branch and enabled, and that the workflows have actions: write.`;
    throw new Problem("error", "The next job could not be started.", fix, (error as Error).message);
  }
}

export async function jobEnded({ api, repo }: GitHub, id: string): Promise<boolean> {
  const over = leaseIsOver(id);
  if (over !== undefined) return over;
  const run = await found(api.actions.getWorkflowRun({ ...repo, run_id: Number(id) }));
  return run === null || run.status === "completed";
}

/** The titles of the step jobs that are queued or running. */
export async function activeStepTitles({ api, repo }: GitHub): Promise<Set<string>> {
  const titles = new Set<string>();
  // The status filter takes one of five active states at a time, and a run can slip between two such requests.
  const query = { ...repo, workflow_id: STEP_WORKFLOW, exclude_pull_requests: true, per_page: 100 };
  for (let page = 1; ; page++) {
    const data = await found(api.actions.listWorkflowRuns({ ...query, page }));
    const runs = data?.workflow_runs ?? [];
    for (const run of runs) if (run.status !== "completed") titles.add(run.display_title);
    const oldest = runs.at(-1);
    if (!data || !oldest || page * query.per_page >= data.total_count) return titles;
    if (oldest.status === "completed" && Date.now() - Date.parse(oldest.created_at) > LONGEST_RUN_MS) return titles;
  }
}
