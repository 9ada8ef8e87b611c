import { Problem } from "../../domain/errors/problem.ts";
import type { State, Unit } from "../../pipeline/state.ts";
import { stepTitle } from "../../report/sections/summary.ts";
import { found, type GitHub, isTransient } from "../client.ts";
import { leaseIsOver } from "../lease.ts";
import { workflowRuns } from "../read/workflow-runs.ts";

export const STEP_WORKFLOW = "dev-genius-step.yml";
/** Its one job that may write GitHub's cache. */
export const SAVING_JOB = "scan";
/** In the place of a step, for a job that only publishes. */
export const PUBLISH_ONLY = "publish";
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
  github: GitHub,
  defaultBranch: string,
  inputs: { run: string; step: string; title: string; cache?: "write" },
): Promise<void> {
  const { api, repo } = github;
  try {
    await api.actions.createWorkflowDispatch({ ...repo, workflow_id: STEP_WORKFLOW, ref: defaultBranch, inputs });
  } catch (error) {
    if (isTransient(error)) throw error;
    const { default_branch: renamed } = (await api.repos.get(repo)).data;
    if (renamed !== defaultBranch) return dispatchJob(github, renamed, inputs);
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
export async function activeStepTitles(github: GitHub): Promise<Set<string>> {
  const titles = new Set<string>();
  const runs = workflowRuns(github, { workflow: STEP_WORKFLOW, since: Date.now() - LONGEST_RUN_MS });
  for await (const run of runs) if (run.status !== "completed") titles.add(run.display_title);
  return titles;
}
